package meter

import (
	"math"
	"time"

	"github.com/roomscope/roomscope/estimator"
)

// AlarmHabit is the key of the alarm in Object.Habits. Every other key is a timer's.
const AlarmHabit = "alarm"

// Habit sums up the storage work that one timer did, or an object's alarms and their work.
type Habit struct {
	// Count is the number of occasions, from First to Last.
	Count       int
	First, Last time.Time
	Usage       estimator.Usage
	// MostWrites is the most rows or key-value units that one occasion wrote.
	MostWrites float64
	// SquaredGaps sums the squares of the seconds between occasions.
	SquaredGaps float64

	// These are a timer's. PendingUntil equals Reading.At while it is pending.
	FirstSet, LastSet, PendingUntil time.Time

	lastWrites float64
}

// habitReport is one habit's part of a report, from wrapper/habits.js.
type habitReport struct {
	Key                             string
	FirstSet, LastSet, PendingUntil int64
	Occasions                       []occasion
}

type occasion struct {
	At int64
	// Continues is set when a drain fell in the middle of it.
	Continues bool
	Counts    estimator.Usage
}

func (o *Object) addHabit(r habitReport) {
	if o.Habits == nil {
		o.Habits = map[string]Habit{}
	}
	habit, known := o.Habits[r.Key]
	if !known {
		habit.FirstSet = time.UnixMilli(r.FirstSet)
	}
	habit.LastSet, habit.PendingUntil = time.UnixMilli(r.LastSet), time.UnixMilli(r.PendingUntil)
	for _, next := range r.Occasions {
		habit.add(next)
	}
	o.Habits[r.Key] = habit
}

func (h *Habit) add(next occasion) {
	if !next.Continues {
		at := time.UnixMilli(next.At)
		h.Count++
		if h.Count == 1 {
			h.First = at
		} else {
			h.SquaredGaps += math.Pow(at.Sub(h.Last).Seconds(), 2)
		}
		h.Last, h.lastWrites = at, 0
	}
	h.Usage = h.Usage.Plus(next.Counts)
	h.lastWrites += next.Counts.RowsWritten + next.Counts.KVWriteUnits
	h.MostWrites = max(h.MostWrites, h.lastWrites)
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
