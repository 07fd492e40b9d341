package infer

import (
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
	return (time.Duration(roundTo(float64(max(length.Milliseconds(), 1)), 2)) * time.Millisecond).String()
}
