package pricing

import (
	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target/meter"
)

// runsByClock reports whether a counter is what a shared object does by itself, or the time for which something
// holds it awake. Neither is any more for a second match at the same time.
func (b *builder) runsByClock(c *counter) bool {
	if b.shared[c.Root] {
		return true
	}
	if !b.shared[c.Object] || c.quantity != awake || c.Root != "" {
		return false
	}
	return c.inPlay() > b.playSeconds()/2 || len(b.tailOf(c)) > 0 && b.lastRate(c) > 0
}

func (b *builder) addByClock(key estimator.UseKey, c *counter) {
	after, endless := b.afterOf(c)
	var idle, idleSeconds float64
	if after = after.shortened(); len(after) > 0 && last(after)[0] > 0 {
		idleSeconds = last(after)[0]
		idle = last(after)[1] / idleSeconds
	}
	busy := c.inPlay() / b.playSeconds()
	// An alarm that seldom comes falls within the play by chance, or does not.
	if rung := b.alarmsOf(c.Root); endless && rung.afterPlay() > 0 && rung.inPlay() < 3 {
		busy = idle
	}

	key.Driver = estimator.ByClock
	key.Endless = endless
	u := b.use(key)
	u.counters = append(u.counters, c)
	u.Busy += busy
	u.Idle += idle
	u.IdleSeconds = max(u.IdleSeconds, idleSeconds)
}

// addCron takes the rate over all the time that was played.
func (b *builder) addCron(key estimator.UseKey, c *counter) {
	key.Driver = estimator.ByCron
	key.Endless = true
	u := b.use(key)
	u.Idle += c.sinceWarmUp() / (last(b.After).Seconds - b.Play[0].Seconds)
	u.Busy = u.Idle
}

func (b *builder) alarmsOf(id string) *counter {
	return b.sum(b.counters, func(c *counter) bool { return c.Object == id && c.quantity == alarms })
}

// sum adds up those of the counters for which wanted holds.
func (b *builder) sum(counters []*counter, wanted func(*counter) bool) *counter {
	total := &counter{play: make([]float64, len(b.Play)), after: make([]float64, len(b.After))}
	add := func(to, from []float64) {
		for i, value := range from {
			to[i] += value
		}
	}
	for _, c := range counters {
		if wanted(c) {
			add(total.idle[:], c.idle[:])
			add(total.play, c.play)
			add(total.after, c.after)
		}
	}
	return total
}

// growthWithRooms is the share by which a use rose for each room that the matches made. It sets the work for each
// alarm or request against that of the warm-up, when there had been one room.
func (b *builder) growthWithRooms(u *use) float64 {
	readsShared := u.Shared != "" && (u.Quantity == "rowsRead" || u.Quantity == "kvReadUnits")
	switch {
	case u.Quantity == awake || len(u.counters) == 0:
	case u.Driver == estimator.ByClock && u.Endless:
		return b.growthOfIdleWork(u)
	case u.Quantity == "d1RowsRead" || readsShared:
		before, after := b.readsForEachCall(u)
		return b.growth(before, after, roughMargin)
	}
	return 0
}

// How many times larger work must have become to have grown. Only that for each alarm is counted exactly.
const (
	exactMargin = 1.1
	roughMargin = 1.5
)

func (b *builder) growth(before, after, margin float64) float64 {
	if after <= margin*before {
		return 0
	}
	return (1 - before/after) / float64(b.Matches)
}

// growthOfIdleWork compares what a shared object did by itself after the warm-up, and after the matches.
func (b *builder) growthOfIdleWork(u *use) float64 {
	work := b.sum(u.counters, func(*counter) bool { return true })
	before := work.idle[1] - work.idle[0]
	after := b.lastRate(work)
	rung := b.alarmsOf(u.counters[0].Root)
	idleAlarms := rung.idle[1] - rung.idle[0]
	idleSeconds := b.Idle[1].Seconds - b.Idle[0].Seconds
	// A few alarms may all have been of one kind, where there are several.
	const enoughAlarms = 10
	switch rate := b.lastRate(rung); {
	case rate > 0 && idleAlarms >= enoughAlarms:
		return b.growth(before/idleAlarms, after/rate, exactMargin)
	case rate > 0 && idleAlarms > 0:
		return b.growth(before/idleAlarms, after/rate, roughMargin)
	case rate == 0 && idleSeconds > 0:
		return b.growth(before/idleSeconds, after, roughMargin)
	}
	return 0
}

// readsForEachCall is what a use's statement read each time in the warm-up, and in the matches. Calls are not
// counted, so the rows that it wrote stand for them, or else the events of its cause.
func (b *builder) readsForEachCall(u *use) (before, after float64) {
	ofStatement := func(quantity string) *counter {
		return b.sum(b.counters, func(c *counter) bool {
			samePlace := c.File == u.File && c.Line == u.Line && c.What == u.What
			return samePlace && c.Cause == u.Cause && c.Class == u.Class && c.quantity == quantity
		})
	}
	reads := ofStatement(u.Quantity)
	calls := ofStatement(writesBeside[u.Quantity])
	// A queue's event is a batch of any size.
	if calls.play[0] == 0 && u.Cause != meter.CauseQueue {
		calls = b.sum(b.counters, func(c *counter) bool { return c.Cause == u.Cause && c.isEvents() })
	}
	if reads.play[0] == 0 || calls.play[0] == 0 || calls.sinceWarmUp() == 0 {
		return 0, 0
	}
	// Under one row for each is a statement that only some events reach.
	return max(1, reads.play[0]/calls.play[0]), reads.sinceWarmUp() / calls.sinceWarmUp()
}

var writesBeside = map[string]string{
	"rowsRead": "rowsWritten", "d1RowsRead": "d1RowsWritten", "kvReadUnits": "kvWriteUnits",
}
