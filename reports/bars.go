package reports

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	// mostBars is as many named bars as can be read at a glance.
	mostBars            = 10
	barPitch  vg.Length = 34
	axisDepth vg.Length = 50
)

// bar is one figure of a chart. A value that is not known is nil, and is not drawn as zero.
type bar struct {
	label string
	value *float64
	// kind is an index into the chart's kinds, and picks the colour.
	kind int
}

func highest(bars []bar) (most float64) {
	for _, b := range bars {
		if b.value != nil {
			most = max(most, *b.value)
		}
	}
	return most
}

// legendOf names the kinds that are there, unless all bars are of the first.
func legendOf(bars []bar, kinds []string) (legend []legendEntry) {
	if !slices.ContainsFunc(bars, func(b bar) bool { return b.kind > 0 }) {
		return nil
	}
	for kind, name := range kinds {
		if slices.ContainsFunc(bars, func(b bar) bool { return b.kind == kind }) {
			legend = append(legend, legendEntry{name, palette[kind]})
		}
	}
	return legend
}

// barChart draws the first bars from the top down, each under its label, so that long labels fit a phone.
func barChart(title string, values axis, bars []bar, kinds ...string) chart {
	if len(bars) > mostBars {
		title, bars = fmt.Sprintf("%s: the first %d", title, mostBars), bars[:mostBars]
	}
	return chart{
		title: title, height: barPitch*vg.Length(len(bars)) + axisDepth, legend: legendOf(bars, kinds),
		plot: func(width vg.Length) *plot.Plot {
			p := newPlot()
			p.HideY()
			p.Y.Min, p.Y.Max = 0, float64(len(bars))
			values.measure(&p.X, highest(bars))
			if ticks := p.X.Tick.Marker.Ticks(0, p.X.Max); len(ticks) > 1 {
				// Zero goes unlabelled: it is the left edge.
				p.X.Tick.Marker = thinned(ticks, width*0.8*vg.Length((ticks[1].Value-ticks[0].Value)/p.X.Max))[1:]
			}
			p.Add(namedBars{bars, values.write})
			return p
		},
	}
}

type namedBars struct {
	bars  []bar
	write func(float64) string
}

func (n namedBars) Plot(canvas draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&canvas)
	for i, b := range n.bars {
		top, figure := y(float64(len(n.bars)-i))-letterSize*1.3, optional(b.value, n.write)
		canvas.FillText(lettering(), vg.Point{X: x(0), Y: top}, shorten(b.label, canvas.Size().X-labelWidth(figure)-labelGap))
		right := lettering()
		right.XAlign = draw.XRight
		canvas.FillText(right, vg.Point{X: canvas.Max.X, Y: top}, figure)
		if b.value != nil && *b.value > 0 {
			fillBox(canvas, palette[b.kind], x(0), top-12, max(x(*b.value), x(0)+1), top-2)
		}
	}
}

// columnChart draws every bar from left to right, and labels as many as there is room for.
func columnChart(title, along string, values axis, bars []bar, kinds ...string) chart {
	legend := legendOf(bars, kinds)
	if slices.ContainsFunc(bars, func(b bar) bool { return b.value == nil }) {
		legend = append(legend, legendEntry{"No data", faint})
	}
	return chart{
		title: title, height: 220, legend: legend,
		plot: func(width vg.Length) *plot.Plot {
			p := newPlot()
			values.measure(&p.Y, highest(bars))
			p.X.Label.Text, p.X.Min, p.X.Max = along, -0.5, float64(len(bars))-0.5
			ticks := make([]plot.Tick, len(bars))
			for i, b := range bars {
				ticks[i] = plot.Tick{Value: float64(i), Label: shorten(b.label, width/4)}
			}
			// The value axis and the last label's overhang take their share of the width.
			room := width*0.85 - labelWidth(values.write(p.Y.Max)) - 3*letterSize
			p.X.Tick.Marker = thinned(ticks, room/vg.Length(max(1, len(bars))))
			p.Add(levelLines(), columns(bars))
			return p
		},
	}
}

type columns []bar

func (c columns) Plot(canvas draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&canvas)
	pitch := x(1) - x(0)
	half := min(pitch*0.38, 24)
	for i, b := range c {
		switch middle := x(float64(i)); {
		case b.value == nil:
			fillBox(canvas, faint, middle-pitch/2, y(0), middle+pitch/2, canvas.Max.Y)
		case *b.value > 0:
			fillBox(canvas, palette[b.kind], middle-half, y(0), middle+half, max(y(*b.value), y(0)+1))
		}
	}
}
