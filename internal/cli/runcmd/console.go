package runcmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/job/fleet"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/tui/live"
	"github.com/roomscope/roomscope/runs"
)

// Console runs jobs for a person to watch: in the live view if Out is a terminal, and otherwise as plain lines.
type Console struct {
	Out io.Writer

	// brief leaves out all that is said during the play but its main parts.
	trace, brief bool
	// files may be nil, for the report alone.
	files *files
	// coordinator, if set, has agents play.
	coordinator *fleet.Coordinator
}

// Run is job.Run, with the HTML report, which the live view's stop key ends as ctx does.
// A run that is stopped before anything was played gives cli.ExitInterrupted.
func (c Console) Run(ctx context.Context, spec job.Spec) (*job.Saved, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	outliveReaders()
	progress := &progress{out: c.Out}
	hooks := job.Hooks{Watcher: progress, Files: cmp.Or(c.files, &files{})}
	if c.trace {
		hooks.Trace = progress.Say
	} else if terminal := live.Terminal(c.Out); terminal != nil {
		view := &liveView{progress: progress, terminal: terminal, title: string(spec.Kind), stopRun: stop}
		defer view.close()
		hooks.Playing = func() func() { return view.show(ctx) }
	}
	if c.brief && hooks.Playing == nil {
		hooks.Playing = func() func() {
			progress.muted.Store(true)
			return func() { progress.muted.Store(false) }
		}
		hooks.Part = progress.print
	}
	if spec.HasScenario() && spec.Project == nil && spec.URL == nil && spec.Check() == nil {
		progress.Say("Playing Roomscope's own bench. Add --project DIR or --url URL to play your game.")
	}
	run := job.Run
	if c.coordinator != nil {
		run = c.coordinator.Run
	}
	saved, err := run(ctx, spec, hooks)
	if saved == nil && ctx.Err() != nil {
		return nil, cli.ExitInterrupted
	}
	return saved, err
}

// liveView takes a run's progress to the whole terminal.
type liveView struct {
	progress *progress
	terminal *os.File
	title    string
	stopRun  func()
	// interrupts is nil until the user has asked to stop.
	interrupts chan os.Signal
}

// show draws the view until hide is called. The view also goes as soon as ctx ends,
// so that a second signal finds the terminal restored.
func (v *liveView) show(ctx context.Context) (hide func()) {
	showing, stopShowing := context.WithCancel(ctx)
	board := &live.Board{}
	v.progress.board.Store(board)
	hidden := make(chan struct{})
	go func() {
		defer close(hidden)
		stop, err := live.Show(showing, board, v.title, v.terminal)
		v.progress.board.Store(nil)
		if err != nil {
			v.progress.Say("The run goes on without its live view: " + err.Error())
		}
		if stop {
			v.exitOnInterrupt()
			v.progress.Say("Stopping, and keeping what was measured. Ctrl-C ends at once.")
			v.stopRun()
		}
	}()
	return func() {
		stopShowing()
		<-hidden
	}
}

// exitOnInterrupt has Ctrl-C end the program until close is called.
// It does not reset the signal, since the TUI goes on after the run and must still hear it.
func (v *liveView) exitOnInterrupt() {
	v.interrupts = make(chan os.Signal, 1)
	signal.Notify(v.interrupts, os.Interrupt)
	go func() {
		if _, interrupted := <-v.interrupts; interrupted {
			os.Exit(int(cli.ExitInterrupted))
		}
	}()
}

func (v *liveView) close() {
	if v.interrupts != nil {
		signal.Stop(v.interrupts)
		close(v.interrupts)
	}
}

// plainStatusEvery keeps a CI log short.
const plainStatusEvery = 15 * time.Second

// progress shows a run on standard error: in the live view while there is one, and otherwise as plain lines.
type progress struct {
	out   io.Writer
	board atomic.Pointer[live.Board]
	muted atomic.Bool

	mutex     sync.Mutex
	printedAt time.Time
}

// Progress prints what a job says as plain lines.
func Progress(out io.Writer) record.Watcher { return &progress{out: out} }

func (p *progress) Say(message string) {
	if board := p.board.Load(); board != nil {
		board.Say(message)
	} else if !p.muted.Load() {
		p.print(message)
	}
}

func (p *progress) print(message string) {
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
	// A finding of the whole run has no result, and one of a whole result has no room.
	line := fmt.Sprintf("%s: %s %s %s", cmp.Or(finding.Result, "run"), finding.Severity, finding.Code, finding.Room)
	p.Say(strings.TrimSpace(line))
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
	if status.CostUSD != nil && *status.CostUSD >= format.HalfCent {
		line += "; " + format.USD(*status.CostUSD) + " so far"
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if time.Since(p.printedAt) > plainStatusEvery && !p.muted.Load() {
		fmt.Fprintln(p.out, format.Text(line))
		p.printedAt = time.Now()
	}
}

func (p *progress) Room(room runs.Room, finished bool) {
	if board := p.board.Load(); board != nil {
		board.Room(room, finished)
	}
}
