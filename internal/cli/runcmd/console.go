package runcmd

import (
	"context"
	"io"
	"os"
	"os/signal"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/job/fleet"
	"github.com/roomscope/roomscope/internal/tui/live"
)

// Console runs jobs for a person to watch: in the live view if Out is a terminal, and otherwise as plain lines.
type Console struct {
	Out io.Writer

	trace bool
	// coordinator, if set, has agents play.
	coordinator *fleet.Coordinator
}

// Run is job.Run, which the live view's stop key ends as ctx does.
// A run that is stopped before anything was played gives cli.ExitInterrupted.
func (c Console) Run(ctx context.Context, spec job.Spec) (*job.Saved, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	progress := &progress{out: c.Out}
	hooks := job.Hooks{Watcher: progress}
	if c.trace {
		hooks.Trace = progress.Say
	} else if terminal := live.Terminal(c.Out); terminal != nil {
		view := &liveView{progress: progress, terminal: terminal, title: string(spec.Kind), stopRun: stop}
		defer view.close()
		hooks.Playing = func() func() { return view.show(ctx) }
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
