// Package curve holds the rules by which the reports and the TUI read results as curves.
package curve

import "github.com/roomscope/roomscope/runs"

// Knee is the players in the search's answer, or else in the last room that kept up before one that did not.
// The results are of one shape, the smallest room first. It is 0 if there is no knee.
func Knee(results []runs.Result, limit *runs.Limit) int {
	if limit != nil {
		if limit.FailsAt == 0 {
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
