package judge

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

// Leak is an object that had not come to rest when the clock had gone on for a year with nobody connected.
type Leak struct {
	Class, ID, Name string
	// Room is empty where it is not known. Shared is set for an object that all rooms use.
	Room   string
	Shared bool
	// AwakeBecause is what still held it awake, if anything did.
	AwakeBecause string
	// HeldBy is the call that did so and its line, such as "setInterval at src/room.ts:29", where that is known.
	HeldBy string
	// EvictedAfter is when Cloudflare would have ended that, and 0 if it never would.
	EvictedAfter time.Duration
	// AlarmEvery is the time between its alarms, if they went on.
	AlarmEvery time.Duration
	// Played is how much of the year was played before the clock leapt. Used and Wakes are of that time.
	Played time.Duration
	Used   estimator.Usage
	Wakes  float64
	// SQLReadsClock is set if the game's SQL goes by SQLite's own clock, for which no year has passed.
	SQLReadsClock bool
	// ForGhost is set if it leaks only where a close of the room's has not been answered.
	ForGhost bool
}

// IsSure reports whether enough was played. A countdown of ticks or of alarms does not see the clock leap.
func (l Leak) IsSure() bool {
	const enoughAlarms = 100
	switch {
	case l.SQLReadsClock && (l.AwakeBecause == meter.BecauseTimer || l.AlarmEvery > 0):
		return false
	case l.AwakeBecause == meter.BecauseTimer && l.IsEndless():
		// A game may play its match out with nobody there.
		return l.Played >= 30*time.Minute
	case l.AwakeBecause == meter.BecauseTimer:
		return l.Played >= 10*time.Minute
	case l.AlarmEvery > 0:
		return l.Played >= 30*time.Minute || l.Used.Alarms >= enoughAlarms
	}
	return true
}

// IsVisited reports whether calls from elsewhere wake it at least as often as its alarm does.
// Its alarm may then be no more than a constructor's, set again at each visit.
func (l Leak) IsVisited() bool {
	return l.AwakeBecause == "" && l.calls() > 0 && l.calls() >= l.Used.Alarms
}

func (l Leak) calls() float64 { return l.Used.Requests - l.Used.Alarms }

// IsEndless reports whether Cloudflare would let it go on.
func (l Leak) IsEndless() bool { return l.AlarmEvery > 0 || l.EvictedAfter == 0 }

// JoinLeaks returns the window's leaks, and those of other classes that a whole match showed.
// Only the match can tell for sure which objects are shared, and only it knows lines.
func JoinLeaks(window, whole []Leak) []Leak {
	joined := slices.Clone(window)
	for i, leak := range joined {
		ofClass := func(other Leak) bool { return other.Class == leak.Class }
		at := slices.IndexFunc(whole, ofClass)
		if at < 0 {
			continue
		}
		if leak.Room == "" {
			joined[i].Shared = whole[at].Shared
		}
		if leak.AwakeBecause == whole[at].AwakeBecause {
			joined[i].HeldBy = whole[at].HeldBy
		}
	}
	for _, leak := range whole {
		isKnown := func(other Leak) bool { return other.Class == leak.Class && other.IsSure() && !other.ForGhost }
		if !slices.ContainsFunc(window, isKnown) {
			joined = append(joined, leak)
		}
	}
	return joined
}

// Leaked raises a leak with what it costs. played is nil where the number of matches is not known.
func Leaked(leak Leak, played *estimator.Played, prices estimator.Prices) (j Judgement) {
	name := describe(meter.Object{Class: leak.Class, ID: leak.ID, Name: leak.Name})
	if leak.ForGhost {
		j.ghostLeak(leak, name, prices)
		return j
	}
	if leak.Shared && leak.IsVisited() {
		// There is one of it, and whatever calls it has a finding of its own.
		return j
	}
	var what, cure string
	switch {
	case leak.AwakeBecause != "" && leak.EvictedAfter == 0:
		what = "was still awake a year after the last player left, on a fast clock"
		cure = curesForAwake[leak.AwakeBecause] + format.Either(leak.AlarmEvery > 0, " Its alarm goes on too.", "")
	case leak.IsVisited():
		what = fmt.Sprintf("was called %s times an hour after the last player left, and still had an alarm set a year on",
			format.Count(int64(leak.calls()/leak.Played.Hours()+0.5)))
		cure = "Have the alarm or cron that calls it skip finished rooms, and set no alarm in an empty one."
	case leak.AlarmEvery > 0:
		what = fmt.Sprintf("was still woken by its alarm every %s a year after the last player left, on a fast clock",
			format.Seconds(leak.AlarmEvery.Round(100*time.Millisecond).Seconds()))
		cure = "Stop setting the alarm when the last player leaves."
	default:
		what = fmt.Sprintf("never goes to sleep after the last player has left, and only Cloudflare's eviction would "+
			"end it, after up to %s", format.Seconds(leak.EvictedAfter.Round(time.Second).Seconds()))
		cure = curesForAwake[leak.AwakeBecause]
	}

	if leak.HeldBy != "" {
		what = "is held by the " + leak.HeldBy + ". It " + what
	}

	var money string
	var once, monthly float64
	if leak.IsEndless() {
		monthly = leak.costPerSecond(prices) * estimator.MonthSeconds
		money = pileUp(leak, monthly, played)
	} else {
		once = leak.costPerSecond(prices) * leak.EvictedAfter.Seconds()
		money = format.Thousand(once, format.Either(leak.Shared, "such times", "such rooms"))
	}
	found := j.raise(finding.AwakeAlone, "%s %s. At list price that is %s. %s", name, what, money, cure)
	found.Room = cmp.Or(leak.Room, leak.Name)
	found.Cause = leak.Class + ": " + cmp.Or(leak.AwakeBecause, "alarm")
	found.CostUSD = once
	found.MonthlyUSD = monthly
	if leak.Shared {
		found.Severity = runs.SeverityWarning
		found.Message = fmt.Sprintf("%s, which all rooms share, %s. At list price its own part of that is %s.",
			name, what, money)
	}
	return j
}

// costPerSecond is for as long as the leak lasts.
func (l Leak) costPerSecond(prices estimator.Prices) float64 {
	played := l.Played.Seconds()
	used := l.Used
	used.AwakeSeconds = min(played, used.AwakeSeconds+l.Wakes*estimator.DefaultWakeSeconds)
	if l.AlarmEvery > 0 && l.EvictedAfter > 0 {
		// Each alarm starts it again, and each time it is evicted.
		used.AwakeSeconds = played * min(1, meter.EvictAfter.Seconds()/l.AlarmEvery.Seconds())
	}
	return prices.ListCost(used) / played
}

// pileUp says what an endless leak costs, and what one of each match comes to.
func pileUp(leak Leak, monthly float64, played *estimator.Played) string {
	if leak.Shared {
		return format.USD(monthly) + " a month"
	}
	money := format.USD(monthly) + " a month for each such room"
	const fewCents = 0.1
	if monthly < fewCents {
		money = format.USD(1000*monthly) + " a month for a thousand such rooms"
	}
	if played == nil {
		return money + ", and every match may add one"
	}
	rooms := played.MatchesPerDay * estimator.DaysInMonth / 2
	return fmt.Sprintf("%s. If every match leaves one, the first month has %s of them on average (%s before allowances)",
		money, format.Count(int64(rooms+0.5)), format.USD(rooms*monthly))
}
