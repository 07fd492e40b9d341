// Package measure is the main job: a short sweep, a profile and a short soak, in one run.
package measure

import (
	"cmp"
	"context"

	"github.com/roomscope/roomscope/internal/job/gameplay"
	"github.com/roomscope/roomscope/internal/job/limits"
	"github.com/roomscope/roomscope/internal/job/soak"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/runs"
)

// Measure is the steps of the job.
type Measure struct {
	// Game, which is nil for the bench, is first played as it was written, for its cost.
	Game   *gameplay.Play `json:"game,omitempty"`
	Search limits.Search  `json:"sweep"`
	Soak   soak.Soak      `json:"soak"`
}

const heaviest = "heaviest room"

// Play takes each step.
func (m Measure) Play(ctx context.Context, recorder *record.Recorder) error {
	judged := heaviest
	if m.Game != nil {
		judged = m.Game.Game.Name
		if err := m.Game.Play(ctx, recorder); err != nil {
			return err
		}
	}
	if err := m.Search.Play(ctx, recorder); err != nil {
		return err
	}
	var players int
	recorder.Amend(func(run *runs.Run) { players, run.BudgetsOn = cmp.Or(run.Limit.Holds, run.Limit.FailsAt), judged })

	// A room of its own, so that profiling does not lower the limit.
	asked := recorder.Profile
	recorder.Profile = cmp.Or(asked, "cpu")
	_, err := m.Search.Room.Probe(ctx, recorder, heaviest, players)
	if recorder.Profile = asked; err != nil {
		return err
	}
	return m.Soak.Play(ctx, recorder)
}
