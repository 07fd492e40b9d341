// Package curve holds the rules by which the reports and the TUI read results as curves.
package curve

import (
	"slices"
	"strings"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// Knee is the players in the search's answer, or else in the last room that kept up before one that did not.
// The results are of one shape, the smallest room first. It is 0 if there is no knee.
func Knee(results []runs.Result, limit *runs.Limit) int {
	if limit != nil {
		if limit.FailsAt == 0 || limit.GaveWay == "seats" {
			return 0
		}
		return limit.Holds
	}
	for i := 1; i < len(results); i++ {
		smaller, larger := results[i-1], results[i]
		if smaller.KeptUp != nil && larger.KeptUp != nil && *smaller.KeptUp && !*larger.KeptUp {
			return PlayersInRoom(smaller)
		}
	}
	return 0
}

// RoundTrips is the wait that matters to a game's players: for deliveries in a relay, and otherwise for answers.
func RoundTrips(result runs.Result) *runs.Distribution {
	if result.Relay != nil {
		return result.Relay.DelayMs
	}
	return result.CommandMs
}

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

// BreakEven says at how many matches a day a host's curve is below Cloudflare's.
func BreakEven(host estimator.Host) string {
	var ranges []string
	if host.CheaperUpTo != nil {
		ranges = append(ranges, "up to "+format.Count(*host.CheaperUpTo))
	}
	if host.CheaperFrom != nil {
		ranges = append(ranges, "from "+format.Count(*host.CheaperFrom))
	}
	if len(ranges) == 0 {
		return "not for good at any size"
	}
	return strings.Join(ranges, ", and ")
}
