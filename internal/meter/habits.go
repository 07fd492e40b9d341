package meter

import (
	"math"
	"time"

	"github.com/roomscope/roomscope/estimator"
)

// HabitCauses names an object's Habits, in order.
var HabitCauses = [...]string{"timer", "alarm"}

// Habit sums up the storage work and the alarms that an object did while no player or request had asked it anything.
type Habit struct {
	// Count is the number of occasions, from First to Last.
	Count       int
	First, Last time.Time
	Usage       estimator.Usage

	// SquaredGaps sums the squares of the seconds between occasions.
	SquaredGaps float64
}

// occasion is one entry of wrapper/occasions.js.
type occasion struct {
	At      int64
	IsAlarm bool
	// Continues is set when a drain fell in the middle of it.
	Continues bool
	Counts    estimator.Usage
}

func (o *Object) addOccasion(next occasion) {
	habit := &o.Habits[0]
	if next.IsAlarm {
		habit = &o.Habits[1]
	}
	if habit.Usage = habit.Usage.Plus(next.Counts); next.Continues {
		return
	}
	at := time.UnixMilli(next.At)
	if habit.Count++; habit.Count == 1 {
		habit.First = at
	} else {
		habit.SquaredGaps += math.Pow(at.Sub(habit.Last).Seconds(), 2)
	}
	habit.Last = at
}

// Interval is the mean time between occasions, in seconds. It is 0 unless there were several, at an even pace.
func (h Habit) Interval() float64 {
	// Against the mean. Gaps that follow players' moves vary far more.
	const mostDeviation = 0.2
	if h.Count < 2 {
		return 0
	}
	gaps := float64(h.Count - 1)
	mean := h.Last.Sub(h.First).Seconds() / gaps
	if math.Sqrt(max(0, h.SquaredGaps/gaps-mean*mean)) > mostDeviation*mean {
		return 0
	}
	return mean
}
