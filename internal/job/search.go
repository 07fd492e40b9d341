package job

import (
	"cmp"
	"context"
	"errors"
	"slices"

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

	// fewest is the size below which the search does not go, since a group would have no seat.
	fewest int
	// budgets are the scenario's. A room that breaks one does not hold.
	budgets []budget.Budget
}

// errUnplayable ends a search whose game could not be played. A finding has said why.
var errUnplayable = errors.New("the game could not be played")

// closeEnough is the gap at which runs of the same room differ by more than the search would gain.
const closeEnough = 1.12

// play runs the search, and leaves its answer in the run.
func (s searchPlan) play(ctx context.Context, run *running) error {
	if err := run.checkRoomFor(s.Least); err != nil {
		return err
	}
	capacity := &judge.Capacity{Share: s.Share, CommandMs: s.CommandMs, Budgets: s.budgets}
	limit, err := s.find(func(players int) (*judge.Shortfall, error) {
		if err := run.checkRoomFor(players); err != nil {
			return &judge.Shortfall{GaveWay: judge.GaveMachine, Reason: err.Error()}, nil //nolint:nilerr // an answer
		}
		spec := record.TrialSpec{Name: format.Plural(players, "player"), Probe: true}
		spec.Decisive = players <= max(s.Written, 1)
		outcome, err := s.Room.probe(ctx, run, spec, players)
		if err != nil {
			return nil, err
		}
		if spec.Decisive && outcome.Refused {
			return nil, errUnplayable
		}
		return capacity.Weigh(outcome.Result, outcome.Findings), nil
	})
	if errors.Is(err, errUnplayable) {
		return nil
	} else if err != nil {
		return err
	}
	limit.Target = capacity.Target
	run.Amend(func(saved *runs.Run) {
		saved.Limit = &limit
		saved.BudgetsOn = format.Plural(cmp.Or(limit.Holds, limit.FailsAt), "player")
	})
	run.Find(judge.Limit(limit).Findings...)
	return nil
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

func (s searchPlan) find(probe func(players int) (*judge.Shortfall, error)) (runs.Limit, error) {
	limit := runs.Limit{GaveWay: judge.GaveNothing}
	// held lists the sizes that have held, with one entry for each time, in rising order.
	var held []int
	for players := s.Least; players > 0; players = s.next(held, limit.FailsAt) {
		failed, err := probe(players)
		if err != nil {
			return limit, err
		}
		if failed == nil {
			held = append(held, players)
			continue
		}
		limit = runs.Limit{FailsAt: players, GaveWay: failed.GaveWay, Reason: failed.Reason}
		held = slices.DeleteFunc(held, func(size int) bool { return size >= players })
	}
	if len(held) > 0 {
		limit.Holds = held[len(held)-1]
	}
	return limit, nil
}

// next returns the size to try, or 0 when the search is over.
func (s searchPlan) next(held []int, failsAt int) int {
	if len(held) == 0 && failsAt <= s.fewest {
		return 0
	}
	if len(held) == 0 {
		return max(s.fewest, failsAt/2)
	}
	best := held[len(held)-1]
	switch {
	case failsAt == 0 && best < s.Most:
		return min(cmp.Or(s.Stride, 2)*best, s.Most)
	case failsAt > best+1 && float64(failsAt) > cmp.Or(s.Gap, closeEnough)*float64(best):
		return (best + failsAt) / 2
	case len(held)-slices.Index(held, best) < s.Repeat:
		return best
	}
	return 0
}
