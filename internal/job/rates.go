package job

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/game/benchplay"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/bench"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// ratesPlan is a table of bench rooms to measure one at a time.
type ratesPlan struct {
	Rows []scenarios.Row `json:"rows"`
	// Seconds is the steady window of each room.
	Seconds float64 `json:"seconds"`
	// Repeat is the number of fresh rooms for each row.
	Repeat int `json:"repeat"`
}

func (p ratesPlan) play(ctx context.Context, run *running) error {
	for _, row := range p.Rows {
		if err := run.checkRoomFor(row.Players); err != nil {
			return err
		}
	}
	if _, _, err := run.shareOf(len(p.Rows) * p.Repeat); err != nil {
		return err
	}
	used := map[string]int{}
	for i, row := range p.Rows {
		name := row.Label()
		used[name]++
		if used[name] > 1 {
			name = fmt.Sprintf("%s #%d", name, used[name])
		}
		for repeat := range p.Repeat {
			if !run.Shard.Has(i*p.Repeat + repeat) {
				// Its players' numbers, which seed them, are still used up.
				run.nextRoom(row.Players)
			} else if _, err := p.roomOf(row).play(ctx, run, record.TrialSpec{Name: name}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p ratesPlan) forecast() (all target.Forecast) {
	for _, row := range p.Rows {
		all = all.Plus(p.roomOf(row).forecast())
	}
	return all.Times(p.Repeat)
}

func (p ratesPlan) probe(ctx context.Context, run *running, spec record.TrialSpec, players int) (record.Outcome, error) {
	return p.firstRowWith(players).play(ctx, run, spec)
}

func (p ratesPlan) forecastProbe(players int) target.Forecast {
	return p.firstRowWith(players).forecast()
}

func (p ratesPlan) firstRowWith(players int) benchRoom {
	row := p.Rows[0]
	row.Players = players
	return p.roomOf(row)
}

func (p ratesPlan) roomOf(row scenarios.Row) benchRoom {
	return benchRoom{
		Game:   benchplay.Game{Row: row, Command: "move", PerSecond: row.CPS / float64(row.Players)},
		window: clock.Seconds(p.Seconds),
	}
}

// benchRoom is one fresh room of the bench to measure.
type benchRoom struct {
	benchplay.Game
	window time.Duration
	// afterwards, if set, runs between the window and the players' leaving.
	afterwards func(ctx context.Context, trial playing, r room)
}

func (b benchRoom) forecast() target.Forecast { return b.Forecast(b.window) }

func (b benchRoom) play(ctx context.Context, run *running, spec record.TrialSpec) (record.Outcome, error) {
	row := b.Row
	spec.RoomsAtOnce = 1
	spec.PlayersAtOnce = row.Players
	spec.JoinsPerSecond = b.Traits().JoinsPerSecond
	spec.Profile = cmp.Or(row.Profile, spec.Profile)
	spec.Shape = &runs.Shape{
		Units: row.Units, Sight: row.Sight, Players: row.Players, Rate: row.Rate, CPS: row.CPS,
		Binary: row.Binary, Deflate: row.Deflates(), Walkers: row.Walkers, Hint: row.Hint,
	}
	if b.Idle {
		spec.Class = bench.Namespaces[1].Class
	}
	return run.trial(ctx, spec, b.Game, func(ctx context.Context, trial playing) error {
		seated := trial.seat(ctx, run.nextRoom(row.Players))
		r := trial.open(seated, seated.Spec())
		trial.Say("%s joining", format.Plural(row.Players, "player"))
		if r.start(ctx) {
			trial.Say("measuring for %s", b.window)
			start := netloop.Now().Add(b.WarmUp())
			trial.Steady(ctx, start, b.window, func() { r.Play(ctx, start, b.window) })
			r.AwaitAnswers(ctx)
			if b.afterwards != nil {
				b.afterwards(ctx, trial, r)
			}
		}
		r.Finish(ctx, record.Departure{})
		return nil
	})
}
