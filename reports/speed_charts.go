package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/view/curve"
	"github.com/roomscope/roomscope/runs"
)

func plain(value float64) string { return format.Precise(value) }

var msScale = scale{axis: axis{"Round trip (ms)", plain}}

func isTicking(r runs.Result) bool {
	return r.TicksPerSecond != nil && r.FramesPerSecond != nil && r.TicksPerSecond.Asked != 0
}

func ticksChart(run *runs.Run) []chart {
	results := curve.BySize(run.Results, isTicking)
	if len(results) == 0 {
		return nil
	}
	first, last := results[0], results[len(results)-1]
	oneShape := !slices.ContainsFunc(results, func(r runs.Result) bool { return curve.Shape(r) != curve.Shape(first) })
	y, joined, level := axis{"Share of the asked rate (%)", plain}, asDots, 100.0
	if oneShape {
		y.title = "A second, for the median player"
		joined = asLineWithDots
		level = first.TicksPerSecond.Asked
	}
	ticks := series{name: "Ticks", color: palette[0], as: joined}
	frames := series{name: "Frames", color: palette[1], as: joined}
	spread := series{name: "Spread: worst player to best room", color: palette[4], as: asRanges}
	asked := series{name: "Asked", color: guide, as: asDashes}
	knee := series{color: palette[5], as: asMarks}
	for _, result := range results {
		players, unit := float64(curve.PlayersInRoom(result)), 1.0
		if !oneShape {
			unit = level / result.TicksPerSecond.Asked
		}
		ticks.add(players, result.TicksPerSecond.Median*unit)
		frames.add(players, result.FramesPerSecond.Median*unit)
		best := result.FramesPerSecond.Median
		if result.Spread != nil {
			best = result.Spread.FramesPerSecond.Max
		}
		spread.add(players, result.FramesPerSecond.Worst*unit)
		spread.add(players, best*unit)
	}
	if players := curve.Knee(results, run.Limit); players > 0 && (oneShape || run.Limit != nil) {
		knee.name = "The knee: " + format.Plural(players, "player")
		knee.add(float64(players), 0)
	}
	asked.add(0, level)
	asked.add(float64(curve.PlayersInRoom(last)), level)
	return xyChart("Ticks held against players", scale{axis: axis{"Players in the room", plain}}, scale{axis: y}, asked, spread, frames, ticks, knee)
}

func keptUp(result runs.Result) bool { return result.KeptUp != nil && *result.KeptUp }

// spaced keeps as many items as there are colours, evenly from first to last.
func spaced[T any](items []T) []T {
	if len(items) <= len(palette) {
		return items
	}
	kept := make([]T, len(palette))
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(len(kept)-1)]
	}
	return kept
}

func percentileChart(results []runs.Result) []chart {
	results = slices.DeleteFunc(slices.Clone(results), func(r runs.Result) bool { return curve.RoundTrips(r) == nil })
	slices.SortStableFunc(results, func(a, b runs.Result) int { return cmp.Compare(curve.RoundTrips(a).P99, curve.RoundTrips(b).P99) })
	title, shown := "Latency by percentile", spaced(results)
	if len(shown) < len(results) {
		title += fmt.Sprintf(": %d of %d results, from the quickest to the slowest", len(shown), len(results))
	}
	// Each further nine is one step along the axis.
	var lines []series
	x := scale{axis: axis{"Percentile", plain}, ticks: []plot.Tick{{Value: 0, Label: "0"}, {Value: 1, Label: "90"}, {Value: 2, Label: "99"}, {Value: 3, Label: "99.9"}}}
	for i, result := range shown {
		line := series{name: result.Name, color: palette[i]}
		histogram := curve.RoundTrips(result).Histogram
		for step := 0.0; step <= 60 && math.Pow(10, step/20) <= float64(histogram.Count()); step++ {
			line.add(step/20, histogram.Percentile(max(1, 100-100/math.Pow(10, step/20))))
		}
		lines = append(lines, line)
	}
	return xyChart(title, x, msScale, lines...)
}

// roundTripLines returns a longest and a mean line for each stretch of play, so that none is drawn across a pause.
func roundTripLines(points runs.Series) (lines []series) {
	end := math.Inf(-1)
	for _, point := range points {
		if point.Answers == 0 {
			continue
		}
		if point.AtSeconds > end+2*point.Seconds {
			lines = append(lines, series{color: palette[1]}, series{color: palette[0]})
		}
		end = point.AtSeconds + point.Seconds
		lines[len(lines)-2].add(end-point.Seconds/2, point.CommandMsMax)
		lines[len(lines)-1].add(end-point.Seconds/2, point.CommandMsSum/float64(point.Answers))
	}
	return lines
}

func timeChart(results []runs.Result) []chart {
	restarts := series{name: "Restart", color: palette[2], as: asMarks}
	stalls := series{name: "Stall", color: palette[5], as: asMarks}
	var lines []series
	for _, result := range results {
		lines = append(lines, roundTripLines(result.Series)...)
		for _, stall := range result.Stalls {
			stalls.add(stall.AtSeconds, 0)
		}
		for _, room := range result.RoomRows {
			for _, restart := range room.Restarts {
				restarts.add(restart.AtSeconds, 0)
			}
		}
	}
	if len(lines) > 0 {
		lines[0].name, lines[1].name = "Longest", "Mean"
	}
	return xyChart("Latency over time", scale{axis: axis{"Time into the run (s)", plain}}, msScale, append([]series{restarts, stalls}, lines...)...)
}
