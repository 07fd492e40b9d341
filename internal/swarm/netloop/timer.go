package netloop

import (
	"container/heap"
	"math"
)

// Never is an instant that does not come.
const Never = Instant(math.MaxInt64)

// Timer calls a function on its loop. It can be set again without allocating.
type Timer struct {
	heap  *timerHeap
	fire  func(due Instant)
	due   Instant
	index int
}

// NewTimer returns a timer that is not set. fire is told when it was due, so
// that a schedule does not drift when the loop runs late.
func (l *Loop) NewTimer(fire func(due Instant)) *Timer {
	return &Timer{heap: &l.timers, fire: fire, index: -1}
}

// At sets a new timer.
func (l *Loop) At(due Instant, fire func(due Instant)) *Timer {
	timer := l.NewTimer(fire)
	timer.Set(due)
	return timer
}

// Set moves the timer to a new time.
func (t *Timer) Set(due Instant) {
	t.due = due
	if t.Pending() {
		heap.Fix(t.heap, t.index)
	} else {
		heap.Push(t.heap, t)
	}
}

// Pending reports whether the timer is set. A nil timer is not.
func (t *Timer) Pending() bool { return t != nil && t.index >= 0 }

// Stop unsets the timer, if it is set.
func (t *Timer) Stop() {
	if t.Pending() {
		heap.Remove(t.heap, t.index)
	}
}

type timerHeap []*Timer

// timersPerTurn keeps a backlog of timers from shutting out the sockets.
const timersPerTurn = 256

// FireDue fires the timers that are due, and returns when the next one is.
func (l *Loop) FireDue() Instant {
	h := &l.timers
	now := l.Now()
	for fired := 0; len(*h) > 0; fired++ {
		next := (*h)[0]
		if next.due > now || fired == timersPerTurn {
			return next.due
		}
		heap.Pop(h)
		next.fire(next.due)
	}
	return Never
}

// LastDueBy returns when the last timer is due of those that are due by an instant, or 0 if none is.
func (l *Loop) LastDueBy(limit Instant) (last Instant) {
	for _, timer := range l.timers {
		if timer.due <= limit {
			last = max(last, timer.due)
		}
	}
	return last
}

func (h timerHeap) Len() int           { return len(h) }
func (h timerHeap) Less(i, j int) bool { return h[i].due < h[j].due }

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *timerHeap) Push(value any) {
	timer := value.(*Timer)
	timer.index = len(*h)
	*h = append(*h, timer)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	timer := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]
	timer.index = -1
	return timer
}
