// Package limits searches for the most players that a room holds.
package limits

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/runs"
)

// Room is a shape of room that can be played at any size.
type Room interface {
	// Probe plays one fresh room, as a trial of this name that is marked as a probe.
	Probe(ctx context.Context, recorder *record.Recorder, name string, players int) (record.Outcome, error)
}

// Search doubles the players until a room gives way, halves the gap, and repeats at the edge.
type Search struct {
	Room Room `json:"room"`
	// Share is the part of its ticks and frames that a room must keep.
	Share float64 `json:"share"`
	// CommandMs bounds the p99 round trip. When 0, only a room that does not tick is held to one.
	CommandMs float64 `json:"commandMs,omitempty"`
	Least     int     `json:"least"`
	Most      int     `json:"most"`
	// Stride multiplies the players until a room fails, and the search ends once the ratio of fail to hold is within Gap. Both have defaults.
	Stride int     `json:"stride,omitempty"`
	Gap    float64 `json:"gap,omitempty"`
	// Repeat is how many rooms at the edge must all hold.
	Repeat int `json:"repeat"`
}

const (
	// closeEnough is the gap at which runs of the same room differ by more than the search would gain.
	closeEnough           = 1.12
	commandMsWithoutTicks = 150
	gaveRoom, gaveMachine = "room", "machine"
	gaveNothing           = "nothing"
)

// Play runs the search, and leaves its answer in the run.
func (s Search) Play(ctx context.Context, recorder *record.Recorder) error {
	if err := recorder.CheckRoomFor(s.Least); err != nil {
		return err
	}
	judge := &judge{Search: s}
	limit, err := s.find(func(players int) (*failure, error) {
		if err := recorder.CheckRoomFor(players); err != nil {
			return &failure{gaveMachine, err.Error()}, nil //nolint:nilerr // this is an answer, not a fault
		}
		outcome, err := s.Room.Probe(ctx, recorder, format.Plural(players, "player"), players)
		if err != nil {
			return nil, err
		}
		return judge.weigh(outcome), nil
	})
	if err != nil {
		return err
	}
	limit.Target = judge.target
	recorder.Amend(func(run *runs.Run) {
		run.Limit, run.BudgetsOn = &limit, format.Plural(cmp.Or(limit.Holds, limit.FailsAt), "player")
	})
	if limit.GaveWay == gaveMachine {
		recorder.Find(runs.Finding{Code: "machine-limit", Severity: runs.SeverityInconclusive, Message: fmt.Sprintf(
			"This machine gave way at %s, so the room may hold more than %s. %s", format.Plural(limit.FailsAt, "player"), format.Count(limit.Holds), limit.Reason)})
	}
	return nil
}

// failure is why a number of players was not held.
type failure struct{ gaveWay, reason string }

func (s Search) find(probe func(players int) (*failure, error)) (runs.Limit, error) {
	limit := runs.Limit{GaveWay: gaveNothing}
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
		limit.FailsAt, limit.GaveWay, limit.Reason = players, failed.gaveWay, failed.reason
		held = slices.DeleteFunc(held, func(size int) bool { return size >= players })
	}
	if len(held) > 0 {
		limit.Holds = held[len(held)-1]
	}
	return limit, nil
}

// next returns the size to try, or 0 when the search is over.
func (s Search) next(held []int, failsAt int) int {
	if len(held) == 0 {
		return failsAt / 2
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
