package job

import (
	"cmp"
	"context"

	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
)

// measurePlan is the main job: a short search, a profile and a short soak, in one run.
type measurePlan struct {
	// Game, which is nil for the bench, is first played as it was written, for its cost.
	Game   *playPlan  `json:"game,omitempty"`
	Search searchPlan `json:"sweep"`
	Soak   soakPlan   `json:"soak"`
}

const heaviest = "heaviest room"

func (m measurePlan) play(ctx context.Context, run *running) error {
	budgetsOn := heaviest
	if m.Game != nil {
		budgetsOn = m.Game.scenario.Name
		run.beginPart("Playing it as written, and pricing a whole match")
		if err := m.Game.play(ctx, run); err != nil {
			return err
		}
		if run.sofar().Results[0].Refused {
			run.Watcher.Say("The game could not be played as written, so there is no search and no soak.")
			return nil
		}
	}
	run.beginPart("Finding how many players a room holds")
	if judge.CrossedMemory(run.sofar().Findings) {
		run.Watcher.Say("A room runs out of memory with the scenario's own players, so there is no search for more.")
	} else if err := m.Search.play(ctx, run); err != nil {
		return err
	}
	run.Amend(func(saved *runs.Run) { saved.BudgetsOn = budgetsOn })
	if limit := run.sofar().Limit; limit != nil {
		// A room of its own, so that profiling does not lower the limit.
		spec := record.TrialSpec{Name: heaviest, Probe: true, Profile: cmp.Or(run.Profile, "cpu")}
		if _, err := m.Search.Room.probe(ctx, run, spec, cmp.Or(limit.Holds, limit.FailsAt)); err != nil {
			return err
		}
		weighCompression(ctx, run, m.Search.Room, heaviest)
	}
	run.beginPart("Restarting, hibernating and leaving its rooms")
	return m.Soak.play(ctx, run)
}

func (m measurePlan) forecast() target.Forecast {
	search := m.Search
	// The profiled room is one more at the edge.
	search.Repeat++
	return search.forecast().Plus(m.Soak.forecast())
}
