package runflags

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/runner"
	"github.com/roomscope/roomscope/runs"
)

// plainStatusEvery keeps a CI log short.
const plainStatusEvery = 15 * time.Second

// progress shows a run on standard error: one live line on a terminal, and plain lines elsewhere.
type progress struct {
	out io.Writer
	// width is 0 unless out is a terminal.
	width int

	mutex     sync.Mutex
	printedAt time.Time
}

func newProgress(out io.Writer) *progress {
	p := &progress{out: out}
	if file, ok := out.(*os.File); ok && os.Getenv("CI") == "" {
		p.width, _, _ = term.GetSize(int(file.Fd()))
	}
	return p
}

func (p *progress) Say(message string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.clear()
	fmt.Fprintln(p.out, format.Text(message))
	p.printedAt = time.Now()
}

func (p *progress) clear() {
	if p.width > 0 {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}

func (p *progress) Finding(finding runs.Finding) {
	p.Say(fmt.Sprintf("%s: %s %s %s", finding.Result, finding.Severity, finding.Code, finding.Room))
}

func (p *progress) Status(status runner.Status) {
	line := fmt.Sprintf("%s: %s in, %s joining, %s failed", status.Result,
		format.Count(status.In), format.Count(status.Joining), format.Count(status.Failed))
	if point := status.Point; point.PlayerSeconds > 0 {
		line += fmt.Sprintf("; %.1f frames/s each", float64(point.Frames)/point.PlayerSeconds)
	}
	if status.CostUSD != nil {
		line += "; " + format.USD(*status.CostUSD) + " so far"
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.width > 0 {
		p.clear()
		fmt.Fprint(p.out, ansi.Truncate(format.Text(line), p.width-1, "…"))
	} else if time.Since(p.printedAt) > plainStatusEvery {
		fmt.Fprintln(p.out, format.Text(line))
		p.printedAt = time.Now()
	}
}

func (*progress) Room(runs.Room, bool) {}
