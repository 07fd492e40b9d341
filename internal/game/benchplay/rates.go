package benchplay

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/game/cast"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/target/bench"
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
func (r Rates) Play(ctx context.Context, recorder *record.Recorder) error {
	for _, row := range r.Rows {
		if err := recorder.CheckRoomFor(row.Players); err != nil {
			return err
		}
	}
	if _, _, err := recorder.ShareOf(len(r.Rows) * r.Repeat); err != nil {
		return err
	}
	used := map[string]int{}
	for i, row := range r.Rows {
		name := row.Label()
		if used[name]++; used[name] > 1 {
			name = fmt.Sprintf("%s #%d", name, used[name])
		}
		for repeat := range r.Repeat {
			if !recorder.Shard().Has(i*r.Repeat + repeat) {
				// Its players' numbers, which seed them, are still used up.
				recorder.NextRoom(row.Players)
			} else if _, err := r.rowPlay(name, row).play(ctx, recorder); err != nil {
				return err
			}
		}
	}
	return nil
}

// Probe implements limits.Room, with the first row as the shape.
func (r Rates) Probe(ctx context.Context, recorder *record.Recorder, name string, players int) (record.Outcome, error) {
	row := r.Rows[0]
	row.Players = players
	probe := r.rowPlay(name, row)
	probe.probe = true
	return probe.play(ctx, recorder)
}

func (r Rates) rowPlay(name string, row scenarios.Row) rowPlay {
	return rowPlay{name: name, row: row, role: sending("move", row.CPS/float64(row.Players)), window: record.Seconds(r.Seconds)}
}

// rowPlay measures one fresh room. A row with no rate stays in event mode.
type rowPlay struct {
	name   string
	row    scenarios.Row
	role   *swarm.Role
	window time.Duration
	// idle puts the room in the bench's second namespace.
	idle, probe bool
	// afterwards, if set, runs between the window and the players' leaving.
	afterwards func(ctx context.Context, bench benchRoom, room *swarm.Room)
}

func (r rowPlay) play(ctx context.Context, recorder *record.Recorder) (record.Outcome, error) {
	row := r.row
	spec := record.Spec{
		Name: r.name, RoomsAtOnce: 1, PlayersAtOnce: row.Players, JoinsPerSecond: cast.JoinsPerSecond(row.JoinRate), Probe: r.probe, Profile: row.Profile,
		Shape: &runs.Shape{
			Units: row.Units, Sight: row.Sight, Players: row.Players, Rate: row.Rate, CPS: row.CPS,
			Binary: row.Binary, Deflate: row.Deflates(), Walkers: row.Walkers, Hint: row.Hint,
		},
	}
	if r.idle {
		spec.Class = bench.Namespaces[1].Class
	}
	return recorder.Trial(ctx, spec, func(ctx context.Context, trial *record.Trial) error {
		bench := newBenchRoom(trial, row)
		if r.idle {
			bench.namespace = "idle"
		}
		room := bench.open(r.role, nil)
		trial.Say("%s joining", format.Plural(row.Players, "player"))
		if bench.start(ctx, room, setupOf(row)) {
			trial.Say("measuring for %s", r.window)
			start := netloop.Now().Add(warmUp(row.Rate))
			trial.Steady(ctx, start, r.window, func() { room.Play(ctx, start, r.window) })
			if room.AwaitAnswers(ctx); r.afterwards != nil {
				r.afterwards(ctx, bench, room)
			}
		}
		report := room.Finish()
		roomRow := trial.Row(report)
		roomRow.Usage = trial.SettledUsage(ctx, bench.name)
		trial.Record(report, roomRow)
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
	return record.Seconds((math.Floor(atLeast*rate) + 0.5) / rate)
}
