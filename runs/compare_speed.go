package runs

import (
	"math"

	"golang.org/x/perf/benchmath"
)

// FigureChange is one figure in both runs.
type FigureChange struct {
	// Figure is its JSON path in a result. A count of failures is given as a share, with "Percent" added to its path.
	Figure string  `json:"figure"`
	Old    float64 `json:"old"`
	New    float64 `json:"new"`
	// Percent is the change, and is left out where Old is 0.
	Percent *float64 `json:"percent,omitempty"`
	// HigherIsBetter is set for a rate, where a fall is the change for the worse.
	HigherIsBetter bool `json:"higherIsBetter,omitempty"`
	// Verdict is "worse", "better", "within noise" or "too few samples".
	Verdict string `json:"verdict"`
}

// figure says how to tell a change from noise. It must pass both thresholds, because two runs differ
// by more than the seconds of one do, and where it has samples a Mann-Whitney test on them.
type figure struct {
	name            string
	higherIsBetter  bool
	share, absolute float64
	value           func(Result) *float64
	// sample gives one second's value, or NaN.
	sample func(Point) float64
}

func of[T any](holder func(Result) *T, field func(*T) float64) func(Result) *float64 {
	return func(result Result) *float64 {
		if held := holder(result); held != nil {
			return new(field(held))
		}
		return nil
	}
}

// perPlayer is 0, not NaN, where players were in and nothing came: those are a room's worst seconds.
func perPlayer(count int64, p Point) float64 {
	return nanUnless(p.PlayerSeconds > 0, float64(count)/p.PlayerSeconds)
}

func nanUnless(known bool, value float64) float64 {
	if known && !math.IsInf(value, 0) {
		return value
	}
	return math.NaN()
}

func medianOf(rate *Rate) float64            { return rate.Median }
func roundTrips(result Result) *Distribution { return result.CommandMs }

var figures = []figure{
	{"ticksPerSecond.median", true, 0.05, 0, of(func(r Result) *Rate { return r.TicksPerSecond }, medianOf), func(p Point) float64 { return perPlayer(p.Ticks, p) }},
	{"framesPerSecond.median", true, 0.1, 0, of(func(r Result) *Rate {
		// Without ticks, fewer frames are not slower ones.
		if r.TicksPerSecond == nil {
			return nil
		}
		return r.FramesPerSecond
	}, medianOf), func(p Point) float64 { return perPlayer(p.Frames, p) }},
	{"commandMs.p50", false, 0.25, 3, of(roundTrips, func(d *Distribution) float64 { return d.P50 }),
		func(p Point) float64 { return nanUnless(p.Answers > 0, p.CommandMsSum/float64(p.Answers)) }},
	{"commandMs.p99", false, 0.35, 10, of(roundTrips, func(d *Distribution) float64 { return d.P99 }),
		func(p Point) float64 { return nanUnless(p.Answers > 0, p.CommandMsMax) }},
	{"relay.delayMs.p50", false, 0.5, 5, of(func(r Result) *Distribution { return firstOf(r.Relay, &Relay{}).DelayMs }, func(d *Distribution) float64 { return d.P50 }), nil},
	{"runtime.cpuMsPerTick", false, 0.5, 1, func(r Result) *float64 { return firstOf(r.Runtime, &Runtime{}).CPUMsPerTick }, nil},
	{"wireKbPerSecond.median", false, 0.1, 0.05, of(func(r Result) *Rate { return r.WireKBPerSecond }, medianOf), nil},
}

func percentChange(old, current float64) *float64 {
	if old == 0 {
		return nil
	}
	return new(thousandths(100 * (current/old - 1)))
}

func compareFigures(before, after Result) (changes []FigureChange) {
	for _, f := range figures {
		old, current := f.value(before), f.value(after)
		if old == nil || current == nil || *old == 0 {
			continue
		}
		change := FigureChange{Figure: f.name, Old: *old, New: *current, Percent: percentChange(*old, *current), HigherIsBetter: f.higherIsBetter, Verdict: "within noise"}
		if size := math.Abs(*current - *old); size > f.share**old && size > f.absolute {
			change.Verdict = f.test(before.Series, after.Series, (*current > *old) == f.higherIsBetter)
		}
		changes = append(changes, change)
	}
	return changes
}

func (f figure) test(before, after Series, better bool) string {
	// The fewest seconds on each side with which the test can reach its 5%.
	const fewestSamples = 4
	verdict := "worse"
	if better {
		verdict = "better"
	}
	if f.sample == nil {
		return verdict
	}
	// A test of ranks misses a room that stops for the lesser part of a run.
	if more := f.silence(after) - f.silence(before); f.higherIsBetter && math.Abs(more) > f.share && (more < 0) == better {
		return verdict
	}
	var samples [2]*benchmath.Sample
	for i, series := range []Series{before, after} {
		var values []float64
		for _, point := range series {
			if value := f.sample(point); !math.IsNaN(value) {
				values = append(values, value)
			}
		}
		if len(values) < fewestSamples {
			return "too few samples"
		}
		samples[i] = benchmath.NewSample(values, &benchmath.DefaultThresholds)
	}
	if outcome := benchmath.AssumeNothing.Compare(samples[0], samples[1]); outcome.P > outcome.Alpha {
		return "within noise"
	}
	return verdict
}

// silence is the part of the players' time in which a rate was 0.
func (f figure) silence(series Series) float64 {
	var silent, all float64
	for _, point := range series {
		all += point.PlayerSeconds
		if f.sample(point) == 0 {
			silent += point.PlayerSeconds
		}
	}
	return silent / max(all, 1)
}
