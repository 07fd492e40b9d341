package record

import (
	"context"
	"errors"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/judge/survival"
	"github.com/roomscope/roomscope/internal/record/fastclock"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
)

// Survival gathers what disturbed matches show, for the result of a trial that may have been played already.
// They are in none of its figures.
type Survival struct {
	trial *Trial
}

// BeginSurvival starts one. The caller must End it.
func (r *Recorder) BeginSurvival(spec TrialSpec) Survival {
	checks := map[string]runs.Check{
		finding.BreaksAfterHibernation.Code: runs.NotChecked,
		finding.StateLost.Code:              runs.NotChecked,
	}
	return Survival{&Trial{Spec: spec, recorder: r, result: runs.Result{Name: spec.Name, Checks: checks}}}
}

// Stage is a fresh runtime on a fast clock, which keeps its storage over a restart.
type Stage struct {
	Site  target.Site
	Swarm *swarm.Swarm
	Clock *fastclock.Clock
}

// OnStage calls play with a stage of its own. It may be called from several goroutines.
func (s Survival) OnStage(ctx context.Context, play func(context.Context, Stage) error) error {
	fast, err := s.trial.recorder.openFast(ctx, s.trial.Spec, target.Needs{InMemory: true}, false)
	if err != nil {
		return err
	}
	defer fast.Close()
	if err := s.trial.recorder.startSaving(fast.Site); err != nil {
		return err
	}
	var playErr error
	_, err = fast.conduct(ctx, func(ctx context.Context) {
		playErr = play(ctx, Stage{fast.Site, fast.Swarm, fast.clock})
	}, nil)
	return errors.Join(playErr, err)
}

// KeepInvariants records how a disturbed room kept the scenario's invariants.
func (s Survival) KeepInvariants(report swarm.Report, through survival.Disturbance) {
	s.trial.KeepInvariants(report, "a match with one "+string(through), through.Replay())
}

// End records the outcomes.
func (s Survival) End(outcomes []survival.Outcome) {
	trial := s.trial
	for _, outcome := range outcomes {
		trial.keep(outcome.Judgement)
		outcome.Row.Note = trial.recorder.Secrets.Text(outcome.Row.Note)
		trial.result.Survival = append(trial.result.Survival, outcome.Row)
	}
	trial.recorder.Amend(func(run *runs.Run) { run.Results = runs.With(run.Results, trial.result) })
}
