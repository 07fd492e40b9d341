package tui

import (
	"math"
	"slices"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
	"github.com/roomscope/roomscope/internal/view/curve"
	"github.com/roomscope/roomscope/runs"
)

// sweepOf returns the results that one curve may join with the chosen one, the smallest room first.
func sweepOf(results []runs.Result, chosen runs.Result) []runs.Result {
	return curve.BySize(results, func(r runs.Result) bool {
		return !r.Refused && curve.Shape(r) == curve.Shape(chosen)
	})
}

func knee(sweep []runs.Result, limit *runs.Limit) *draw.Guide {
	players := curve.Knee(sweep, limit)
	// Where the machine gave way, or the seats ran out, the room itself has shown no knee.
	if players == 0 || limit != nil && limit.GaveWay != "room" {
		return nil
	}
	return &draw.Guide{Name: "knee " + format.Count(players), At: float64(players)}
}

func againstPlayers(sweep []runs.Result, limit *runs.Limit, names ...string) draw.Chart {
	chart := draw.Chart{X: draw.Axis{Label: format.Count[float64], FromZero: true}, Upright: knee(sweep, limit)}
	for _, name := range names {
		chart.Curves = append(chart.Curves, draw.Curve{Name: name})
	}
	return chart
}

func addPoint(line *draw.Curve, x, y float64) {
	line.Points = append(line.Points, draw.XY{X: x, Y: y})
}

func ticksAgainstPlayers(sweep []runs.Result, limit *runs.Limit) draw.Chart {
	chart := againstPlayers(sweep, limit, "ticks", "frames", "worst")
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
	chart := againstPlayers(sweep, limit, "p50", "p99")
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
	return draw.Chart{X: draw.Axis{Label: label}, Curves: []draw.Curve{line}}
}

// threadAgainstPlayers leaves out results that had several rooms on the thread, or a profiler.
func threadAgainstPlayers(sweep []runs.Result, limit *runs.Limit) draw.Chart {
	chart := againstPlayers(sweep, limit, "one room")
	for _, result := range sweep {
		used := result.Runtime
		if used != nil && used.ThreadPercent != nil && result.Turnout.RoomsPlanned == 1 && len(result.Profiles) == 0 {
			addPoint(&chart.Curves[0], float64(curve.PlayersInRoom(result)), *used.ThreadPercent)
		}
	}
	return chart
}

type titledChart struct {
	title string
	draw.Chart
}

func withPoints(charts ...titledChart) []titledChart {
	return slices.DeleteFunc(charts, func(chart titledChart) bool { return !chart.HasPoints() })
}

// sweepCharts are those of a result's room at several sizes. There are none if it was played at only one.
func sweepCharts(run *runs.Run, result runs.Result) []titledChart {
	sweep := sweepOf(run.Results, result)
	if limit := run.Limit; limit != nil && limit.Seats > 0 {
		// No room ever had more players than its seats.
		sweep = slices.DeleteFunc(sweep, func(r runs.Result) bool { return curve.PlayersInRoom(r) > limit.Seats })
	}
	if len(sweep) == 0 || curve.PlayersInRoom(sweep[0]) == curve.PlayersInRoom(sweep[len(sweep)-1]) {
		return nil
	}
	ticks := slices.ContainsFunc(sweep, func(r runs.Result) bool { return r.TicksPerSecond != nil })
	return withPoints(
		titledChart{format.Either(ticks, "Ticks", "Frames") + " a second against players", ticksAgainstPlayers(sweep, run.Limit)},
		titledChart{"Round trip, ms, against players", latencyAgainstPlayers(sweep, run.Limit)},
		titledChart{"% of a thread against players", threadAgainstPlayers(sweep, run.Limit)})
}

func resultCharts(result runs.Result) []titledChart {
	name := format.Text(result.Name)
	return withPoints(
		titledChart{"Round trip, ms, by percentile: " + name, latencyByPercentile(result)},
		titledChart{"Round trip, ms, over time: " + name, draw.LatencyOverTime(result.Series)})
}

// gameCharts are against players where the run has several sizes, and otherwise of its first result.
func gameCharts(run *runs.Run) []titledChart {
	if len(run.Results) == 0 {
		return nil
	}
	if charts := sweepCharts(run, run.Results[0]); len(charts) > 0 {
		return charts
	}
	return resultCharts(run.Results[0])
}

// chartGrid fills an area with charts, so many abreast.
func chartGrid(charts []titledChart, abreast int, size draw.Size) string {
	rows := slices.Collect(slices.Chunk(charts, abreast))
	var blocks []string
	for i, row := range rows {
		var area, cell draw.Size
		area, size = size.Top(size.Height / (len(rows) - i))
		var panels []string
		for j, chart := range row {
			cell, area = area.Left(area.Width / (len(row) - j))
			panels = append(panels, draw.ChartPanel(chart.title, chart.Chart, cell))
		}
		blocks = append(blocks, draw.Beside(panels...))
	}
	return draw.Stack(blocks...)
}
