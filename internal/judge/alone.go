package judge

import (
	"cmp"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/target/meter"
)

// An alarm that is further off than cleanUpAfter is taken for a clean-up.
const cleanUpAfter = 30 * time.Minute

// Stay is an object at the end of a time with nobody connected.
type Stay struct {
	meter.Object
	// Room is empty for an object that belongs to none, such as a lobby.
	Room string
	// Alone is what it used in that time, which lasted Watched and was over at Ended.
	Alone   estimator.Usage
	Watched time.Duration
	Ended   time.Time
	// Linger is how long it may be awake with nobody connected.
	Linger time.Duration
	// Delay is the longest that the runtime kept an event waiting in that time.
	Delay time.Duration
}

// MayGoOn reports whether the object is awake, or has an alarm that is too near to be a clean-up.
func (s Stay) MayGoOn() bool {
	return s.Awake || !s.AlarmAt.IsZero() && s.AlarmAt.Sub(s.Ended) < cleanUpAfter
}

func (s Stay) overstayed() bool { return s.Alone.AwakeSeconds > (s.Linger + Leeway(s.Delay)).Seconds() }

// AfterLeaving judges the time just after an object's players left. how says how they did.
func AfterLeaving(stay Stay, how string, prices estimator.Prices) (j Judgement) {
	if stay.overstayed() {
		j.awakeAlone(stay, how, prices)
	} else if stay.Alone.AwakeSeconds > stay.Linger.Seconds() {
		// It was late by no more than the runtime was, which tells nothing of the object.
		return j
	}
	j.checked(finding.AwakeAlone)
	return j
}

// MissedAReset reports whether a room was told of some of its connections' resets, and not of all. A busy workerd
// now and then leaves such a socket open with no event, and the room then rightly takes its player to be there.
// A very busy one may tell of none, which looks like a room with no handler unless it has had a close before.
// before has the room's objects just before the resets.
func MissedAReset(before []meter.Object, after []Stay, resets int) bool {
	closes := func(object meter.Object) float64 {
		return object.Events - object.Usage.MessagesIn - object.Usage.Requests
	}
	const busyDelay = 100 * time.Millisecond
	var all, earlier float64
	var busy bool
	for _, stay := range after {
		all += closes(stay.Object)
		busy = busy || stay.Delay >= busyDelay
	}
	for _, object := range before {
		earlier += closes(object)
	}
	told := all - earlier
	return told < float64(resets) && (told > 0 || busy && earlier > 0)
}

// AfterSleeping judges an object that slept when its players left, and that alarms may have woken since.
func AfterSleeping(stay Stay, prices estimator.Prices) (j Judgement) {
	if stay.overstayed() {
		j.awakeAlone(stay, "an alarm woke it with nobody connected", prices)
	}
	return j
}

var curesForAwake = map[string]string{
	meter.BecauseTimer: "A timer is still pending: clear the tick loop and other timers when the last open socket " +
		"goes, and count only sockets that are OPEN.",
	meter.BecauseAcceptedSocket: "A socket taken with accept() is still open: close it when its player goes, " +
		"or use ctx.acceptWebSocket().",
	meter.BecauseStub: "An RPC stub, such as a callback that another object keeps, is still live: dispose of it " +
		"when the last player leaves.",
	meter.BecauseOutboundRequest: "An outbound request or socket is still open: end it when the last player leaves.",
	meter.BecauseHandler:         "A handler has not returned: look for a promise that never settles.",
	"":                           "It did sleep in the end: stop its timers sooner, or allow for this time.",
}

func (j *Judgement) awakeAlone(s Stay, how string, prices estimator.Prices) {
	cost := prices.ListCost(s.Alone)
	money := format.Thousand(cost, "such rooms")
	var monthly float64
	if s.Awake {
		monthly = cost / s.Watched.Seconds() * estimator.MonthSeconds
		money = format.USD(monthly) + " a month if it goes on"
	}
	found := j.raise(finding.AwakeAlone, "%s was awake for %s after %s, where %s is allowed (%s). %s%s",
		describe(s.Object), format.Seconds(s.Alone.AwakeSeconds), how, format.Seconds(s.Linger.Seconds()), money,
		curesForAwake[s.AwakeBecause], format.Either(s.AlarmAt.IsZero(), "", " Its alarm is still set too."))
	found.Room = cmp.Or(s.Room, s.Name)
	found.Cause = s.Class + ": " + cmp.Or(s.AwakeBecause, "late")
	found.CostUSD = cost
	found.MonthlyUSD = monthly
}

// describe names an object by its class, and its name or the start of its id.
func describe(object meter.Object) string {
	return object.Class + " " + cmp.Or(object.Name, object.ID[:min(len(object.ID), 12)])
}
