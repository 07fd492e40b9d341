package job

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
)

// measurePlan is the main job: a short search, a profile and a short soak, in one run.
type measurePlan struct {
	// Game, which is nil for the bench, is first played as it was written, for its cost.
	Game   *playPlan  `json:"game,omitempty"`
	Search searchPlan `json:"sweep"`
	Soak   soakPlan   `json:"soak"`

	// window is that of a step, and allowed the time for everything. Both are 0 for the bench.
	window, allowed time.Duration
}

const heaviest = "heaviest room"

func (m measurePlan) play(ctx context.Context, run *running) error {
	began := time.Now()
	budgetsOn := heaviest
	var disturbed *inquest
	survival := m.Soak.survival
	if m.Game != nil {
		budgetsOn = m.Game.scenario.Name
		run.beginPart("Playing it as written, and pricing a whole match")
		var err error
		if disturbed, err = m.playAsWritten(ctx, run); err != nil {
			return err
		}
		if run.sofar().Results[0].Refused {
			run.Watcher.Say("The game could not be played as written, so there is no search and no soak.")
			return nil
		}
		m.Search.writtenMB = run.sofar().Results[0].RoomMemoryMB
		m.Search.allowed = m.timeForSearch(time.Since(began))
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
		players := m.Search.fullest(*limit)
		spec := m.Search.spec(heaviest, players)
		spec.Profile = cmp.Or(run.Profile, "cpu")
		if _, err := m.Search.Room.probe(ctx, run, spec, players); err != nil {
			return err
		}
		weighCompression(ctx, run, m.Search.Room, heaviest)
	}
	run.beginPart("Restarting, hibernating and leaving its rooms")
	if disturbed == nil {
		return m.Soak.play(ctx, run)
	}
	m.Soak.survival = nil
	// What was found stands even if the soak breaks off.
	return errors.Join(m.Soak.play(ctx, run), survival.record(ctx, run, disturbed))
}

// playAsWritten plays the window alone, and then its whole matches beside the disturbed ones, since neither is timed.
func (m measurePlan) playAsWritten(ctx context.Context, run *running) (disturbed *inquest, err error) {
	disturbing, stop := context.WithCancel(ctx)
	defer stop()
	var beside sync.WaitGroup
	asWritten := *m.Game
	asWritten.timingEnded = func() {
		beside.Go(func() { disturbed = m.Soak.survival.inquire(disturbing, run) })
	}
	err = asWritten.play(ctx, run)
	if err != nil || run.sofar().Results[0].Refused {
		stop()
	}
	beside.Wait()
	return disturbed, err
}

// timeForSearch is what is left when the parts after the search have theirs.
func (m measurePlan) timeForSearch(spent time.Duration) time.Duration {
	// A room takes this on top of its window to start, fill and empty, and a soak to watch its last rooms.
	const eachRoom, lastWatch = 2 * time.Second, 6 * time.Second
	// The heaviest room is played under the profiler, and without compression.
	const laterRooms = 2
	// Less would not get past a small room.
	const least = 22 * time.Second
	later := laterRooms*(m.window+eachRoom) + m.Soak.length() + m.Soak.Game.Traits().SilenceTimeout + lastWatch
	return max(least, m.allowed-spent-later)
}

func (m measurePlan) forecast() target.Forecast {
	search := m.Search
	// The profiled room is one more at the edge.
	search.Repeat++
	return search.forecast().Plus(m.Soak.forecast())
}
