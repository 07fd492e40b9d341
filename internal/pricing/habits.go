package pricing

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target/meter"
)

// habitFit gathers the habits of all objects, as the window from start to end showed them.
type habitFit struct {
	start, end time.Time
	rooms      float64
	// habits has one entry for each object's.
	habits []estimator.Habit
	// periodic is all that the fitted habits used, and inWindow what they and the one-off timers used in the window.
	periodic, inWindow estimator.Usage
	// doubts has, by its text, what more a room may use each second.
	doubts map[string]estimator.Usage
}

func (f *habitFit) add(object, before meter.Object) {
	for key, habit := range object.Habits {
		cause, interval := "alarm", alarmInterval(habit, object.AlarmAt)
		once := habit.Count == 1
		if key != meter.AlarmHabit {
			cause, interval = "timer", timerInterval(habit)
			if f.isSpent(habit) {
				interval, once = 0, true
				f.doubtSpent(object.Class, habit)
			}
		}
		// A habit that is long overdue has stopped. An uneven one follows the play, and is left with it.
		periodic := interval > 0 && f.end.Sub(habit.Last).Seconds() < 1.5*interval
		if periodic || once {
			f.inWindow = f.inWindow.Plus(habit.Usage.Minus(before.Habits[key].Usage))
		}
		if periodic {
			f.periodic = f.periodic.Plus(habit.Usage)
			f.habits = append(f.habits, estimator.Habit{Class: object.Class, Cause: cause, EverySeconds: interval, Each: habit.Usage.Times(1 / float64(habit.Count))})
		}
		if !once {
			f.doubtLumps(object.Class, cause, habit)
		}
	}
	// An alarm that was set before the window, and neither moved nor fired in it, is taken to repeat.
	if every := object.AlarmAt.Sub(object.Born).Seconds(); every > 0 && object.Habits[meter.AlarmHabit].Count == 0 && object.AlarmAt.Equal(before.AlarmAt) {
		f.habits = append(f.habits, estimator.Habit{Class: object.Class, Cause: "alarm", EverySeconds: every, Each: estimator.Usage{Requests: 1, Alarms: 1, RowsWritten: 1}})
	}
}

func alarmInterval(habit meter.Habit, next time.Time) float64 {
	if habit.Count == 1 && !next.IsZero() {
		return next.Sub(habit.Last).Seconds()
	}
	return habit.Interval()
}

func timerInterval(habit meter.Habit) float64 {
	if habit.Count == 1 {
		return habit.First.Sub(habit.FirstSet).Seconds()
	}
	return habit.Interval()
}

// isSpent reports whether a timer ended with its work, and play does not keep setting it.
func (f *habitFit) isSpent(habit meter.Habit) bool {
	// A timer that clears itself may do so just after its work.
	const sameFiring = 100 * time.Millisecond
	ended := habit.PendingUntil.Before(f.end) && habit.PendingUntil.Sub(habit.Last) < sameFiring
	return ended && (habit.Count == 1 || habit.LastSet.Before(f.start))
}

// doubtSpent doubts a timer that the window was too short to see set again, as by the next round.
func (f *habitFit) doubtSpent(class string, habit meter.Habit) {
	const periodsNeeded = 3
	if took := habit.Last.Sub(habit.FirstSet); f.end.Sub(f.start) < periodsNeeded*took {
		f.doubt(habit.Usage.Times(1/took.Seconds()), fmt.Sprintf(
			"A timer of %s used storage and was not set again, so it counts once in a match. Run for three times as long to see whether it comes back.", class))
	}
}

// doubtLumps doubts a mean that one more of the largest occasion would move, as when a loop saves everything every so many ticks.
func (f *habitFit) doubtLumps(class, cause string, habit meter.Habit) {
	writes := habit.Usage.RowsWritten + habit.Usage.KVWriteUnits
	mean := writes / float64(habit.Count)
	if lump := habit.MostWrites - mean; lump > mean/2 && lump > writes/10 {
		f.doubt(habit.Usage.Times(lump/writes/f.end.Sub(f.start).Seconds()), fmt.Sprintf(
			"%s's %s writes far more at some times than at others, and the run holds too few of those for a sure mean. Run for longer.", class, cause))
	}
}

func (f *habitFit) doubt(perSecond estimator.Usage, text string) {
	f.doubts[text] = f.doubts[text].Plus(perSecond.Times(1 / f.rooms))
}

// perRoom joins the habits of one class and cause that keep about the same pace.
func (f *habitFit) perRoom() (habits []estimator.Habit) {
	const samePace = 1.25
	alike := func(a, b estimator.Habit) int {
		return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.Cause, b.Cause))
	}
	rest := slices.SortedFunc(slices.Values(f.habits), func(a, b estimator.Habit) int {
		return cmp.Or(alike(a, b), cmp.Compare(a.EverySeconds, b.EverySeconds))
	})
	paces := map[[2]string]int{}
	for len(rest) > 0 {
		joined := rest[0]
		var objects, intervals float64
		var perSecond estimator.Usage
		for ; len(rest) > 0 && alike(rest[0], joined) == 0 && rest[0].EverySeconds <= samePace*joined.EverySeconds; rest = rest[1:] {
			objects++
			intervals += rest[0].EverySeconds
			perSecond = perSecond.Plus(rest[0].Each.Times(1 / rest[0].EverySeconds))
		}
		joined.EverySeconds = intervals / objects
		joined.Each = perSecond.Times(joined.EverySeconds / f.rooms)
		key := [2]string{joined.Class, joined.Cause}
		paces[key]++
		if paces[key] > 1 {
			joined.Cause = fmt.Sprint(joined.Cause, " ", paces[key])
		}
		habits = append(habits, joined)
	}
	return habits
}
