package tui

import (
	"math"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
	"github.com/roomscope/roomscope/internal/view/curve"
	"github.com/roomscope/roomscope/runs"
)

// sweepOf returns the results that one curve may join with the chosen one, the smallest room first.
func sweepOf(results []runs.Result, chosen runs.Result) []runs.Result {
	return curve.BySize(results, func(r runs.Result) bool { return curve.Shape(r) == curve.Shape(chosen) })
}

func knee(sweep []runs.Result, limit *runs.Limit) *draw.Guide {
	players := curve.Knee(sweep, limit)
	if players == 0 {
		return nil
	}
	return &draw.Guide{Name: "knee " + format.Count(players), At: float64(players)}
}

func againstPlayers(sweep []runs.Result, limit *runs.Limit, empty string, names ...string) draw.Chart {
	chart := draw.Chart{X: draw.Axis{Label: format.Count[float64], FromZero: true}, Upright: knee(sweep, limit), Empty: empty}
	if len(sweep) == 0 {
		chart.Empty = "This result has no one size of room."
	}
	for _, name := range names {
		chart.Curves = append(chart.Curves, draw.Curve{Name: name})
	}
	return chart
}

func addPoint(line *draw.Curve, x, y float64) {
	line.Points = append(line.Points, draw.XY{X: x, Y: y})
}

func ticksAgainstPlayers(sweep []runs.Result, limit *runs.Limit) draw.Chart {
	chart := againstPlayers(sweep, limit, "No rate was measured.", "ticks", "frames", "worst")
	for _, result := range sweep {
		players := float64(curve.PlayersInRoom(result))
		if ticks := result.TicksPerSecond; ticks != nil {
			addPoint(&chart.Curves[0], players, ticks.Median)
			if ticks.Asked > 0 {
				chart.Level = &draw.Guide{Name: "asked " + format.Precise(ticks.Asked), At: ticks.Asked}
			}
		}
		if frames := result.FramesPerSecond; frames != nil {
			addPoint(&chart.Curves[1], players, frames.Median)
			addPoint(&chart.Curves[2], players, frames.Worst)
		}
	}
	return chart
}

func latencyAgainstPlayers(sweep []runs.Result, limit *runs.Limit) draw.Chart {
	chart := againstPlayers(sweep, limit, "No command was answered.", "p50", "p99")
	for _, result := range sweep {
		if ms := curve.RoundTrips(result); ms != nil {
			addPoint(&chart.Curves[0], float64(curve.PlayersInRoom(result)), ms.P50)
			addPoint(&chart.Curves[1], float64(curve.PlayersInRoom(result)), ms.P99)
		}
	}
	return chart
}

// latencyByPercentile takes one step along its axis for each further nine, as far as there are samples for.
func latencyByPercentile(result runs.Result) draw.Chart {
	percentile := func(nines float64) float64 { return 100 - 100/math.Pow(10, nines) }
	var line draw.Curve
	if ms := curve.RoundTrips(result); ms != nil {
		line.Name = format.Plural(ms.Count, "answer")
		for step := 0.0; step <= 60 && math.Pow(10, step/20) <= float64(ms.Histogram.Count()); step++ {
			addPoint(&line, step/20, ms.Histogram.Percentile(max(1, percentile(step/20))))
		}
	}
	label := func(nines float64) string { return "p" + format.Precise(math.Round(percentile(nines)*10)/10) }
	return draw.Chart{X: draw.Axis{Label: label}, Curves: []draw.Curve{line}, Empty: "No command was answered."}
}
