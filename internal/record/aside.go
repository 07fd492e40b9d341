package record

import (
	"errors"
	"os"

	"github.com/roomscope/roomscope/runs"
)

// Aside calls play with a recorder for the same target, whose results and findings are in no run.
// It is for a control, which is not the game as it was written.
func (r *Recorder) Aside(play func(*Recorder) error) (err error) {
	options := r.Options
	options.Watcher = withoutFindings{r.Watcher}
	if options.Dir, err = os.MkdirTemp("", "roomscope-aside"); err != nil {
		return err
	}
	defer os.RemoveAll(options.Dir)
	aside, err := Begin(options)
	if err != nil {
		return err
	}
	err = play(aside)
	if aside.journal != nil {
		err = errors.Join(err, aside.journal.Close())
	}
	return err
}

type withoutFindings struct{ Watcher }

func (withoutFindings) Finding(runs.Finding) {}
