package runs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/estimator"
)

// unanswered goes with the model, so that every bill that is made from it says so.
const unanswered = "Calls to a host or a binding failed at once for want of a mock, " +
	"so the wait for them, and what follows an answer, are not in this bill."

const cutShortDoubt = "The run cut short"

// derivePerMatch completes the model of a match from the rooms' rows, and prices the month.
func (r *Result) derivePerMatch(prices estimator.Prices) {
	known := r.countedPart()
	rooms := known.RoomRows
	playedWhole := r.PerMatch != nil && r.PerMatch.Whole != nil
	r.TwelfthMonthUSD = nil
	r.CostLines = nil
	if r.Matches != nil && !playedWhole {
		rooms = slices.DeleteFunc(slices.Clone(rooms), func(room Room) bool { return !*room.Completed })
		r.PerMatch = known.wholeMatch(rooms, prices)
	}
	if r.Refused {
		r.PerMatch, r.Estimate = nil, nil
		r.MatchUSD, r.MonthlyUSD = nil, nil
		r.RoomHourUSD, r.PlayerHourUSD = nil, nil
		r.KeptUp = nil
	}
	if r.PerMatch == nil {
		return
	}
	model := *r.PerMatch
	if w := r.Worker; w != nil && len(w.Blocked)+len(w.Unavailable) > 0 && !slices.Contains(model.Doubts, unanswered) {
		model.Doubts = append(slices.Clone(model.Doubts), unanswered)
	}
	if model.EndsByItself {
		r.RoomHourUSD = new(prices.ListCost(model.Once) / model.Seconds * 3600)
		r.PlayerHourUSD = new(*r.RoomHourUSD / model.Players)
	}
	if model.Counted {
		r.priceCountedHour(model, prices)
	}
	r.PerMatch = &model
	if !playedWhole {
		r.addFromRows(&model, rooms)
	}
	if r.Played == nil {
		return
	}
	estimate, err := prices.EstimateMeasured(model, *r.Played, estimator.DefaultPeak)
	if err != nil {
		return
	}
	r.Estimate = &estimate
	r.MatchUSD = &estimate.Match.ListUSD
	r.MonthlyUSD = &estimate.UnroundedUSD
	r.TwelfthMonthUSD = estimate.TwelfthMonthUSD
	r.CostLines = estimate.CostLines
	estimate.CostLines = nil
}

// addFromRows adds the spread of the rooms' costs, and what they left stored, to a straight line.
func (r *Result) addFromRows(model *estimator.Measured, rooms []Room) {
	var costs []float64
	var total float64
	for _, room := range rooms {
		if room.ListCostUSD != nil {
			costs = append(costs, *room.ListCostUSD)
			total += *room.ListCostUSD
		}
	}
	if mean := total / float64(len(costs)); len(costs) > 1 && total > 0 {
		model.Least, model.Most = slices.Min(costs)/mean, slices.Max(costs)/mean
	}
	// Storage is known only by class, so what completed matches left cannot be told from what cut-short ones did.
	if !model.EndsByItself {
		model.StoredBytes = r.storedByRoom(model.Objects)
	}
}

// storedByRoom is what a room left stored, or 0 if no database held anything.
func (r *Result) storedByRoom(objects float64) float64 {
	// A local database that is empty, or has been deleted, is one page.
	const emptyBytes = 4096
	rooms := float64(cmp.Or(r.Turnout.RoomsPlayed, r.Rooms))
	var all, written float64
	for class, left := range r.LeftBehind {
		all += float64(left.StoredBytes)
		if used := r.UsageByClass[class]; used.RowsWritten+used.KVWriteUnits > 0 {
			written += float64(left.StoredBytes)
		}
	}
	if all <= emptyBytes*math.Round(objects*rooms) {
		return 0
	}
	return written / rooms
}

