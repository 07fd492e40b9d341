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
	s = append(s, point)
	if len(s) > maxPoints {
		return s.thinned(s[0].AtSeconds, 2*s[0].Seconds)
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
func (s Series) thinned(start, step float64) Series {
	step = max(1, math.Round(step))
	var thin Series
	previous := -1.0
	for _, point := range s {
		slot := math.Floor((point.AtSeconds + point.Seconds/2 - start) / step)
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
	start, end := min(s[0].AtSeconds, other[0].AtSeconds), max(s.end(), other.end())
	step := max(1, math.Round(max(s[0].Seconds, other[0].Seconds)), math.Ceil((end-start)/(maxPoints-1)))
	// Machines sample at moments of their own, and points that overlapped would each seem to hold fewer players.
	if max(s[0].AtSeconds, other[0].AtSeconds) < min(s.end(), other.end()) {
		start, both = 0, both.cutAtSteps(step)
	}
	slices.SortStableFunc(both, func(a, b Point) int { return cmp.Compare(a.AtSeconds, b.AtSeconds) })
	return both.thinned(start, step)
}

func (s Series) end() float64 { return s[len(s)-1].AtSeconds + s[len(s)-1].Seconds }

func (s Series) cutAtSteps(step float64) (pieces Series) {
	// A point that passes a step by no more than a ticker's jitter is left whole.
	sliver := step / 50
	for _, point := range s {
		for range maxPoints {
			edge := step * (math.Floor((point.AtSeconds+sliver)/step) + 1)
			if point.AtSeconds+point.Seconds <= edge+sliver {
				break
			}
			var before Point
			before, point = point.cut(edge)
			pieces = append(pieces, before)
		}
		pieces = append(pieces, point)
	}
	return pieces
}

// cut divides the sums by time, and loses no count. Both parts keep the maxima.
func (p Point) cut(at float64) (before, after Point) {
	share := (at - p.AtSeconds) / p.Seconds
	part := func(count int64) int64 { return int64(math.Round(float64(count) * share)) }
	before, after = p, p
	before.Seconds, before.PlayerSeconds = thousandths(at-p.AtSeconds), thousandths(p.PlayerSeconds*share)
	before.Frames, before.Ticks, before.Answers = part(p.Frames), part(p.Ticks), part(p.Answers)
	before.CommandMsSum = thousandths(p.CommandMsSum * float64(before.Answers) / float64(max(1, p.Answers)))

	after.AtSeconds, after.Seconds = thousandths(at), thousandths(p.Seconds-before.Seconds)
	after.PlayerSeconds, after.CommandMsSum = thousandths(p.PlayerSeconds-before.PlayerSeconds), thousandths(p.CommandMsSum-before.CommandMsSum)
	after.Frames, after.Ticks, after.Answers = p.Frames-before.Frames, p.Ticks-before.Ticks, p.Answers-before.Answers
	return before, after
}
