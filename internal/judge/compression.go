package judge

import (
	"math"

	"github.com/roomscope/roomscope/runs"
)

// WorthWeighing reports whether a profiled room compressed, and used enough CPU for a difference to show.
func WorthWeighing(result runs.Result) bool {
	// The operating system counts CPU in hundredths of a second.
	const leastCPUSeconds = 0.3
	return result.Joins.Compressed > 0 && hasCPU(result) && result.Profiles[0].CPUSeconds >= leastCPUSeconds
}

func hasCPU(result runs.Result) bool {
	return !result.Refused && result.SentKBPerSecond != nil && len(result.Profiles) == 1 &&
		result.Profiles[0].CPUSeconds > 0 && result.Profiles[0].Seconds > 0
}

// Compression is the percentage of a profiled room's CPU that the same room saved without compression.
// It is nil if the two were not sent the same, or if the difference is within noise.
func Compression(with, without runs.Result) *float64 {
	// Two plays of one room differ by more than the seconds of either do, so there is also a least difference.
	const sameTraffic, sigmas, leastShare = 0.1, 3, 0.2
	if !WorthWeighing(with) || !hasCPU(without) || without.Joins.Compressed > 0 {
		return nil
	}
	a, b := with.Profiles[0], without.Profiles[0]
	sent := with.SentKBPerSecond.Median
	if math.Abs(without.SentKBPerSecond.Median-sent) > sameTraffic*sent || a.Players != b.Players ||
		without.Joins.Failed > with.Joins.Failed {
		return nil
	}
	left := (b.CPUSeconds / b.Seconds) / (a.CPUSeconds / a.Seconds)
	noise := left * math.Hypot(a.CPUNoisePercent, b.CPUNoisePercent) / 100
	if 1-left < max(leastShare, sigmas*noise) {
		return nil
	}
	return new(math.Round(100 * (1 - left)))
}
