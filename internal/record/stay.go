package record

import (
	"cmp"
	"fmt"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

const awakeAlone = "awake-alone"

// stay is an object at the end of a time with nobody connected, and what it used in that time.
type stay struct {
	meter.Object
	alone   estimator.Usage
	watched time.Duration
	ended   time.Time
}

// looping is for a loop of alarms, which is awake for little of the time and runs on all the same.
func (s stay) looping() bool {
	return s.alone.Alarms >= 2 && !s.AlarmAt.IsZero() && s.AlarmAt.Sub(s.ended) < s.watched
}

func (s stay) tooLong(allowed time.Duration) bool {
	return s.alone.AwakeSeconds > allowed.Seconds() || s.looping()
}

func (s stay) mayGoOn() bool {
	return s.Awake || !s.AlarmAt.IsZero() && s.AlarmAt.Sub(s.ended) < cleanUpAfter
}

// seconds is how long the object takes to use as much again. A watch seldom holds a whole number of a loop's periods.
func (s stay) seconds() float64 {
	if asleep := s.AlarmAt.Sub(s.LastAwake); s.looping() && !s.Awake && asleep > 0 {
		return s.alone.Alarms*asleep.Seconds() + s.alone.AwakeSeconds
	}
	return s.watched.Seconds()
}

var curesForAwake = map[string]string{
	meter.BecauseTimer:           "A timer is still pending: clear the tick loop and other timers when the last open socket goes, and count only sockets that are OPEN.",
	meter.BecauseAcceptedSocket:  "A socket taken with accept() is still open: close it when its player goes, or use ctx.acceptWebSocket().",
	meter.BecauseOutboundRequest: "An outbound request or socket is still open: end it when the last player leaves.",
	meter.BecauseHandler:         "A handler has not returned: look for a promise that never settles.",
	"":                           "It did sleep in the end: stop its timers sooner, or allow for this time.",
}

// reportAlone raises awake-alone. room is empty for an object that belongs to none.
func (t *Trial) reportAlone(s stay, room, how string, allowed time.Duration) {
	finding := runs.Finding{Code: awakeAlone, Severity: runs.SeverityFail, Room: cmp.Or(room, t.Secrets.Text(s.Name)), CostUSD: t.Prices.ListCost(s.alone)}
	money := format.USD(finding.CostUSD)
	if s.Awake || s.looping() {
		finding.MonthlyUSD = finding.CostUSD / s.seconds() * estimator.MonthSeconds
		money += "; " + format.USD(finding.MonthlyUSD) + " a month if it goes on"
	}
	finding.Message = fmt.Sprintf("%s was awake for %s after %s, where %s is allowed (%s). %s",
		t.Describe(s.Object), format.Seconds(s.alone.AwakeSeconds), how, format.Seconds(allowed.Seconds()), money, curesForAwake[s.AwakeBecause])
	if s.looping() && (!s.Awake || s.alone.AwakeSeconds <= allowed.Seconds()) {
		finding.Message = fmt.Sprintf("%s was woken by %s in the %s after %s, and has set another (%s). Stop setting the alarm when the last player leaves.",
			t.Describe(s.Object), format.Plural(s.alone.Alarms, "alarm"), format.Seconds(s.watched.Seconds()), how, money)
	} else if !s.AlarmAt.IsZero() {
		finding.Message += " Its alarm is still set too."
	}
	t.Find(finding)
}
