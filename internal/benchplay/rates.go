package benchplay

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/netloop"
	"github.com/roomscope/roomscope/internal/runner"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// Rates is a table of rooms to measure one at a time.
type Rates struct {
	Rows []scenarios.Row `json:"rows"`
	// Seconds is the steady window of each room.
	Seconds float64 `json:"seconds"`
	// Repeat is the number of fresh rooms for each row.
	Repeat int `json:"repeat"`
}

// Play measures each row.
func (r Rates) Play(ctx context.Context, recorder *runner.Recorder) error {
	for _, row := range r.Rows {
		if err := runner.CheckRoomFor(row.Players); err != nil {
			return err
		}
	}
	used := map[string]int{}
	for _, row := range r.Rows {
		name := row.Label()
		if used[name]++; used[name] > 1 {
			name = fmt.Sprintf("%s #%d", name, used[name])
		}
		for range r.Repeat {
			if _, err := playRow(ctx, recorder, name, row, sending("move", row.CPS/float64(row.Players)), seconds(r.Seconds)); err != nil {
				return err
			}
		}
	}
	return nil
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func specOf(name string, row scenarios.Row) runner.Spec {
	return runner.Spec{
		Name: name, RoomsAtOnce: 1, PlayersAtOnce: row.Players, JoinsPerSecond: runner.DefaultJoinsPerSecond,
		Shape: &runs.Shape{
			Units: row.Units, Sight: row.Sight, Players: row.Players, Rate: row.Rate, CPS: row.CPS,
			Binary: row.Binary, Deflate: row.Deflates(), Walkers: row.Walkers, Hint: row.Hint,
		},
	}
}

// playRow measures one fresh room. A row with no rate stays in event mode.
func playRow(ctx context.Context, recorder *runner.Recorder, name string, row scenarios.Row, role *swarm.Role, window time.Duration) (runs.Result, error) {
	return recorder.Trial(ctx, specOf(name, row), func(ctx context.Context, trial *runner.Trial) error {
		bench := newBenchRoom(trial, row)
		room := bench.open(role)
		trial.Say("%s joining", format.Plural(row.Players, "player"))
		if bench.start(ctx, room, setupOf(row)) {
			trial.Say("measuring for %s", window)
			start := netloop.Now().Add(warmUp(row.Rate))
			trial.Steady(ctx, start, window, func() { room.Play(ctx, start, window) })
			room.AwaitAnswers(ctx)
		}
		report := room.Finish()
		trial.Record(report, trial.SettledUsage(ctx, bench.name))
		return nil
	})
}

// warmUp lets the first whole states arrive and the runtime compile the tick. It
// ends half-way between two ticks, so that no frame lies on the window's edge.
func warmUp(rate float64) time.Duration {
	const atLeast = 1.5
	if rate == 0 {
		return 0
	}
	return seconds((math.Floor(atLeast*rate) + 0.5) / rate)
}
