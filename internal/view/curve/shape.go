package curve

import (
	"slices"

	"github.com/roomscope/roomscope/runs"
)

// Shape returns a result's room apart from its players and their commands. Results of
// equal shape are one room at several sizes, and only they may be joined by a line.
func Shape(result runs.Result) runs.Shape {
	if result.Shape == nil {
		return runs.Shape{}
	}
	shape := *result.Shape
	shape.Players = 0
	shape.CPS = 0
	return shape
}

// HasOneSize is false for a soak, whose rooms are of every size.
func HasOneSize(result runs.Result) bool { return result.Rooms > 0 && result.Soak == nil }

// PlayersInRoom is the size of a result's rooms.
func PlayersInRoom(result runs.Result) int { return result.Players / max(1, result.Rooms) }

// BySize returns the results that have one size and are wanted, the smallest room first.
func BySize(results []runs.Result, wanted func(runs.Result) bool) []runs.Result {
	results = slices.DeleteFunc(slices.Clone(results), func(r runs.Result) bool { return !HasOneSize(r) || !wanted(r) })
	slices.SortStableFunc(results, func(a, b runs.Result) int { return PlayersInRoom(a) - PlayersInRoom(b) })
	return results
}
