package runs

import (
	"cmp"
	"math"
	"slices"

	"github.com/roomscope/roomscope/estimator"
)

// LineChange is a line of code whose use of a meter moved. Its place is the new run's, unless it is Gone.
type LineChange struct {
	estimator.Place
	Meter estimator.Meter `json:"meter"`
	Gone  bool            `json:"gone,omitempty"`
	// The monthly figures are shares of the bill. ListChangeUSD is for a month too, and has no allowances.
	OldMonthlyUSD float64 `json:"oldMonthlyUsd"`
	NewMonthlyUSD float64 `json:"newMonthlyUsd"`
	ListChangeUSD float64 `json:"listChangeUsd"`
}

// Compare orders changes by their size, the largest first.
func (c LineChange) Compare(other LineChange) int {
	return cmp.Compare(math.Abs(other.ListChangeUSD), math.Abs(c.ListChangeUSD))
}

// likenesses each blank the part of a place that may differ between two runs of the same line, the surest first.
var likenesses = []func(*estimator.Place){
	func(p *estimator.Place) { p.Line = 0 },
	// The code was moved to another file, or a statement was reworded, or its message renamed.
	func(p *estimator.Place) { *p = estimator.Place{What: p.What, Cause: p.Cause} },
	func(p *estimator.Place) { *p = estimator.Place{File: p.File, Cause: p.Cause, Class: p.Class} },
	func(p *estimator.Place) { *p = estimator.Place{File: p.File, What: p.What, Class: p.Class} },
}

// compareLines lists the lines whose use moved by over 10%, and by over 1% of the month's list cost.
// A line's share of the bill also moves when another's use does, so that is not what is judged.
func compareLines(before, after []estimator.CostLine) (changes []LineChange) {
	if len(before) == 0 || len(after) == 0 {
		return nil
	}
	least := max(0.01, 0.01*min(listCost(before), listCost(after)))
	for _, pair := range pairLines(before, after) {
		old := pair[0]
		current := pair[1]
		change := LineChange{
			Place: current.Place, Meter: current.Meter, ListChangeUSD: current.ListUSD - old.ListUSD,
			OldMonthlyUSD: old.MonthlyUSD, NewMonthlyUSD: current.MonthlyUSD,
		}
		if current.Meter == "" {
			change.Place = old.Place
			change.Meter = old.Meter
			change.Gone = true
		}
		if moved(old.Quantity, current.Quantity) && math.Abs(change.ListChangeUSD) > least {
			changes = append(changes, change)
		}
	}
	slices.SortStableFunc(changes, LineChange.Compare)
	return changes
}

func listCost(lines []estimator.CostLine) (usd float64) {
	for _, line := range lines {
		usd += line.ListUSD
	}
	return usd
}

// pairLines sets each new line beside the old one that it was. A line that one run lacks is zero there.
func pairLines(before, after []estimator.CostLine) (pairs [][2]estimator.CostLine) {
	before = slices.Clone(before)
	after = slices.Clone(after)
	for _, blank := range likenesses {
		for {
			old, current := likestPair(before, after, blank)
			if old < 0 {
				break
			}
			pairs = append(pairs, [2]estimator.CostLine{before[old], after[current]})
			before = slices.Delete(before, old, old+1)
			after = slices.Delete(after, current, current+1)
		}
	}
	for _, line := range before {
		pairs = append(pairs, [2]estimator.CostLine{line, {}})
	}
	for _, line := range after {
		pairs = append(pairs, [2]estimator.CostLine{{}, line})
	}
	return pairs
}

// likestPair finds the first old line that is like a new one, and of those that are like it, the two that used the
// nearest amounts. It returns -1 if there are none.
func likestPair(before, after []estimator.CostLine, blank func(*estimator.Place)) (old, current int) {
	alike := func(a, b estimator.CostLine) bool {
		blank(&a.Place)
		blank(&b.Place)
		return a.Meter == b.Meter && a.Place == b.Place
	}
	first := slices.IndexFunc(before, func(a estimator.CostLine) bool {
		return slices.ContainsFunc(after, func(b estimator.CostLine) bool { return alike(a, b) })
	})
	old = -1
	nearest := math.Inf(1)
	for i, a := range before {
		if first < 0 || !alike(a, before[first]) {
			continue
		}
		for j, b := range after {
			if apart := math.Abs(a.Quantity - b.Quantity); apart < nearest && alike(a, b) {
				old, current, nearest = i, j, apart
			}
		}
	}
	return old, current
}
