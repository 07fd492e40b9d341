package infer

import (
	"math"
	"slices"
	"strings"
	"time"
)

// thinkingTime writes the range of some waits, and is absent for an answer that a program gave at once.
func thinkingTime(waits ...time.Duration) node {
	const atOnce = 30 * time.Millisecond
	// A player draws evenly from the range, so one long pause would slow every move. A tenth at each end is left out.
	const tenth = 10
	waits = slices.Sorted(slices.Values(waits))
	waits = waits[len(waits)/tenth : len(waits)-len(waits)/tenth]
	least, most := lengthOf(slices.Min(waits)), lengthOf(slices.Max(waits))
	switch {
	case slices.Max(waits) < atOnce:
		return node{}
	case least == most:
		return raw(most)
	}
	return raw(least + ".." + most)
}

// lengthOf writes a time with two digits.
func lengthOf(length time.Duration) string {
	if length >= 10*time.Minute {
		return strings.TrimSuffix(length.Round(time.Minute).String(), "0s")
	}
	if length >= time.Minute {
		return strings.Replace(length.Round(10*time.Second).String(), "m0s", "m", 1)
	}
	return (time.Duration(twoDigits(float64(max(length.Milliseconds(), 1)))) * time.Millisecond).String()
}

func gapsOf(messages []*message) (gaps []time.Duration) {
	for _, own := range groupBy(messages, playerOf) {
		for i := 1; i < len(own); i++ {
			gaps = append(gaps, own[i].at-own[i-1].at)
		}
	}
	return gaps
}

// paceOf returns the usual gap, and whether most are within a share of it.
func paceOf(gaps []time.Duration, within float64) (usual time.Duration, steady bool) {
	const most = 0.75
	if len(gaps) == 0 {
		return 0, false
	}
	usual = slices.Sorted(slices.Values(gaps))[len(gaps)/2]
	near := filter(gaps, func(gap time.Duration) bool { return float64((gap - usual).Abs()) <= within*float64(usual) })
	return usual, usual > 0 && float64(len(near)) >= most*float64(len(gaps))
}

// twoDigits rounds a number to two digits.
func twoDigits(value float64) float64 {
	if value <= 0 {
		return 0
	}
	scale := math.Pow(10, 2-math.Ceil(math.Log10(value)))
	return math.Round(value*scale) / scale
}
