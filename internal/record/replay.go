package record

import (
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/runs"
)

// withReplay gives a fault of a scenario's game the run's seed, and the command that shows it again.
func (r *Recorder) withReplay(found runs.Finding) runs.Finding {
	if kind, _ := finding.Of(found.Code); r.Replay == nil || kind.Blames != finding.Game || found.Replay != "" {
		return found
	}
	trial, _ := r.trials.Load(found.Result)
	spec, _ := trial.(TrialSpec)
	found.Seed = r.Seed
	found.Replay = r.Replay(found, spec)
	return found
}
