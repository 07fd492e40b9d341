package judge

import (
	"fmt"
	"strings"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/profiles"
)

// Growth compares the CPU profiles of rooms that differ only in their players. largest names the result with most.
func Growth(taken []profiles.Taken, largest string, prices estimator.Prices) (j Judgement) {
	growths, _ := profiles.FasterThanPlayers(taken)
	for _, growth := range growths {
		found := j.raise(finding.Superlinear, "%s grows faster than the players: from %s to %s a tick between %d and %d "+
			"players, about their number to the power %.1f. It limits how many share a room, at %s. "+
			"Look for a search through all players that is made for each player.",
			locate(growth.Function), format.Seconds(growth.MsPerTick[0]/1000), format.Seconds(growth.MsPerTick[1]/1000),
			growth.Players[0], growth.Players[1], growth.Exponent,
			format.Thousand(awakeCost(prices, time.Hour.Seconds()), "room-hours"))
		found.Result = largest
	}
	return j
}

// locate names a function with its place.
func locate(function profiles.Function) string {
	if function.File == "" || strings.Contains(function.Name, function.File) {
		return function.Name
	}
	return fmt.Sprintf("%s (%s:%d)", function.Name, function.File, function.Line)
}
