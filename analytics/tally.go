package analytics

import (
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/history"
)

// tally adds up one room's days, with the evidence that findings need.
type tally struct {
	roomKey
	name, preview            string
	usage                    estimator.Usage
	awakeSeconds, cpuSeconds float64
	accepted, messagesOut    float64
	mostConnections          int
	sampled                  bool

	aloneSeconds, aloneUSD, longestAlone float64
	lastAlone                            history.Stretch
	aloneUnknown, longestUnknown         bool
	// loop is nil unless there were days of alarms and nothing else.
	loop *alarmLoop
}

type alarmLoop struct {
	usage   estimator.Usage
	seconds float64
	until   time.Time
	// usdPerSecond is the latest pace, and alarmsPerSecond the fastest.
	usdPerSecond, alarmsPerSecond float64
}

func (l *alarmLoop) add(day *history.RoomDay, covered period, usage estimator.Usage, usd float64) {
	if day.SpansRead && day.LastAlone.End > 0 {
		covered = covered.within(period{time.Unix(day.FirstAlone.Start, 0), time.Unix(day.LastAlone.End, 0)})
		l.usdPerSecond = usd / covered.seconds()
	} else {
		// Without spans the busiest day is the best guess, since the first and the last are seldom full.
		l.usdPerSecond = max(l.usdPerSecond, usd/covered.seconds())
	}
	l.usage = l.usage.Plus(usage)
	l.seconds += covered.seconds()
	l.until = covered.until
	l.alarmsPerSecond = max(l.alarmsPerSecond, day.Alarms/covered.seconds())
}

// add takes a room's days in order.
func (t *tally) add(day *history.RoomDay, covered period, usage estimator.Usage, prices estimator.Prices) {
	t.usage = t.usage.Plus(usage)
	if t.name == "" {
		t.name = day.Name
	}
	t.awakeSeconds += day.AwakeSeconds
	t.cpuSeconds += day.CPUSeconds
	t.accepted += day.AcceptedMessages
	t.messagesOut += day.MessagesOut
	t.mostConnections = max(t.mostConnections, day.MostConnections)
	t.sampled = t.sampled || day.Sampled
	if day.Sampled {
		t.addAlone(day, usage, prices)
	}
	if isAlarmLoop(day, covered) {
		if t.loop == nil {
			t.loop = &alarmLoop{}
		}
		t.loop.add(day, covered, usage, prices.ListCost(usage))
	}
}

func (t *tally) addAlone(day *history.RoomDay, usage estimator.Usage, prices estimator.Prices) {
	t.aloneUnknown = t.aloneUnknown || !day.SpansRead && hadPlayers(day)
	t.longestUnknown = t.longestUnknown || !day.SpansRead && day.AwakeSeconds > 0
	if day.AloneSeconds == 0 {
		return
	}
	if hadPlayers(day) {
		usage = estimator.Usage{AwakeSeconds: day.AloneSeconds, RowsWritten: day.AloneRowsWritten}
	}
	t.aloneSeconds += day.AloneSeconds
	t.aloneUSD += prices.ListCost(usage)
	joined := extend(t.lastAlone, day.FirstAlone)
	t.longestAlone = max(t.longestAlone, day.LongestAloneSeconds, joined.AwakeSeconds)
	t.lastAlone = day.LastAlone
	if day.FirstAlone == day.LastAlone {
		t.lastAlone = joined
	}
}

func (t *tally) room(class class, prices estimator.Prices) Room {
	room := Room{
		Class: class.name, Worker: class.worker, Name: t.name, ObjectID: t.objectID, NamespaceID: t.namespaceID,
		AwakeSeconds: t.awakeSeconds, CostUSD: prices.ListCost(t.usage), RowsWritten: t.usage.RowsWritten,
		Preview: t.preview, Usage: t.usage, Flags: []string{}, RequestsOnly: !t.sampled,
	}
	if t.sampled {
		room.MostConnections = new(t.mostConnections)
	}
	if t.sampled && !t.aloneUnknown {
		room.AwakeAloneSeconds = new(t.aloneSeconds)
	}
	if t.sampled && !t.longestUnknown {
		room.LongestAloneSeconds = new(t.longestAlone)
	}
	return room
}
