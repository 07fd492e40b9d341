package benchplay

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/protocol/tickflare"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// BuiltIn is one of the named scenarios of the bench.
type BuiltIn struct {
	Name string `json:"name"`
	// Seconds is the steady window of each of its results.
	Seconds float64 `json:"seconds"`
	scenarios.Crowd
}

// BuiltIns gives each built-in scenario's usual window.
var BuiltIns = map[string]time.Duration{
	// Long enough for a keepalive, and for the room to hibernate.
	"idle":    30 * time.Second,
	"latency": 5 * time.Second,
	"wire":    4 * time.Second,
}

// Play runs the scenario.
func (b BuiltIn) Play(ctx context.Context, recorder *record.Recorder) error {
	return map[string]func(context.Context, *record.Recorder) error{
		"idle": b.playIdle, "latency": b.playLatency, "wire": b.playWire,
	}[b.Name](ctx, recorder)
}

func (b BuiltIn) playIdle(ctx context.Context, recorder *record.Recorder) error {
	window := record.Seconds(b.Seconds)
	role := sending("", 0)
	role.KeepaliveEvery = min(tickflare.PingEvery, window/2)
	row := scenarios.Row{Players: 5, Crowd: b.Crowd}
	_, err := rowPlay{name: "idle", row: row, role: role, window: window, idle: true,
		afterwards: func(ctx context.Context, bench benchRoom, room *swarm.Room) {
			answer := ask(ctx, room, map[string]string{"type": "move"})
			if ctx.Err() != nil {
				return
			}
			bench.trial.Update(func(result *runs.Result) { result.AnsweredAfterIdle = &answer.Acked })
			if !answer.Acked {
				bench.trial.Find(runs.Finding{Code: "no-recovery", Severity: runs.SeverityFail, Room: bench.name, Message: fmt.Sprintf(
					"%s did not answer a move after %s idle (%s). Take up the hibernated sockets in the constructor.", bench.name, window, answer.Reason)})
			}
		}}.play(ctx, recorder)
	return err
}

// probesPerSecond is well within the bench's limit of 30, even in bursts.
const probesPerSecond = 10

func (b BuiltIn) playLatency(ctx context.Context, recorder *record.Recorder) error {
	window := record.Seconds(b.Seconds)
	if err := timeHealth(ctx, recorder, window); err != nil {
		return err
	}
	for _, step := range []struct {
		name, command string
		rate          float64
	}{{"noop", "noop", 0}, {"saved move", "move", 0}, {"ticking at 20", "move", 20}} {
		role := sending(step.command, probesPerSecond)
		// An even pace would meet every tick at the same point.
		role.Actions[0].Random = true
		row := scenarios.Row{Units: 10, Players: 1 + len(b.Groups), Rate: step.rate, Crowd: b.Crowd}
		if _, err := (rowPlay{name: step.name, row: row, role: role, window: window}).play(ctx, recorder); err != nil {
			return err
		}
	}
	return nil
}

// timeHealth times the way to the Worker and back, on a connection that is already open.
func timeHealth(ctx context.Context, recorder *record.Recorder, window time.Duration) error {
	_, err := recorder.Trial(ctx, record.Spec{Name: "no room"}, func(ctx context.Context, trial *record.Trial) error {
		trial.Say("measuring for %s", window)
		client := target.NewClient()
		defer client.CloseIdleConnections()
		if err := trial.Site.CheckHealth(ctx, client); err != nil {
			return err
		}
		var times runs.Histogram
		var commands runs.Commands
		start := netloop.Now()
		for due := start; due < start.Add(window); due = due.Add(time.Second / probesPerSecond) {
			// A request that the last one delayed is timed from when it was due; a sleep's own lateness is not the Worker's.
			from := due
			if netloop.Now() <= due {
				record.SleepUntil(ctx, due)
				from = netloop.Now()
			}
			err := trial.Site.CheckHealth(ctx, client)
			if ctx.Err() != nil {
				break
			}
			if commands.Sent++; err != nil {
				commands.Unanswered++
				break
			}
			commands.Acked++
			times.Record(netloop.Now().Sub(from).Seconds() * 1000)
		}
		trial.Update(func(result *runs.Result) { result.Commands, result.CommandMs = commands, times.Distribution() })
		return nil
	})
	return err
}

const walkers = 200

// playWire has one player for each encoding watch the same walkers.
func (b BuiltIn) playWire(ctx context.Context, recorder *record.Recorder) error {
	encodings := []scenarios.Group{
		{Name: "json", Seats: 1, Binary: new(false), Deflate: new(false)},
		{Name: "deflated", Seats: 1, Binary: new(false), Deflate: new(true)},
		{Name: "binary", Seats: 1, Binary: new(true), Deflate: new(false)},
		{Name: "both", Seats: 1, Binary: new(true), Deflate: new(true)},
	}
	for _, rounding := range []string{"int", "dec1", "float"} {
		row := scenarios.Row{Units: walkers, Players: len(encodings) + len(b.Groups), Rate: 20, Walkers: rounding, Crowd: b.Crowd}
		row.Groups = slices.Concat(encodings, b.Groups)
		_, err := rowPlay{name: rounding, row: row, role: sending("", 0), window: record.Seconds(b.Seconds),
			afterwards: func(_ context.Context, bench benchRoom, _ *swarm.Room) {
				perWalker := map[string]float64{}
				for name, group := range bench.trial.Swarm.Totals().Groups {
					if frames := group.FramesPerSecond; frames != nil && frames.Median > 0 {
						perWalker[name] = math.Round(group.WireKBPerSecond.Median*1000/frames.Median/walkers*10) / 10
					}
				}
				bench.trial.Update(func(result *runs.Result) { result.BytesPerWalker = perWalker })
			}}.play(ctx, recorder)
		if err != nil {
			return err
		}
	}
	return nil
}
