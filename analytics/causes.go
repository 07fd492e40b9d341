package analytics

import (
	"fmt"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/history"
)

// The thresholds, which docs/analytics.md explains.
const (
	leastAloneSeconds, longAloneSeconds = 60, 600
	loopAlarmsPerDay, leastLoopAlarms   = 120, 20
	leastRowsRead, rowsReadPerEvent     = 1e6, 1000
	leastIdleSeconds, idleCPUShare      = 300, 0.02
	tickingFramesPerSecond              = 4
	framesPerEvent                      = 2
	leastKeepaliveSeconds               = 3600
	spinningCPUShare, leastSpinSeconds  = 0.8, 5
)

// symptom is one cause seen in one room.
type symptom struct {
	room    *tally
	costUSD float64
	// ongoingUSD is a month's cost, when the room is still at it as the period ends.
	ongoingUSD float64
	// seconds is how long a leak has lasted.
	seconds float64
}

// cause is one of the reasons for a surprising bill.
type cause struct {
	code string
	// unconnected causes are normal in a room that is expected to have no connections.
	unconnected bool
	detect      func(*tally, Query) (symptom, bool)
	// evidence follows a room's name, and together follows a number of rooms.
	evidence       func(*tally) string
	together, cure string
}

var causes = []cause{
	{
		code: finding.AwakeAlone.Code, unconnected: true, detect: detectAwakeAlone,
		evidence: func(t *tally) string {
			return fmt.Sprintf("was awake for %s with nobody connected", format.Seconds(t.aloneSeconds))
		},
		together: "awake with nobody connected",
		cure: "A tick loop, a timer or an alarm outlives the players: stop each when the last player leaves. " +
			"If it never has connections by design, mark it as expected.",
	},
	{
		code: finding.AlarmLoop.Code, unconnected: true, detect: detectAlarmLoop,
		evidence: func(t *tally) string {
			return fmt.Sprintf("ran %s, up to one every %s, and wrote %s with no connection and no message",
				format.Plural(t.loop.usage.Alarms, "alarm"), format.Seconds(1/t.loop.alarmsPerSecond), format.Plural(t.loop.usage.RowsWritten, "row"))
		},
		together: "running alarms with no connection and no message",
		cure: "The alarm sets itself again: set it only while there is work, and delete previews that nobody uses. " +
			"If it is a scheduler, mark it as expected.",
	},
	{
		code: finding.RowsRead.Code, detect: detectRowsRead,
		evidence: func(t *tally) string {
			return fmt.Sprintf("read %s rows, %s for each request or message", format.Count(t.usage.RowsRead), format.Count(t.usage.RowsRead/t.events()))
		},
		together: "reading over 1,000 rows for each request or message",
		cure:     "A query scans a whole table, often to clean it up: find it with EXPLAIN QUERY PLAN and give it an index.",
	},
	{
		code: finding.NotHibernating.Code, detect: detectNotHibernating,
		evidence: func(t *tally) string {
			return fmt.Sprintf("was awake for %s on %s of CPU, with sockets that cannot hibernate",
				format.Seconds(t.connectedSeconds()), format.Seconds(t.cpuSeconds))
		},
		together: "idle on sockets that cannot hibernate",
		cure:     "Use ctx.acceptWebSocket() in place of accept(), and answer keepalives with setWebSocketAutoResponse(), so that a room sleeps between messages.",
	},
	{
		code: finding.Keepalives.Code, detect: detectKeepalives,
		evidence: func(t *tally) string {
			return fmt.Sprintf("was awake for %s on %s of CPU, doing little but take %s",
				format.Seconds(t.connectedSeconds()), format.Seconds(t.cpuSeconds), format.Plural(t.usage.MessagesIn, "message"))
		},
		together: "kept awake by a trickle of messages",
		cure:     "These look like keepalives handled in code: answer them with setWebSocketAutoResponse(), and clear any timer that watches for them.",
	},
	{
		code: finding.Spinning.Code, detect: detectSpinning,
		evidence: func(t *tally) string {
			return fmt.Sprintf("used %s of CPU in %s awake", format.Seconds(t.cpuSeconds), format.Seconds(t.awakeSeconds))
		},
		together: "on the CPU for nearly all of their awake time",
		cure:     "Look for a timer that sets itself again with no delay, often after a socket closes; a CPU profile will name it.",
	},
}

func (t *tally) events() float64 { return max(1, t.usage.Requests+t.usage.MessagesIn) }

func (t *tally) connectedSeconds() float64 { return t.awakeSeconds - t.aloneSeconds }

// idleSeconds is the connected time in which a hibernating room would have slept.
func (t *tally) idleSeconds() float64 {
	return t.connectedSeconds() - t.cpuSeconds - t.events()*estimator.DefaultWakeSeconds
}

// isIdle reports whether a room with players is awake with little to do. A room that ticks is never idle.
func (t *tally) isIdle() bool {
	connected := t.connectedSeconds()
	return t.mostConnections > 0 && t.idleSeconds() >= max(leastIdleSeconds, connected/2) && t.cpuSeconds < idleCPUShare*connected && !t.ticks()
}

// ticks reports whether a room sends frames by the clock. Only its peak of connections is known, so a room
// that is mostly emptier than that also counts if it sends more frames than its messages can explain.
func (t *tally) ticks() bool {
	forOnePlayer := tickingFramesPerSecond * t.connectedSeconds()
	peak := float64(t.mostConnections)
	return t.messagesOut >= max(forOnePlayer, peak*min(forOnePlayer, framesPerEvent*t.events()))
}

