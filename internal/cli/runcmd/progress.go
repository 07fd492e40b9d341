package runcmd

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/tui/live"
	"github.com/roomscope/roomscope/runs"
)

// plainStatusEvery keeps a CI log short.
const plainStatusEvery = 15 * time.Second

// progress shows a run on standard error: in the live view while there is one, and otherwise as plain lines.
type progress struct {
	out   io.Writer
	board atomic.Pointer[live.Board]

	mutex     sync.Mutex
	printedAt time.Time
}

func (p *progress) Say(message string) {
	if board := p.board.Load(); board != nil {
		board.Say(message)
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	fmt.Fprintln(p.out, format.Text(message))
	p.printedAt = time.Now()
}

func (p *progress) Finding(finding runs.Finding) {
	if board := p.board.Load(); board != nil {
		board.Finding(finding)
		return
	}
	p.Say(fmt.Sprintf("%s: %s %s %s", finding.Result, finding.Severity, finding.Code, finding.Room))
}

func (p *progress) Status(status record.Status) {
	if board := p.board.Load(); board != nil {
		board.Status(status)
		return
	}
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
	if time.Since(p.printedAt) > plainStatusEvery {
		fmt.Fprintln(p.out, format.Text(line))
		p.printedAt = time.Now()
	}
}

func (p *progress) Room(room runs.Room, finished bool) {
	if board := p.board.Load(); board != nil {
		board.Room(room, finished)
	}
}
