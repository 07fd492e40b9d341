// Package pricing turns what a run used into the model of a match, from which a month is priced.
package pricing

import (
	"cmp"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

// Fit draws a straight line through a result's window: what one room costs once, and each second.
// It is for runs that played no whole match. The readings are those at the two ends of the window.
func Fit(result runs.Result, first, last meter.Reading) *estimator.Measured {
	rooms := float64(cmp.Or(result.Turnout.RoomsPlayed, result.Rooms))
	seconds := result.Steady.RoomSeconds
	if seconds == 0 || result.Steady.PlayerSeconds == 0 {
		return nil
	}
	steady := result.UsageByPhase.Steady
	return &estimator.Measured{
		Once:           result.Usage.Minus(result.CronUsage).Minus(steady).Times(1 / rooms),
		PerSecond:      steady.Times(1 / seconds),
		WakesOnce:      first.Wakes / rooms,
		WakesPerSecond: (last.Wakes - first.Wakes) / seconds,
		Objects:        float64(len(last.Objects)) / rooms,
		Players:        result.Steady.PlayerSeconds / seconds,
		Seconds:        result.Steady.Seconds,
	}
}
