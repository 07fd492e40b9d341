package runner

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/meter"
	"github.com/roomscope/roomscope/runs"
)

// fitMatch takes a result's usage apart into what one room costs once, each second, and by habit.
func fitMatch(result runs.Result, first, last meter.Reading) *estimator.Measured {
	rooms, seconds := float64(result.Rooms), result.Steady.RoomSeconds
	if seconds == 0 || result.Steady.PlayerSeconds == 0 {
		return nil
	}
	before := map[string]meter.Object{}
	for _, object := range first.Objects {
		before[object.ID] = object
	}
	fit := habitFit{end: last.At, habits: map[[2]string]*habitSum{}}
	var wakesBefore, wakes float64
	for _, object := range last.Objects {
		wakesBefore, wakes = wakesBefore+before[object.ID].Wakes, wakes+object.Wakes
		fit.add(object, before[object.ID])
	}
	continuous := result.UsageByPhase.Steady.Minus(fit.inWindow)
	return &estimator.Measured{
		Once: result.Usage.Minus(continuous).Minus(fit.periodic).Times(1 / rooms), PerSecond: continuous.Times(1 / seconds),
		Habits: fit.perRoom(rooms), WakesOnce: wakesBefore / rooms, WakesPerSecond: (wakes - wakesBefore) / seconds,
		Objects: float64(len(last.Objects)) / rooms, Players: result.Steady.PlayerSeconds / seconds, Seconds: result.Steady.Seconds,
	}
}

// habitFit gathers the habits of all objects, by class and cause.
type habitFit struct {
	end    time.Time
	habits map[[2]string]*habitSum
	// periodic is all that the fitted habits used, and inWindow what they and the one-off timers used in the window.
	periodic, inWindow estimator.Usage
}

type habitSum struct {
	objects, intervals float64
	perSecond          estimator.Usage
}

func (f *habitFit) add(object, before meter.Object) {
	for i, habit := range object.Habits {
		interval, each := habit.Interval(), habit.Usage.Times(1/float64(max(1, habit.Count)))
		isAlarm, pending := meter.HabitCauses[i] == "alarm", !object.AlarmAt.IsZero()
		switch {
		case habit.Count == 0 && isAlarm && pending && object.AlarmAt.Equal(before.AlarmAt):
			// An alarm that was set before the window, and neither moved nor fired in it, is taken to repeat.
			interval, each = object.AlarmAt.Sub(object.Born).Seconds(), estimator.Usage{Requests: 1, Alarms: 1, RowsWritten: 1}
		case habit.Count == 1 && isAlarm && pending:
			interval = object.AlarmAt.Sub(habit.Last).Seconds()
		case habit.Count == 1 && !isAlarm && object.Awake:
			interval = habit.First.Sub(object.Born).Seconds()
		}
		// A habit that is long overdue has stopped. An uneven one follows the play, and is left with it.
		periodic := interval > 0 && (habit.Count == 0 || f.end.Sub(habit.Last).Seconds() < 1.5*interval)
		if periodic || habit.Count == 1 {
			f.inWindow = f.inWindow.Plus(habit.Usage.Minus(before.Habits[i].Usage))
		}
		if !periodic {
			continue
		}
		key := [2]string{object.Class, meter.HabitCauses[i]}
		sum := cmp.Or(f.habits[key], &habitSum{})
		f.habits[key] = &habitSum{sum.objects + 1, sum.intervals + interval, sum.perSecond.Plus(each.Times(1 / interval))}
		f.periodic = f.periodic.Plus(habit.Usage)
	}
}

func (f *habitFit) perRoom(rooms float64) (habits []estimator.Habit) {
	for _, key := range slices.SortedFunc(maps.Keys(f.habits), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		sum := f.habits[key]
		every := sum.intervals / sum.objects
		habits = append(habits, estimator.Habit{Class: key[0], Cause: key[1], EverySeconds: every, Each: sum.perSecond.Times(every / rooms)})
	}
	return habits
}
