package job

import (
	"cmp"
	"slices"

	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/runs"
)

// closeEnough is the gap at which runs of the same room differ by more than the search would gain.
const closeEnough = 1.12

// tryRoom plays a room whose players join so many times faster than is usual.
type tryRoom func(players, rush int) (judge.Step, error)

// search is a searchPlan in progress. Once the game's seats are known, Most is those.
type search struct {
	searchPlan
	try tryRoom

	// passed has each time that a room did not give way, in rising order of size.
	passed []judge.Step
	// failed is the smallest that did. full is the step that confirmed the seats. Each is zero until there is one.
	failed, full judge.Step
	// doubts counts the times that what looked like seats was not.
	doubts int
}

// find asks timeIsUp before each size that it could do without.
func (s searchPlan) find(try tryRoom, timeIsUp func() bool) (runs.Limit, error) {
	q := &search{searchPlan: s, try: try}
	for players := s.Least; players > 0; players = q.next() {
		// The first size is the scenario's own, which alone would tell nothing new.
		hasSearched := len(q.passed) > 1 || len(q.passed) == 1 && q.failed.Players > 0
		if hasSearched && q.full.Seats == 0 && timeIsUp() {
			limit := q.answer()
			limit.TimeWasUp = true
			return limit, nil
		}
		step, err := try(players, 1)
		if err != nil {
			return runs.Limit{}, err
		}
		q.note(step)
		if err := q.confirmSeats(step); err != nil {
			return runs.Limit{}, err
		}
	}
	return q.answer(), nil
}

func (q *search) note(step judge.Step) {
	if step.Failed == nil {
		q.passed = append(q.passed, step)
		return
	}
	q.failed = step
	q.forgetFrom(step.Players)
}

func (q *search) forgetFrom(players int) {
	q.passed = slices.DeleteFunc(q.passed, func(step judge.Step) bool { return step.Players >= players })
}

// confirmSeats takes a number for the game's seats once a second, different crowd has come to the same.
func (q *search) confirmSeats(step judge.Step) error {
	const mostDoubts = 2
	// Any two crowds may agree, since one between them may have been slow to get in.
	seen := []int{step.Seats}
	// A match that starts by the clock turns away a steady number too, but not at another pace.
	for rush := 4; step.Seats > 0 && q.full.Seats == 0 && q.doubts < mostDoubts; rush *= 2 {
		players := min(step.Players, 2*step.Seats+step.Meant+1)
		if step.Objects > 0 {
			// Players who are hashed over a fixed number of objects would then be more to each.
			players = step.Seats*(step.Objects+1) + step.Meant
			rush = 1
		}
		if players > q.Most {
			return nil
		}
		again, err := q.try(players, rush)
		if err != nil {
			return err
		}
		if !slices.Contains(seen, again.Seats) {
			seen = append(seen, again.Seats)
			q.doubts++
			step = again
			continue
		}
		q.full = again
		q.Most = again.Seats + again.Meant
		q.forgetFrom(q.Most + 1)
		if q.failed.Players > q.Most {
			q.failed = judge.Step{}
		}
	}
	return nil
}

// next returns the size to try, or 0 when the search is over.
func (q *search) next() int {
	failsAt := q.failed.Players
	switch {
	case len(q.passed) == 0 && failsAt == 0:
		return q.Most
	case len(q.passed) == 0 && failsAt <= q.fewest:
		return 0
	case len(q.passed) == 0:
		return max(q.fewest, failsAt/2)
	}
	best := q.passed[len(q.passed)-1].Players
	first := slices.IndexFunc(q.passed, func(step judge.Step) bool { return step.Players == best })
	switch {
	case failsAt == 0 && best < q.Most && q.full.Seats > 0:
		return q.Most
	case q.learnsNothing():
		return 0
	case failsAt == 0 && best < q.Most:
		return min(cmp.Or(q.Stride, 2)*best, q.Most)
	case failsAt > best+1 && float64(failsAt) > cmp.Or(q.Gap, closeEnough)*float64(best):
		return (best + failsAt) / 2
	case len(q.passed)-first < q.Repeat:
		return best
	}
	return 0
}

// learnsNothing reports whether two rooms in a row could not be judged, and the second had hardly more to go by.
func (q *search) learnsNothing() bool {
	if len(q.passed) < 2 {
		return false
	}
	before, last := q.passed[len(q.passed)-2], q.passed[len(q.passed)-1]
	return !before.Held() && !last.Held() && 2*last.Samples <= 3*before.Samples
}

func (q *search) answer() runs.Limit {
	limit := runs.Limit{GaveWay: judge.GaveNothing, Seats: q.full.Seats, TrafficPower: judge.TrafficPower(q.passed)}
	if len(q.full.Seated) > 1 {
		if q.full.Seated != nil {
			limit.SeatsByGroup = new(runs.GroupSeats(q.full.Seated))
		}
	}
	if failed := q.failed.Failed; failed != nil {
		limit.FailsAt = q.failed.Players
		limit.GaveWay = failed.GaveWay
		limit.Reason = failed.Reason
	} else if limit.Seats > 0 {
		limit.FailsAt = q.Most + 1
		limit.GaveWay = judge.GaveSeats
	}
	var held judge.Step
	for _, step := range q.passed {
		if step.Held() {
			held = step
			limit.Unjudged = ""
		} else if step.Players > held.Players {
			limit.Unjudged = step.Unjudged
		}
	}
	limit.Holds = held.Players
	if used := held.Result.Runtime; used != nil && held.Objects == 0 {
		limit.ThreadPercent = used.ThreadPercent
	}
	for _, step := range []judge.Step{held, q.full} {
		if step.Objects > 0 {
			limit.Spread = &runs.SpreadOver{Players: step.Players, Objects: step.Objects}
		}
	}
	return limit
}
