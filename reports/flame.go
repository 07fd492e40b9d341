package reports

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

const flameRow vg.Length = 19

const (
	flameMostRows = 24
	// Boxes under this share would be a hair wide.
	flameThinnest = 0.003
)

var flameKinds = []string{"game code", "serialising", "sending", "storage", "garbage collection"}

// flameColor is translucent, so that a name can be read on it on a light page and a dark one.
func flameColor(kinds []string, kind string) color.Color {
	i := slices.Index(kinds, kind)
	if i < 0 {
		return faint
	}
	tint := palette[i].(color.NRGBA)
	tint.A = 130
	return tint
}

type flameBox struct {
	*profiles.Frame
	row         int
	left, right float64
}

type flameBoxes struct {
	boxes []flameBox
	// kinds are those that have a colour.
	kinds []string
}

func (b *flameBoxes) place(frame *profiles.Frame, row int, left, total float64) {
	share := float64(frame.Value) / total
	if share < flameThinnest || row >= flameMostRows {
		return
	}
	b.boxes = append(b.boxes, flameBox{frame, row, left, left + share})
	for _, callee := range frame.Callees {
		b.place(callee, row+1, left, total)
		left += float64(callee.Value) / total
	}
}

func (b *flameBoxes) Plot(canvas draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&canvas)
	for _, box := range b.boxes {
		left, right, bottom := x(100*box.left), x(100*box.right), y(float64(box.row))
		fillBox(canvas, flameColor(b.kinds, box.Kind), left, bottom+1, max(right-1, left+0.5), y(float64(box.row+1)))
		if right-left > 3*letterSize {
			canvas.FillText(lettering(), vg.Point{X: left + 3, Y: bottom + 4}, shorten(box.Name, right-left-8))
		}
	}
}

func flameChart(title, along string, root *profiles.Frame, kinds []string) chart {
	placed := &flameBoxes{kinds: kinds}
	placed.place(root, 0, 0, float64(root.Value))
	rows := slices.MaxFunc(placed.boxes, func(a, b flameBox) int { return a.row - b.row }).row + 1
	flame := chart{title: title, height: flameRow*vg.Length(rows) + axisDepth, plot: func(vg.Length) *plot.Plot {
		drawn := newPlot()
		drawn.HideY()
		drawn.X.Label.Text = along
		drawn.X.Min, drawn.X.Max = 0, 100
		drawn.Y.Min, drawn.Y.Max = 0, float64(rows)
		drawn.Add(placed)
		return drawn
	}}
	for _, kind := range kinds {
		flame.legend = append(flame.legend, legendEntry{kind, flameColor(kinds, kind)})
	}
	return flame
}

// WithFlame returns the page with a flame graph after its other charts.
func (p Page) WithFlame(name string, root *profiles.Frame) Page {
	if root.Value <= 0 {
		return p
	}
	along, rest := "Share of the samples (%)", "runtime and meter"
	if slices.ContainsFunc(root.Callees, isUnsampled) {
		along, rest = "Share of the runtime's CPU (%)", "runtime, meter and outside JavaScript"
	}
	flame := flameChart("Flame graph of "+name, along, root, flameKinds)
	flame.legend = append(flame.legend, legendEntry{rest, faint})
	at := len(p.sections)
	for i, s := range p.sections {
		if len(s.charts) > 0 {
			at = i + 1
		}
	}
	p.sections = slices.Insert(slices.Clone(p.sections), at, section{title: "Where the time goes", charts: []chart{flame}})
	return p
}

func isUnsampled(frame *profiles.Frame) bool {
	return frame.Kind == runs.OutsideJS || frame.Kind == runs.Compression
}
