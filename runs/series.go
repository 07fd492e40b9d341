package runs

import (
	"cmp"
	"math"
	"slices"
)

// maxPoints bounds a series, so that memory does not grow with time.
const maxPoints = 600

// Point is a stretch of a run. It holds sums and maxima, which merge exactly.
type Point struct {
	// AtSeconds is its start, from the start of the run.
	AtSeconds float64 `json:"atSeconds"`
	Seconds   float64 `json:"seconds"`
	// PlayerSeconds divided by Seconds is the number of players who were in.
	PlayerSeconds float64 `json:"playerSeconds"`
	// Frames and Ticks are summed over players.
	Frames int64 `json:"frames"`
	Ticks  int64 `json:"ticks"`
	// Answers is the number of commands answered, which took CommandMsSum in all.
	Answers      int64   `json:"answers"`
	CommandMsSum float64 `json:"commandMsSum,omitempty"`
	CommandMsMax float64 `json:"commandMsMax,omitempty"`
	LagMsMax     float64 `json:"lagMsMax"`
	// MemoryMB is the generator's resident memory.
	MemoryMB float64 `json:"memoryMb"`
}

// Series is a run over time, in order.
type Series []Point

// Append adds the next point, and halves the resolution when the series is full.
func (s Series) Append(point Point) Series {
	if last := len(s) - 1; last > 0 && s[last].Seconds+point.Seconds/2 < s[0].Seconds {
		s[last] = s[last].Plus(point)
		return s
	}
	if s = append(s, point); len(s) > maxPoints {
		return s.thinned(2 * s[0].Seconds)
	}
	return s
}

// Plus returns the point that spans both.
func (p Point) Plus(other Point) Point {
	start := min(p.AtSeconds, other.AtSeconds)
	return Point{
		AtSeconds:     start,
		Seconds:       thousandths(max(p.AtSeconds+p.Seconds, other.AtSeconds+other.Seconds) - start),
		PlayerSeconds: thousandths(p.PlayerSeconds + other.PlayerSeconds),
		Frames:        p.Frames + other.Frames,
		Ticks:         p.Ticks + other.Ticks,
		Answers:       p.Answers + other.Answers,
		CommandMsSum:  thousandths(p.CommandMsSum + other.CommandMsSum),
		CommandMsMax:  max(p.CommandMsMax, other.CommandMsMax),
		LagMsMax:      max(p.LagMsMax, other.LagMsMax),
		MemoryMB:      max(p.MemoryMB, other.MemoryMB),
	}
}

// thinned joins the points whose middles fall in the same step.
func (s Series) thinned(step float64) Series {
	step = max(1, math.Round(step))
	var thin Series
	previous := -1.0
	for _, point := range s {
		slot := math.Floor((point.AtSeconds + point.Seconds/2 - s[0].AtSeconds) / step)
		if slot == previous {
			thin[len(thin)-1] = thin[len(thin)-1].Plus(point)
		} else {
			thin = append(thin, point)
		}
		previous = slot
	}
	return thin
}

func (s Series) plus(other Series) Series {
	if len(s) == 0 || len(other) == 0 {
		return slices.Concat(s, other)
	}
	both := slices.Concat(s, other)
	slices.SortStableFunc(both, func(a, b Point) int { return cmp.Compare(a.AtSeconds, b.AtSeconds) })
	span := both[len(both)-1].AtSeconds - both[0].AtSeconds
	return both.thinned(max(s[0].Seconds, other[0].Seconds, math.Ceil(span/maxPoints)))
}
