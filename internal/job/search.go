package job

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/judge/budget"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
)

// prober is a shape of room that can be played at any size.
type prober interface {
	// probe plays one fresh room, in a trial that starts from spec.
	probe(ctx context.Context, run *running, spec record.TrialSpec, players int) (record.Outcome, error)
	forecastProbe(players int) target.Forecast
}

// searchPlan doubles the players until a room gives way, halves the gap, and repeats at the edge.
type searchPlan struct {
	Room prober `json:"room"`
	// Share is the part of its ticks and frames that a room must keep.
	Share float64 `json:"share"`
	// CommandMs bounds the p99 round trip. When 0, only a room that does not tick is held to one.
	CommandMs float64 `json:"commandMs,omitempty"`
	Least     int     `json:"least"`
	Most      int     `json:"most"`
	// Stride multiplies the players until a room fails.
	// The search ends once the ratio of fail to hold is within Gap. Both have defaults.
	Stride int     `json:"stride,omitempty"`
	Gap    float64 `json:"gap,omitempty"`
	// Repeat is how many rooms at the edge must all hold.
	Repeat int `json:"repeat"`
	// Written is the scenario's own number of players. If that many cannot be played, there is no limit to find.
	Written int `json:"-"`

	// isBrief is set in a game's measure, where the search is only one part.
	isBrief bool
	// fewest is the size below which the search does not go, since a group would have no seat.
	fewest int
	// budgets are the scenario's. A room that breaks one does not hold.
	budgets []budget.Budget
	// allowed bounds the search's time, unless it is 0.
	allowed time.Duration
	// takesTurns is set if the players move when the game lets them, and not at a rate.
	takesTurns bool
	// weigh gives a room's memory, and is nil where no whole match can be played. writtenMB is that of a room of
	// Written players, if it is known already.
	weigh     func(ctx context.Context, run *running, players int) float64
	writtenMB float64
}

// errUnplayable ends a search whose game could not be played. A finding has said why.
var errUnplayable = errors.New("the game could not be played")

// play runs the search, and leaves its answer in the run.
func (s searchPlan) play(ctx context.Context, run *running) error {
	if err := run.checkRoomFor(s.Least); err != nil {
		return err
	}
	capacity := &judge.Capacity{Share: s.Share, CommandMs: s.CommandMs, Budgets: s.budgets}
	// A game that is slow to begin gets no fewer sizes for that.
	spent := func() time.Time { return time.Now().Add(-run.waited) }
	began := spent()
	var lastTook time.Duration
	try := func(players, rush int) (judge.Step, error) {
		before := spent()
		defer func() { lastTook = spent().Sub(before) }()
		return s.step(ctx, run, capacity, players, rush)
	}
	limit, err := s.find(try, func() bool { return s.allowed > 0 && spent().Sub(began)+lastTook > s.allowed })
	if errors.Is(err, errUnplayable) {
		return nil
	} else if err != nil {
		return err
	}
	limit.Target = capacity.Target
	limit.TakesTurns = s.takesTurns
	if limit.Holds > 0 && limit.Holds == s.Written {
		limit.MemoryMB = s.writtenMB
	}
	if limit.MemoryMB == 0 && limit.Seats > 0 && limit.Holds >= limit.Seats && s.weigh != nil {
		run.Watcher.Say("weighing a full room on a fast clock")
		limit.MemoryMB = s.weigh(ctx, run, limit.Holds)
	}
	run.Amend(func(saved *runs.Run) {
		saved.Limit = &limit
		saved.BudgetsOn = format.Plural(s.fullest(limit), "player")
	})
	for _, found := range judge.Limit(limit).Findings {
		if s.isBrief && limit.Holds >= s.Written {
			// The game as it was written has held, and "at least" is an answer.
			found.Severity = runs.SeverityWarning
		}
		run.Find(found)
	}
	return nil
}

// fullest is the size that stands for a search's answer.
func (s searchPlan) fullest(limit runs.Limit) int {
	if limit.Holds == 0 && limit.Unjudged != "" {
		return cmp.Or(limit.Seats, s.Least)
	}
	return cmp.Or(limit.Holds, limit.FailsAt)
}

// spec is that of a probe of so many players.
func (s searchPlan) spec(name string, players int) record.TrialSpec {
	return record.TrialSpec{Name: name, Probe: true, Oversized: s.Written > 0 && players > s.Written}
}

// step plays and weighs one size. Players who take turns may be too slow to time enough answers in its window.
// They then play again with less thought, since a room that keeps up with that keeps up with them.
func (s searchPlan) step(
	ctx context.Context, run *running, capacity *judge.Capacity, players, rush int,
) (judge.Step, error) {
	spec := s.spec(format.Plural(players, "player"), players)
	spec.Decisive = players <= max(s.Written, 1)
	spec.Rush = rush
	step, err := s.weighRoom(ctx, run, capacity, spec, players)
	enough := judge.EnoughSamples(players)
	// Haste would not help moves that have no reply.
	commands := step.Result.Commands
	mostlyTimed := step.Samples > 0 && 2*commands.Untimed <= commands.Sent
	if err != nil || !s.takesTurns || step.Unjudged == "" || !mostlyTimed || step.Samples >= enough {
		return step, err
	}
	// Much quicker play would be a test of the game's rate limits.
	const leastStretch = 0.1
	spec.Stretch = max(leastStretch, float64(step.Samples)/float64(longestProbe*enough))
	spec.Name += ", hurried"
	spec.Decisive = false
	spec.Oversized = true
	hurried, err := s.weighRoom(ctx, run, capacity, spec, players)
	if hurried.Held() && hurried.Seats == 0 {
		step.Unjudged = ""
	}
	return step, err
}

// weighRoom plays one room, and judges it.
func (s searchPlan) weighRoom(
	ctx context.Context, run *running, capacity *judge.Capacity, spec record.TrialSpec, players int,
) (judge.Step, error) {
	gaveWay := func(who, reason string) (judge.Step, error) {
		return judge.Step{Players: players, Failed: &judge.Shortfall{GaveWay: who, Reason: reason}}, nil
	}
	if err := run.checkRoomFor(players); err != nil {
		return gaveWay(judge.GaveMachine, err.Error())
	}
	outcome, err := s.Room.probe(ctx, run, spec, players)
	switch {
	case err != nil:
		return judge.Step{}, err
	case outcome.BrokeDown != nil:
		return gaveWay(judge.GaveRoom, "It broke its runtime ("+outcome.BrokeDown.Code+").")
	case spec.Decisive && outcome.Refused:
		return judge.Step{}, errUnplayable
	}
	if s.Written == 0 {
		// The bench seats everyone.
		outcome.Seating = judge.Seating{}
	}
	return capacity.Step(players, outcome.Result, outcome.Seating, outcome.Findings), nil
}

// forecast is for a search that doubles all the way, and finds its edge near the top.
func (s searchPlan) forecast() target.Forecast {
	// Closing the last gap takes up to four probes, and an edge that fails on a repeat is tried again.
	const halvings = 4
	forecast := s.Room.forecastProbe(s.Most).Times(halvings + 2*s.Repeat)
	for players := max(1, s.Least); players < s.Most; players *= 2 {
		forecast = forecast.Plus(s.Room.forecastProbe(players))
	}
	return forecast
}
