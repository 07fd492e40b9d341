package runflags

import (
	"context"
	"os"
	"os/signal"

	"github.com/roomscope/roomscope/internal/tui/live"
)

// watch shows the live view, where there is a terminal for it, until hide is called.
// The run is to be played with the context returned, which the view's stop key cancels.
func (f *Flags) watch() (_ context.Context, hide func()) {
	terminal := live.Terminal(f.command.ErrOrStderr())
	if tracing, _ := f.command.Flags().GetBool("trace"); tracing || terminal == nil {
		return f.command.Context(), func() {}
	}
	running, stopRun := context.WithCancel(f.command.Context())
	// The view goes as soon as the run is told to stop, so that a second signal finds the terminal restored.
	showing, stopShowing := context.WithCancel(running)
	board, hidden := &live.Board{}, make(chan struct{})
	f.progress.board.Store(board)
	show := func(stopRun context.CancelFunc) {
		defer close(hidden)
		stop, err := live.Show(showing, board, f.command.Name(), terminal)
		f.progress.board.Store(nil)
		if err != nil {
			f.Say("The run goes on without its live view: " + err.Error())
		}
		if stop {
			f.Say("Stopping, and keeping what was measured. Ctrl-C ends at once.")
			signal.Reset(os.Interrupt)
			stopRun()
		}
	}
	go show(stopRun)
	return running, func() {
		stopShowing()
		<-hidden
	}
}
