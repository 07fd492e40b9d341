package job

import (
	"context"
	"math"
	"time"

	"github.com/roomscope/roomscope/internal/game/benchplay"
	"github.com/roomscope/roomscope/internal/protocol/tickflare"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// builtInPlan is one of the named scenarios of the bench.
type builtInPlan struct {
	Name string `json:"name"`
	// Seconds is the steady window of each of its results.
	Seconds float64 `json:"seconds"`
	scenarios.Crowd
}

// builtIn is a named scenario.
type builtIn struct {
	window time.Duration
	// rooms returns its rooms, each of whose rows has the name of its result.
	rooms func(crowd scenarios.Crowd, window time.Duration) []benchRoom
	// timesHealth adds a first result, for a request that reaches no room.
	timesHealth bool
}

var builtIns = map[string]builtIn{
	// Long enough for a keepalive, and for the room to hibernate.
	"idle":    {window: 30 * time.Second, rooms: idleRooms},
	"latency": {window: 5 * time.Second, rooms: latencyRooms, timesHealth: true},
	"wire":    {window: 4 * time.Second, rooms: wireRooms},
}

func (p builtInPlan) rooms() []benchRoom {
	return builtIns[p.Name].rooms(p.Crowd, clock.Seconds(p.Seconds))
}

func (p builtInPlan) play(ctx context.Context, run *running) error {
	if builtIns[p.Name].timesHealth {
		if err := timeHealth(ctx, run, clock.Seconds(p.Seconds)); err != nil {
			return err
		}
	}
	for _, room := range p.rooms() {
		if _, err := room.play(ctx, run, record.TrialSpec{Name: room.Row.Name}); err != nil {
			return err
		}
	}
	return nil
}

func (p builtInPlan) forecast() (all target.Forecast) {
	rooms := p.rooms()
	if builtIns[p.Name].timesHealth {
		// Those requests cost less than one more room does.
		rooms = append(rooms, rooms[0])
	}
	for _, room := range rooms {
		all = all.Plus(room.forecast())
	}
	return all
}

func idleRooms(crowd scenarios.Crowd, window time.Duration) []benchRoom {
	idle := benchplay.Game{
		Row: scenarios.Row{Name: "idle", Players: 5, Crowd: crowd}, Idle: true,
		KeepaliveEvery: min(tickflare.PingEvery, window/2),
	}
	move := func(ctx context.Context, trial playing, r room) {
		answer := benchplay.Ask(ctx, r.Room.Room, "move")
		if ctx.Err() == nil {
			r.Story.AfterIdle = &answer
			r.Story.IdleFor = window
			trial.Update(func(result *runs.Result) { result.AnsweredAfterIdle = &answer.Acked })
		}
	}
	return []benchRoom{{idle, window, move}}
}

// probesPerSecond is well within the bench's limit of 30, even in bursts.
const probesPerSecond = 10

func latencyRooms(crowd scenarios.Crowd, window time.Duration) []benchRoom {
	room := func(name, command string, rate float64) benchRoom {
		players := 1 + scenarios.FewestPlayers(crowd.Groups)
		row := scenarios.Row{Name: name, Units: 10, Players: players, Rate: rate, Crowd: crowd}
		// Random, because an even pace would meet every tick at the same point.
		probing := benchplay.Game{Row: row, Command: command, PerSecond: probesPerSecond, Random: true}
		return benchRoom{Game: probing, window: window}
	}
	return []benchRoom{room("noop", "noop", 0), room("saved move", "move", 0), room("ticking at 20", "move", 20)}
}

// timeHealth times the way to the Worker and back, on a connection that is already open.
func timeHealth(ctx context.Context, run *running, window time.Duration) error {
	_, err := run.Trial(ctx, record.TrialSpec{Name: "no room"}, func(ctx context.Context, trial *record.Trial) error {
		trial.Say("measuring for %s", window)
		client := target.NewClient()
		defer client.CloseIdleConnections()
		if err := target.CheckHealth(ctx, trial.Site, client); err != nil {
			return err
		}
		var times runs.Histogram
		var commands runs.Commands
		start := netloop.Now()
		for due := start; due < start.Add(window); due = due.Add(time.Second / probesPerSecond) {
			// A request that the last one delayed is timed from when it was due.
			// A sleep's own lateness is not the Worker's.
			from := due
			if netloop.Now() <= due {
				clock.SleepUntil(ctx, due)
				from = netloop.Now()
			}
			err := target.CheckHealth(ctx, trial.Site, client)
			if ctx.Err() != nil {
				break
			}
			commands.Sent++
			if err != nil {
				commands.Unanswered++
				break
			}
			commands.Acked++
			times.Record(netloop.Now().Sub(from).Seconds() * 1000)
		}
		trial.Update(func(result *runs.Result) {
			result.Commands = commands
			result.CommandMs = times.Distribution()
		})
		return nil
	})
	return err
}

const walkers = 200

// wireRooms have one player for each encoding watch the same walkers.
func wireRooms(crowd scenarios.Crowd, window time.Duration) (rooms []benchRoom) {
	crowd.Groups = append([]scenarios.Group{
		{Name: "json", Seats: 1, Binary: new(false), Deflate: new(false)},
		{Name: "deflated", Seats: 1, Binary: new(false), Deflate: new(true)},
		{Name: "binary", Seats: 1, Binary: new(true), Deflate: new(false)},
		{Name: "both", Seats: 1, Binary: new(true), Deflate: new(true)},
	}, crowd.Groups...)
	players := scenarios.FewestPlayers(crowd.Groups)
	for _, rounding := range []string{"int", "dec1", "float"} {
		row := scenarios.Row{
			Name: rounding, Units: walkers, Players: players, Rate: 20, Walkers: rounding, Crowd: crowd,
		}
		rooms = append(rooms, benchRoom{benchplay.Game{Row: row}, window, noteBytesPerWalker})
	}
	return rooms
}

func noteBytesPerWalker(_ context.Context, trial playing, _ room) {
	perWalker := map[string]float64{}
	for name, group := range trial.Swarm.Totals().Groups {
		if frames := group.FramesPerSecond; frames != nil && frames.Median > 0 {
			perWalker[name] = math.Round(group.WireKBPerSecond.Median*1000/frames.Median/walkers*10) / 10
		}
	}
	trial.Update(func(result *runs.Result) { result.BytesPerWalker = perWalker })
}
