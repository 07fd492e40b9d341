package runs

import (
	"slices"

	"github.com/roomscope/roomscope/estimator"
)

// derivePerMatch completes the model of a match from the rooms' rows, and prices the month.
func (r *Result) derivePerMatch(prices estimator.Prices) {
	rooms := r.RoomRows
	if r.Matches != nil {
		rooms = slices.DeleteFunc(slices.Clone(rooms), func(room Room) bool { return !*room.Completed })
		r.PerMatch = r.wholeMatch(rooms)
	}
	if r.Refused {
		r.PerMatch = nil
	}
	if r.PerMatch == nil {
		return
	}
	model := *r.PerMatch
	if model.EndsByItself {
		r.RoomHourUSD = new(prices.ListCost(model.Once) / model.Seconds * 3600)
		r.PlayerHourUSD = new(*r.RoomHourUSD / model.Players)
	}
	r.PerMatch = &model
	var costs []float64
	var total, stored float64
	for _, room := range rooms {
		if room.ListCostUSD != nil {
			costs, total = append(costs, *room.ListCostUSD), total+*room.ListCostUSD
		}
	}
	if mean := total / float64(len(costs)); len(costs) > 1 && total > 0 {
		model.Least, model.Most = slices.Min(costs)/mean, slices.Max(costs)/mean
	}
	for class, left := range r.LeftBehind {
		// A local runtime makes a database even for an object that never writes.
		if used := r.UsageByClass[class]; used.RowsWritten+used.KVWriteUnits > 0 {
			stored += float64(left.StoredBytes)
		}
	}
	if model.StoredBytes = stored / float64(r.Rooms); r.Played == nil {
		return
	}
	if estimate, err := prices.EstimateMeasured(model, *r.Played, estimator.DefaultPeak); err == nil {
		r.MonthlyUSD, r.MatchUSD, r.Estimate = &estimate.UnroundedUSD, &estimate.Match.ListUSD, &estimate
	}
}

// wholeMatch is the mean of the completed matches. Usage that belongs to no room is shared out by time played.
func (r *Result) wholeMatch(completed []Room) *estimator.Measured {
	if r.Usage == nil || len(completed) == 0 {
		return nil
	}
	shared, allSeconds := *r.Usage, 0.0
	for _, room := range r.RoomRows {
		if allSeconds += room.PlayedSeconds; room.Usage != nil {
			shared = shared.Minus(*room.Usage)
		}
	}
	count := float64(len(completed))
	share := r.Matches.Seconds / max(allSeconds, r.Matches.Seconds, 0.001)
	match := estimator.Measured{EndsByItself: true, Seconds: max(r.Matches.Seconds, 0.001), Once: shared.Times(share), WakesOnce: r.Wakes * share}
	for _, room := range completed {
		if match.Players += float64(room.Joined) / count; room.Usage != nil {
			match.Once = match.Once.Plus(room.Usage.Times(1 / count))
		}
	}
	return &match
}

// meanMatch returns a function that averages two models of a match, of which the second has this weight.
func meanMatch(weight float64) func(a, b estimator.Measured) estimator.Measured {
	return func(a, b estimator.Measured) estimator.Measured {
		mean := func(x, y float64) float64 { return x*(1-weight) + y*weight }
		meanUsage := func(x, y estimator.Usage) estimator.Usage { return x.Times(1 - weight).Plus(y.Times(weight)) }
		a.Habits = meanHabits(a.Habits, b.Habits, weight)
		a.Doubts = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Doubts, b.Doubts))))
		a.Once, a.PerSecond = meanUsage(a.Once, b.Once), meanUsage(a.PerSecond, b.PerSecond)
		a.WakesOnce, a.WakesPerSecond = mean(a.WakesOnce, b.WakesOnce), mean(a.WakesPerSecond, b.WakesPerSecond)
		a.Objects, a.Players, a.Seconds = mean(a.Objects, b.Objects), mean(a.Players, b.Players), min(a.Seconds, b.Seconds)
		return a
	}
}

// meanHabits keeps each habit's rate, since work that one run fitted as a habit may be in the other's PerSecond.
func meanHabits(a, b []estimator.Habit, weight float64) []estimator.Habit {
	mean := slices.Clone(a)
	for i := range mean {
		mean[i].Each = mean[i].Each.Times(1 - weight)
	}
	for _, habit := range b {
		habit.Each = habit.Each.Times(weight)
		i := slices.IndexFunc(mean, func(other estimator.Habit) bool { return other.Class == habit.Class && other.Cause == habit.Cause })
		if i < 0 {
			mean = append(mean, habit)
			continue
		}
		every := mean[i].EverySeconds*(1-weight) + habit.EverySeconds*weight
		mean[i].Each = mean[i].Each.Times(every / mean[i].EverySeconds).Plus(habit.Each.Times(every / habit.EverySeconds))
		mean[i].EverySeconds = every
	}
	return mean
}