// wholeMatch is the mean of the completed matches, with their part of the usage that belongs to no room.
func (r *Result) wholeMatch(completed []Room, prices estimator.Prices) *estimator.Measured {
	if r.Usage == nil || len(completed) == 0 {
		return nil
	}
	count := float64(len(completed))
	match := estimator.Measured{EndsByItself: true, Seconds: max(r.Matches.Seconds, 0.001)}
	match.Counted = r.isCounted()
	if r.PerMatch != nil {
		match.EachMonth = r.PerMatch.EachMonth
		// The doubt about matches that were cut short is worked out anew below.
		isOld := func(doubt string) bool { return strings.HasPrefix(doubt, cutShortDoubt) }
		match.Doubts = slices.DeleteFunc(slices.Clone(r.PerMatch.Doubts), isOld)
	}
	for _, room := range completed {
		match.Players += float64(room.Joined) / count
		if room.Usage != nil {
			match.Once = match.Once.Plus(room.Usage.Times(1 / count))
		}
	}
	shared, part := r.sharedUsage(match)
	match.Once = match.Once.Plus(part)
	// The Worker's requests and the wakes are not counted by room, and follow what reached the rooms.
	workerRequests := r.Usage.WorkerRequests - r.CronUsage.WorkerRequests
	byRequests := r.Matches.share(match.Once.Requests-match.Once.Alarms, r.Usage.Requests-r.Usage.Alarms)
	match.Once.WorkerRequests = workerRequests * byRequests
	match.WakesOnce = r.Wakes * r.Matches.share(match.Once.Requests+match.Once.MessagesIn, r.Usage.Requests+r.Usage.MessagesIn)

	// A cut-short match used between nothing and as much as a completed one.
	cost, sharedCost, partCost := prices.ListCost(match.Once), prices.ListCost(shared), prices.ListCost(part)
	less, more := max(0, partCost-sharedCost/float64(len(r.RoomRows))), max(0, sharedCost/count-partCost)
	if less+more > 0.05*cost {
		match.Doubts = append(match.Doubts, fmt.Sprintf(
			"%s %d of its %d matches, whose part of the usage that belongs to no room is not known: "+
				"a match may cost from %.0f%% less to %.0f%% more. Run for longer, or name each object after its room.",
			cutShortDoubt, r.Matches.CutShort, len(r.RoomRows), 100*less/cost, 100*more/cost))
	}
	return &match
}

// sharedUsage is what belongs to no room, and one completed match's part of it. That is the use of objects
// such as a lobby, and of other products by the Worker in front and by queue consumers.
func (r *Result) sharedUsage(match estimator.Measured) (shared, part estimator.Usage) {
	shared = r.Usage.Minus(r.CronUsage)
	shared.WorkerRequests = 0
	shared.LogGB = 0
	var seconds, joined float64
	for _, room := range r.RoomRows {
		seconds += room.PlayedSeconds
		joined += float64(room.Joined)
		if room.Usage != nil {
			shared = shared.Minus(*room.Usage)
		}
	}
	byTime, byJoins := r.Matches.share(match.Seconds, seconds), r.Matches.share(match.Players, joined)
	// Storage and other products may be used at any point of a match, often at its end, so they take the dearer
	// reading: that cut-short matches used none.
	part = shared.Times(1 / float64(r.Matches.Completed))
	part.AwakeSeconds, part.MessagesIn, part.Alarms = shared.AwakeSeconds*byTime, shared.MessagesIn*byTime, shared.Alarms*byTime
	// Logs come with requests and with messages, so they take the dearer of those two parts.
	part.LogEvents = shared.LogEvents * max(byTime, byJoins)
	part.Requests = part.Alarms + (shared.Requests-shared.Alarms)*byJoins
	return shared, part
}

// meanMatch returns a function that averages two models of a match, of which the second has this weight.
func meanMatch(weight float64) func(a, b estimator.Measured) estimator.Measured {
	return func(a, b estimator.Measured) estimator.Measured {
		// A straight line adds nothing to what whole matches showed.
		switch {
		case a.Whole != nil && b.Whole != nil:
			return a.MeanOfWhole(b)
		case a.Whole != nil:
			return a
		case b.Whole != nil:
			return b
		}
		mean := func(x, y float64) float64 { return x*(1-weight) + y*weight }
		meanUsage := func(x, y estimator.Usage) estimator.Usage { return x.Times(1 - weight).Plus(y.Times(weight)) }
		a.Habits = meanHabits(a.Habits, b.Habits, weight)
		a.Doubts = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Doubts, b.Doubts))))
		a.Once, a.PerSecond = meanUsage(a.Once, b.Once), meanUsage(a.PerSecond, b.PerSecond)
		a.EachMonth = meanUsage(a.EachMonth, b.EachMonth)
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
