package judge

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

const (
	megabyte = 1e6
	// MemoryLimit is what Cloudflare allows an isolate, in bytes.
	MemoryLimit = isolateMB * megabyte
	memoryName  = "A room's memory"
)

// Heap is what one Worker's isolate held after collections, in bytes, without the meter's own.
type Heap struct {
	// Loaded is before any player came, and Warm once the warm-up's room had come to rest.
	Loaded, Warm float64
	// WarmUpPeak is the most while that room was played.
	WarmUpPeak float64
	// Play is while the whole matches were played.
	Play []Sample
	// Rested is once they had come to rest in their turn. It is 0 if that was not seen.
	Rested float64
}

// Memory is the heaps of a game's Workers through whole matches. It has none if they could not be read.
type Memory struct {
	Heaps []Heap
	// Matches were played side by side, after a warm-up of one room for so long.
	Matches int
	WarmUp  time.Duration
}

// perRoom is one room's part of what the matches have added to a heap.
func (m Memory) perRoom(heap Heap, size float64) float64 {
	return max(0, size-heap.Warm) / float64(max(1, m.Matches))
}

// Bounds returns the least and the most that a room holds when a heap has a size. They differ by what the warm-up left.
func (m Memory) Bounds(heap Heap, size float64) (least, most float64) {
	own := m.perRoom(heap, size)
	// What came only after the warm-up's players had left is that room's.
	return min(heap.Loaded, heap.Warm) + own, min(heap.Warm, cmp.Or(heap.WarmUpPeak, heap.Warm)) + own
}

// ofOneRoom is what an isolate would have held with one match in it.
func (m Memory) ofOneRoom(heap Heap) (samples []Sample) {
	if heap.Rested > 0 {
		// The warm-up's room had yet to leave memory.
		heap.Warm = min(heap.Warm, heap.Rested)
	}
	// What the warm-up left is the module's, such as a table that is built on first use, unless every room leaves as
	// much. It can have left no more than a room holds after that long.
	var leftByRoom float64
	for _, sample := range heap.Play {
		leftByRoom = max(leftByRoom, m.perRoom(heap, sample.Size))
		if sample.At >= m.WarmUp {
			break
		}
	}
	if heap.Rested > 0 {
		leftByRoom = min(leftByRoom, m.perRoom(heap, heap.Rested))
	}
	for _, sample := range heap.Play {
		least, most := m.Bounds(heap, sample.Size)
		// Finer figures are the compiler's noise, and would pass for growth.
		const grain = megabyte / 10
		size := math.Ceil(max(least, most-leftByRoom, 1)/grain) * grain
		samples = append(samples, Sample{At: sample.At, Size: size})
	}
	return samples
}

// heaviest is the Worker in which a room takes the most. Each Worker has an isolate, and a limit, of its own.
func (m Memory) heaviest() (most Watched, peak float64) {
	for _, heap := range m.Heaps {
		w := Watched{
			Name: memoryName, Limit: MemoryLimit, Samples: m.ofOneRoom(heap),
			LimitIs: format.Count(MemoryLimit/megabyte) + " MB",
			// With a decimal, a size just over the limit does not read as the limit itself.
			Unit: func(bytes float64) string { return fmt.Sprintf("%.1f MB", bytes/megabyte) },
			Cure: "Cloudflare resets the isolate there, which several rooms may share. Cap each list or map that only " +
				"grows, and keep history in storage; --profile heap shows what allocates.",
		}
		if size := w.peakBy(math.MaxInt64); size > peak {
			most = w
			peak = size
		}
	}
	return most, peak
}

// PeakMB is the most that one room took, with its module. It is 0 if that was not seen.
func (m Memory) PeakMB() float64 {
	_, peak := m.heaviest()
	return peak / megabyte
}

// Crossed reports whether a room passed the limit.
func (m Memory) Crossed() bool {
	_, peak := m.heaviest()
	return peak > MemoryLimit
}

// IsUnsure reports whether the mean of several rooms could hide one that is near the limit.
func (m Memory) IsUnsure() bool {
	isNear := func(sample Sample) bool { return sample.Size >= nearShare*MemoryLimit }
	return m.Matches > 1 && !m.Crossed() &&
		slices.ContainsFunc(m.Heaps, func(heap Heap) bool { return slices.ContainsFunc(heap.Play, isNear) })
}

// Watched is one room's memory, for Limits.
func (m Memory) Watched(horizon time.Duration) Watched {
	// Compiled code and caches add up to about this much as a match goes on.
	const leastGrowth = megabyte
	w, peak := m.heaviest()
	if peak > 0 && peak-w.peakBy(w.Samples[len(w.Samples)-1].At/2) >= leastGrowth {
		w.Horizon = horizon
	}
	if peak > 0 && peak <= MemoryLimit {
		w.Samples = withQuarters(w.Samples)
	}
	return w
}

// withQuarters adds a sample at each quarter of the time, on the line between its neighbours if they are close.
// A growth's pace is read there, and collections are too few to fall on those moments.
func withQuarters(samples []Sample) []Sample {
	quarter := samples[len(samples)-1].At / 4
	for _, at := range []time.Duration{quarter, 2 * quarter, 3 * quarter} {
		i := slices.IndexFunc(samples, func(sample Sample) bool { return sample.At > at })
		if i < 1 || samples[i].At-samples[i-1].At > quarter {
			continue
		}
		before, after := samples[i-1], samples[i]
		part := float64(at-before.At) / float64(after.At-before.At)
		samples = slices.Insert(samples, i, Sample{At: at, Size: before.Size + part*(after.Size-before.Size)})
	}
	return samples
}

// CrossedMemory reports whether the findings have a room that passed the limit on memory.
func CrossedMemory(findings []runs.Finding) bool {
	return slices.ContainsFunc(findings, func(found runs.Finding) bool {
		return isOf(found, finding.LimitCrossed) && found.Cause == memoryName && found.Severity == runs.SeverityFail
	})
}
