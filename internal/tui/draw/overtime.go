package draw

import (
	"fmt"
	"math"

	"github.com/roomscope/roomscope/runs"
)

// Clock writes a time from the start of a run as minutes and seconds.
func Clock(seconds float64) string { return fmt.Sprintf("%d:%02d", int(seconds)/60, int(seconds)%60) }

// shortestPause, in seconds, is more than the rounding of points that follow one another.
const shortestPause = 0.02

func overTime(name string, series runs.Series, value func(runs.Point) (y float64, measured bool)) Curve {
	curve := Curve{Name: name}
	for i, point := range series {
		// No line is drawn across the pause between two rooms.
		if i > 0 && point.AtSeconds > series[i-1].AtSeconds+series[i-1].Seconds+shortestPause {
			curve.Points = append(curve.Points, XY{point.AtSeconds, math.NaN()})
		}
		y, measured := value(point)
		if !measured {
			y = math.NaN()
		}
		curve.Points = append(curve.Points, XY{point.AtSeconds + point.Seconds, y})
	}
	return curve
}

// PaceOverTime charts the ticks and frames that the mean player got each second.
func PaceOverTime(series runs.Series) Chart {
	// A protocol without ticks has none to draw, but a room that stalls has a true zero.
	ticking := false
	for _, point := range series {
		ticking = ticking || point.Ticks > 0
	}
	return Chart{X: Axis{Label: Clock}, Empty: "No player is in yet.", Curves: []Curve{
		overTime("ticks", series, func(p runs.Point) (float64, bool) {
			return float64(p.Ticks) / p.PlayerSeconds, ticking && p.PlayerSeconds > 0
		}),
		overTime("frames", series, func(p runs.Point) (float64, bool) { return float64(p.Frames) / p.PlayerSeconds, p.PlayerSeconds > 0 }),
	}}
}

// LatencyOverTime charts how long commands took to be answered.
func LatencyOverTime(series runs.Series) Chart {
	return Chart{X: Axis{Label: Clock}, Empty: "No command has been answered.", Curves: []Curve{
		overTime("mean", series, func(p runs.Point) (float64, bool) { return p.CommandMsSum / float64(p.Answers), p.Answers > 0 }),
		overTime("slowest", series, func(p runs.Point) (float64, bool) { return p.CommandMsMax, p.Answers > 0 }),
	}}
}

// ChartPanel draws a chart in a panel.
func ChartPanel(title string, chart Chart, size Size) string {
	return Panel(title, chart.View(size.Inside()), size)
}