func awakeUSD(seconds float64, q Query) float64 {
	return q.Prices.ListCost(estimator.Usage{AwakeSeconds: seconds})
}

func isAlarmLoop(day *history.RoomDay, covered period) bool {
	return day.Sampled && day.MostConnections == 0 && day.HibernatedMessages+day.AcceptedMessages == 0 && day.Alarms >= 0.9*day.Requests &&
		day.Alarms >= max(leastLoopAlarms, loopAlarmsPerDay*covered.seconds()/dayLength.Seconds())
}

func (t *tally) stayedAwakeAlone() bool {
	return t.longestAlone >= leastAloneSeconds || t.longestUnknown && t.aloneSeconds >= leastAloneSeconds
}

// loopsByAlarm reports whether the alarms themselves are the waste. It is false when they only keep a tick loop going.
func (t *tally) loopsByAlarm(q Query) bool {
	if t.loop == nil {
		return false
	}
	awake := t.loop.usage.AwakeSeconds
	return !t.stayedAwakeAlone() || awake < 5*t.loop.usage.Alarms || awakeUSD(awake, q) < q.Prices.ListCost(t.loop.usage)/2
}

func detectAlarmLoop(t *tally, q Query) (symptom, bool) {
	if !t.loopsByAlarm(q) {
		return symptom{}, false
	}
	found := symptom{costUSD: q.Prices.ListCost(t.loop.usage), seconds: t.loop.seconds}
	// The last day may be too young to show the loop.
	if q.Until.Sub(t.loop.until).Seconds() <= lag.Seconds()+leastLoopAlarms/t.loop.alarmsPerSecond {
		found.ongoingUSD = t.loop.usdPerSecond * estimator.MonthSeconds
	}
	return found, true
}

func detectAwakeAlone(t *tally, q Query) (symptom, bool) {
	if !t.stayedAwakeAlone() {
		return symptom{}, false
	}
	found := symptom{costUSD: t.aloneUSD, seconds: t.longestAlone}
	if t.loopsByAlarm(q) {
		// The loop has its own finding, unless it is the lesser part.
		if t.loop.usage.AwakeSeconds > t.aloneSeconds/2 || t.aloneSeconds-t.loop.usage.AwakeSeconds < longAloneSeconds {
			return symptom{}, false
		}
		found.costUSD -= q.Prices.ListCost(t.loop.usage)
	}
	if last := t.lastAlone; last.End >= q.Until.Add(-lag).Unix() && last.AwakeSeconds >= leastAloneSeconds {
		awakeShare := last.AwakeSeconds / float64(min(last.End, q.Until.Unix())-max(last.Start, q.Since.Unix()))
		found.ongoingUSD = t.aloneUSD / t.aloneSeconds * min(1, awakeShare) * estimator.MonthSeconds
	}
	return found, true
}

func detectRowsRead(t *tally, q Query) (symptom, bool) {
	if t.usage.RowsRead < max(leastRowsRead, rowsReadPerEvent*t.events()) {
		return symptom{}, false
	}
	return symptom{costUSD: q.Prices.ListCost(estimator.Usage{RowsRead: t.usage.RowsRead})}, true
}

func detectNotHibernating(t *tally, q Query) (symptom, bool) {
	if t.accepted == 0 || !t.isIdle() {
		return symptom{}, false
	}
	return symptom{costUSD: awakeUSD(t.idleSeconds(), q)}, true
}

func detectKeepalives(t *tally, q Query) (symptom, bool) {
	messages, connected := t.usage.MessagesIn, t.connectedSeconds()
	steady := connected >= leastKeepaliveSeconds && messages >= connected/120
	onlyAnswered := t.messagesOut <= 1.5*messages && t.usage.RowsWritten <= 0.1*messages
	if t.accepted > 0 || !steady || !onlyAnswered || !t.isIdle() {
		return symptom{}, false
	}
	return symptom{costUSD: q.Prices.ListCost(estimator.Usage{AwakeSeconds: connected, MessagesIn: messages})}, true
}

// detectSpinning finds a room that is on the CPU for nearly all its awake time. So is a healthy
// room that sleeps between quick handlers, so the CPU for each event must be high too.
func detectSpinning(t *tally, q Query) (symptom, bool) {
	least := max(leastSpinSeconds, spinningCPUShare*t.awakeSeconds, t.events()*estimator.DefaultWakeSeconds)
	if t.cpuSeconds < least {
		return symptom{}, false
	}
	return symptom{costUSD: awakeUSD(min(t.cpuSeconds, t.awakeSeconds), q)}, true
}

// flagOf is the short text for a room with a finding. The texts for time alone are those of tickflare-rooms.
var flagOf = map[string]string{
	finding.AwakeAlone.Code:     "awake with nobody connected",
	finding.AlarmLoop.Code:      "alarms with nobody connected",
	finding.RowsRead.Code:       "many rows read for each request",
	finding.NotHibernating.Code: "not hibernating",
	finding.Keepalives.Code:     "kept awake by keepalives",
	finding.Spinning.Code:       "CPU close to awake time",
}

const flagLongAlone = "awake 10+ min with nobody connected"
