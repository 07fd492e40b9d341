package estimator

import (
	"math"
	"slices"
)

// path is what one use has come to at each mark of a match.
type path struct {
	marks, values []float64
	// rate is the use for each second at the last mark, and slope is how fast that rate still rises.
	rate, slope float64
}

func newPath(marks []float64, use Use) path {
	p := path{marks: marks, values: make([]float64, len(marks))}
	for i := range p.values {
		if len(use.Play) > 0 {
			p.values[i] = use.Play[min(i, len(use.Play)-1)]
		}
	}
	var spans []span
	for i := 1; i < len(marks); i++ {
		if seconds := marks[i] - marks[i-1]; seconds > 0 {
			rate := (p.values[i] - p.values[i-1]) / seconds
			spans = append(spans, span{middle: marks[i] - seconds/2, seconds: seconds, rate: rate})
		}
	}
	if len(spans) == 0 {
		return p
	}
	p.rate, p.slope = trendOf(spans, p.end())
	// Time awake follows how busy this machine was, and the number of messages is the scenario's.
	if use.Quantity == "awakeSeconds" || use.Quantity == Wakes || use.Quantity == "messagesIn" {
		p.slope = 0
	}
	return p
}

func (p path) end() float64 { return p.marks[len(p.marks)-1] }

// at follows the marks as far as they go, and the trend beyond them.
func (p path) at(seconds float64) float64 {
	i, _ := slices.BinarySearch(p.marks, seconds)
	switch i {
	case 0:
		return p.values[0]
	case len(p.marks):
		beyond := seconds - p.end()
		return p.values[i-1] + p.rate*beyond + p.slope*beyond*beyond/2
	}
	share := (seconds - p.marks[i-1]) / (p.marks[i] - p.marks[i-1])
	return p.values[i-1] + share*(p.values[i]-p.values[i-1])
}

// growth is the part of at(seconds) that would not be used if the rate had stayed as it began.
func (p path) growth(seconds float64) float64 {
	return min(p.slope*seconds*seconds/2, p.at(seconds)-p.values[0])
}

// span is the time between two marks.
type span struct{ middle, seconds, rate float64 }

// fit is a rate of base + factor × shape(time), and its squared error.
type fit struct{ base, factor, misfit float64 }

// regress fits by least squares, in which a longer span counts for more.
func regress(spans []span, shape func(seconds float64) float64) fit {
	var seconds, meanShape, meanRate float64
	for _, s := range spans {
		seconds += s.seconds
		meanShape += s.seconds * shape(s.middle)
		meanRate += s.seconds * s.rate
	}
	meanShape /= seconds
	meanRate /= seconds
	var spread, together float64
	for _, s := range spans {
		off := shape(s.middle) - meanShape
		spread += s.seconds * off * off
		together += s.seconds * off * (s.rate - meanRate)
	}
	var f fit
	if spread > 0 {
		f.factor = together / spread
	}
	f.base = meanRate - f.factor*meanShape
	for _, s := range spans {
		off := s.rate - f.base - f.factor*shape(s.middle)
		f.misfit += s.seconds * off * off
	}
	// No count is surer than 0.5%, so an exact fit is not taken for proof.
	unsure := 0.005 * meanRate
	f.misfit += seconds * unsure * unsure
	return f
}

// beats reports whether f fits so much better than the simpler one that chance would do so under once in a
// thousand times. The bound is near that of an F test.
func (f fit) beats(simpler fit, spans int) bool {
	free := float64(spans - 2)
	if free < 2 {
		return false
	}
	deviations := 4 + 24/free
	return (simpler.misfit-f.misfit)*free > f.misfit*deviations*deviations
}

// trendOf returns the rate at the end, and how fast it rises. A rate is steady, or rises in a straight line as a
// scan of a filling table does, or changes and then settles. Each needs clear evidence against the one before.
func trendOf(spans []span, end float64) (rate, slope float64) {
	best := regress(spans, func(float64) float64 { return 0 })
	rate = best.base
	line := regress(spans, func(seconds float64) float64 { return seconds })
	if line.factor > 0 && line.beats(best, len(spans)) {
		best = line
		rate = line.base + line.factor*end
		slope = line.factor
	}

	// It takes two spans to show that a rate has settled.
	simpler := best
	for _, before := range spans[:max(0, len(spans)-2)] {
		turn := before.middle + before.seconds/2
		ramp := func(seconds float64) float64 { return min(seconds, turn) }
		step := func(seconds float64) float64 { return math.Copysign(1, seconds-turn) }
		for _, shape := range []func(float64) float64{ramp, step} {
			if settled := regress(spans, shape); settled.misfit < best.misfit && settled.beats(simpler, len(spans)) {
				best = settled
				rate = settled.base + settled.factor*shape(end)
				slope = 0
			}
		}
	}
	return max(0, rate), slope
}
