package fastclock

import (
	"cmp"
	"time"

	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// An object's life on Cloudflare, by its docs.
const (
	hibernateAfter = 10 * time.Second
	evictAfter     = meter.EvictAfter
	// timerKeepsFor is how long a timer puts that off, from the compatibility date 2026-10-01.
	timerKeepsFor = 15 * time.Minute
	mostRetries   = 6
	firstRetry    = 2 * time.Second
)

// objectState is Incarnation.state in the meter, with times in Unix milliseconds.
type objectState struct {
	workerd.ObjectRef
	AwakeBecause                          string
	LastAwake, LastEvent, KeepingTimerSet int64
	// AlarmAt is nil if this life of the object knows nothing of its alarm.
	AlarmAt               *float64
	AlarmThrew, AlarmRuns bool
	HasSocket             bool
}

// object is a Durable Object as the clock knows it.
type object struct {
	workerd.ObjectRef
	awakeBecause string
	hasSocket    bool
	isPolled     bool
	// lastEvent and keepingTimerSet are as last reported. keepsItself is set once one such timer has set another.
	lastEvent, keepingTimerSet int64
	keepsItself                bool
	// hibernatesAt is set while it is asleep and in memory, and evictedAt while it is awake.
	hibernatesAt, evictedAt time.Time

	alarmAt   time.Time
	alarmRuns bool
	retries   int
	// failedAlarm is the time that the meter goes on giving for an alarm that threw.
	failedAlarm float64
	// alarms counts those that have been begun, retries aside, and lastAlarm is when the last was.
	alarms    int
	lastAlarm time.Time
}

func (o *object) hasPlayers() bool { return o.hasSocket || o.isPolled }

func (o *object) update(state objectState, now time.Time) {
	o.Name = cmp.Or(o.Name, state.Name)
	o.awakeBecause = state.AwakeBecause
	o.hasSocket = state.HasSocket
	o.alarmRuns = state.AlarmRuns
	renewed := state.LastEvent == o.lastEvent && state.KeepingTimerSet > o.keepingTimerSet
	o.keepsItself = state.KeepingTimerSet > 0 && (o.keepsItself || renewed)
	o.lastEvent = state.LastEvent
	o.keepingTimerSet = state.KeepingTimerSet
	o.hibernatesAt = time.Time{}
	o.evictedAt = time.Time{}
	if o.awakeBecause == "" {
		o.hibernatesAt = time.UnixMilli(state.LastAwake).Add(hibernateAfter)
	} else {
		kept := max(state.LastEvent, state.KeepingTimerSet+timerKeepsFor.Milliseconds())
		o.evictedAt = time.UnixMilli(kept).Add(evictAfter)
	}
	switch {
	case state.AlarmAt == nil:
	case state.AlarmThrew:
		o.failedAlarm = *state.AlarmAt
		o.retry(now)
	case *state.AlarmAt == 0:
		o.alarmAt = time.Time{}
	case *state.AlarmAt != o.failedAlarm:
		o.alarmAt = fromMillis(int64(*state.AlarmAt))
		o.retries = 0
	}
}

// lose forgets all that a restart ends. An alarm that is being tried again is known only here, and is kept.
func (o *object) lose(now time.Time) {
	if o.alarmRuns {
		o.retry(now)
	} else if o.retries == 0 {
		o.alarmAt = time.Time{}
	}
	*o = object{ObjectRef: o.ObjectRef, alarmAt: o.alarmAt, retries: o.retries, alarms: o.alarms, lastAlarm: o.lastAlarm}
}

// mayBeEvicted reports whether it is held, with neither a chain of timers nor one of alarms to keep it for good.
func (o *object) mayBeEvicted() bool {
	alarmsGoOn := o.alarms > 0 && isDue(o.alarmAt, o.evictedAt)
	return !o.evictedAt.IsZero() && !o.keepsItself && !alarmsGoOn
}

// retry sets the time at which an alarm that threw is tried again, if it is.
func (o *object) retry(now time.Time) {
	o.alarmAt = time.Time{}
	if o.retries < mostRetries {
		o.alarmAt = now.Add(firstRetry << o.retries)
		o.retries++
	}
}

// isDue reports whether a time that is set has come.
func isDue(at, now time.Time) bool { return !at.IsZero() && !at.After(now) }

// isEvicted reports whether Cloudflare would have evicted it by now, for want of any event.
func (o *object) isEvicted(now time.Time) bool {
	// A watchdog alarm that its timers keep pushing back would then come, and start it again.
	const watchdog = time.Minute
	return isDue(o.evictedAt, now) && !isDue(o.alarmAt, now.Add(watchdog))
}

// alarmPeriod is the time from its last alarm to its next, or 0 if it has not both.
func (o *object) alarmPeriod() time.Duration {
	if o.alarmAt.IsZero() || o.lastAlarm.IsZero() {
		return 0
	}
	return max(time.Millisecond, o.alarmAt.Sub(o.lastAlarm))
}
