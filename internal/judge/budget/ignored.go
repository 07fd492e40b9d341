package budget

import (
	"math"
	"strings"

	"github.com/roomscope/roomscope/runs"
)

var percents = map[string]int64{"p50": 50, "p95": 95, "p99": 99, "max": 100}

// roundTripIn returns the players and the percentile of a budget on commandMs, and zeros for any other.
func (b Budget) roundTripIn(result runs.Result) (play runs.Play, percent int64) {
	whose, figure, _ := strings.Cut(b.Figure, "commandMs.")
	percent, isRoundTrip := percents[figure]
	if !isRoundTrip {
		return play, 0
	}
	kind, name, _ := strings.Cut(strings.TrimSuffix(whose, "."), ".")
	switch kind {
	case "groups":
		return result.Groups[name], percent
	case "regions":
		return result.Regions[name], percent
	}
	return result.Play, percent
}

// roundTripWithIgnored ranks the ignored commands last, or a room could meet a budget by answering only when it is quick.
func roundTripWithIgnored(play runs.Play, percent int64) float64 {
	if play.CommandMs == nil {
		return math.Inf(1)
	}
	answered := play.CommandMs.Count
	amongAnswered := float64(percent*(answered+play.Commands.Ignored)) / float64(answered)
	if amongAnswered > 100 {
		return math.Inf(1)
	}
	return play.CommandMs.Histogram.Percentile(amongAnswered)
}
