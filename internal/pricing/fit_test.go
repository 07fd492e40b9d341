package pricing_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/pricing"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

var tenMinutes = estimator.Played{MatchesPerDay: 1000, MatchSeconds: 600}

// at counts from the start of the window.
func at(seconds float64) time.Time { return time.Unix(1000, 0).Add(clock.Seconds(seconds)) }

// timerOf is a timer that was set just before the window, and wrote these rows in turn.
func timerOf(every, pendingUntil float64, rows ...float64) meter.Habit {
	const set = -0.25
	count := float64(len(rows))
	habit := meter.Habit{
		Count: len(rows), First: at(set + every), Last: at(set + count*every), SquaredGaps: (count - 1) * every * every,
		FirstSet: at(set), LastSet: at(set), PendingUntil: at(pendingUntil),
	}
	for _, each := range rows {
		habit.Usage.RowsWritten, habit.MostWrites = habit.Usage.RowsWritten+each, max(habit.MostWrites, each)
	}
	return habit
}

// fitTimers fits one room that was awake through a window with these timers.
func fitTimers(seconds float64, timers map[string]meter.Habit) (estimator.Measured, []pricing.Doubt) {
	steady := estimator.Usage{AwakeSeconds: seconds}
	for _, habit := range timers {
		steady = steady.Plus(habit.Usage)
	}
	model, doubts := pricing.Fit(
		runs.Result{Rooms: 1, Usage: &steady, UsageByPhase: &runs.Phases{Steady: steady}, Steady: runs.Steady{Seconds: seconds, RoomSeconds: seconds, PlayerSeconds: seconds}},
		meter.Reading{At: at(0)}, meter.Reading{At: at(seconds), Objects: []meter.Object{{Class: "Room", Born: at(-0.25), Awake: true, Habits: timers}}})
	return *model, doubts
}

func TestTimersArePricedEachByItself(t *testing.T) {
	for name, c := range map[string]struct {
		seconds float64
		timers  map[string]meter.Habit
		rows    float64
		doubt   string
	}{
		"two paces":                {7.5, map[string]meter.Habit{"a": timerOf(1, 7.5, 1, 1, 1, 1, 1, 1, 1), "b": timerOf(4, 7.5, 50)}, 8100, "under three periods of Room's timer 2"},
		"a countdown":              {6, map[string]meter.Habit{"a": timerOf(5, 4.75, 100)}, 100, "counts once"},
		"a countdown, long ago":    {20, map[string]meter.Habit{"a": timerOf(5, 4.75, 100)}, 100, ""},
		"a countdown in steps":     {20, map[string]meter.Habit{"a": timerOf(1, 2.75, 10, 10, 10)}, 30, ""},
		"one that is set again":    {6, map[string]meter.Habit{"a": timerOf(5, 6, 100)}, 12_000, "under three periods"},
		"one that a leave cleared": {6, map[string]meter.Habit{"a": timerOf(5, 5.8, 100)}, 12_000, "under three periods"},
		"a loop with a big save":   {6, map[string]meter.Habit{"a": timerOf(1, 6, 1, 1, 1, 55, 1, 1)}, 6000, "far more at some times"},
	} {
		model, doubts := fitTimers(c.seconds, c.timers)
		if rows := model.Match(tenMinutes).RowsWritten; math.Abs(rows-c.rows) > 0.01 {
			t.Errorf("%s: %v rows, want %v", name, rows, c.rows)
		}
		findings, warnings := judge.Bill(model, doubts, tenMinutes, estimator.ListPrices()).Findings, model.Warnings()
		if c.doubt == "" && len(findings)+len(warnings) > 0 {
			t.Errorf("%s: %+v and %q", name, findings, warnings)
		}
		if c.doubt != "" && (len(findings) != 1 || findings[0].Severity != runs.SeverityWarning || !strings.Contains(findings[0].Message, c.doubt) || len(warnings) != 1) {
			t.Errorf("%s: %+v and %q, want one of each that says %q", name, findings, warnings, c.doubt)
		}
	}
}

func TestADoubtWithinAnAllowanceIsNoFinding(t *testing.T) {
	model, doubts := fitTimers(6, map[string]meter.Habit{"a": timerOf(5, 6, 1)})
	if findings := judge.Bill(model, doubts, tenMinutes, estimator.ListPrices()).Findings; len(findings) > 0 || len(model.Warnings()) != 1 {
		t.Errorf("%+v and %q", findings, model.Warnings())
	}
}

func TestFirstJoinsInTheWindowCountOnceAndReturnsRecur(t *testing.T) {
	const players, seconds = 8, 6
	joins := func(count float64) meter.Joins {
		return meter.Joins{Usage: estimator.Usage{Requests: count, RowsWritten: 2 * count}, Wakes: count}
	}
	for name, c := range map[string]struct {
		before, inWindow, want float64
		doubts                 int
	}{"stages": {0, 8, 8, 1}, "churn": {8, 3, 8 + 300, 0}, "neither": {8, 0, 8, 0}} {
		all := c.before + c.inWindow
		usage, steady := joins(all).Usage, joins(c.inWindow).Usage
		usage.WorkerRequests, steady.WorkerRequests = all, c.inWindow
		result := runs.Result{
			Rooms: 1, Players: players, Usage: &usage, UsageByPhase: &runs.Phases{Steady: steady},
			Steady: runs.Steady{Seconds: seconds, RoomSeconds: seconds, PlayerSeconds: players * seconds},
		}
		result.Joins.OK = int64(all)
		model, doubts := pricing.Fit(result,
			meter.Reading{At: at(0), Objects: []meter.Object{{Wakes: c.before, Joins: joins(c.before)}}},
			meter.Reading{At: at(seconds), Objects: []meter.Object{{Wakes: all, Joins: joins(all)}}})
		match := model.Match(tenMinutes)
		for _, got := range []float64{match.Requests, match.WorkerRequests, match.RowsWritten / 2, model.WakesOnce + 600*model.WakesPerSecond} {
			if math.Abs(got-c.want) > 0.01 || len(doubts) != c.doubts {
				t.Errorf("%s: %v joins, want %v, in %+v", name, got, c.want, model)
			}
		}
	}
}
