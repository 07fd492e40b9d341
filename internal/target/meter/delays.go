package meter

import (
	"time"
)

// delayStep bounds how many delays are kept: no two of them have the same number of steps.
const delayStep = 10 * time.Millisecond

// delays keeps how long drains took. A drain does almost no work, so its time is that of waiting for the one thread
// that all rooms share, or for this machine, and any event of a room would have waited as long.
type delays struct {
	// slowest holds each drain that was slower than all since, oldest first.
	slowest []delay
	// pending is when the drain that is under way began, and zero if there is none.
	pending time.Time
}

type delay struct {
	took  time.Duration
	ended time.Time
}

func (d *delays) end(now time.Time) {
	took := now.Sub(d.pending).Truncate(delayStep)
	d.pending = time.Time{}
	for len(d.slowest) > 0 && d.slowest[len(d.slowest)-1].took <= took {
		d.slowest = d.slowest[:len(d.slowest)-1]
	}
	d.slowest = append(d.slowest, delay{took, now})
}

func (d *delays) longestSince(since, now time.Time) (longest time.Duration) {
	if !d.pending.IsZero() {
		longest = now.Sub(d.pending)
	}
	for _, drain := range d.slowest {
		if !drain.ended.Before(since) {
			return max(longest, drain.took)
		}
	}
	return longest
}

// Delay is the longest that the runtime has taken to answer the meter since a time. It is zero with no local runtime.
func (m *Meter) Delay(since time.Time) time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.delays.longestSince(since, time.Now())
}

// Answers counts the drains that have succeeded, which is at least one a second while the runtime keeps up.
func (m *Meter) Answers() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.answers
}
