package reports

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// guide is the colour of what is drawn only to compare with.
var guide = color.NRGBA{R: 128, G: 136, B: 148, A: 255}

type drawing int

const (
	asLine drawing = iota
	asDots
	asLineWithDots
	asDashes
	// asTriangles stand out from dots by shape as well as colour.
	asTriangles
	// asRanges joins each pair of points, and asMarks is a vertical line at each x.
	asRanges
	asMarks
)

// series is named in the legend, and never beside its points, so that no labels can collide.
type series struct {
	name   string
	color  color.Color
	as     drawing
	points plotter.XYs
}

// scale is an axis of an XY chart. ticks, if set, replace the round values.
type scale struct {
	axis
	log   bool
	ticks []plot.Tick
}

func xyChart(title string, x, y scale, all ...series) []chart {
	all = slices.DeleteFunc(all, func(s series) bool { return len(s.points) == 0 })
	if !slices.ContainsFunc(all, func(s series) bool { return s.as != asMarks && s.as != asDashes }) {
		return nil
	}
	c := chart{title: title, height: 280}
	var xs, ys []float64
	for _, s := range all {
		if s.name != "" {
			c.legend = append(c.legend, legendEntry{s.name, s.color})
		}
		for _, point := range s.points {
			xs = append(xs, point.X)
			if s.as != asMarks {
				ys = append(ys, point.Y)
			}
		}
	}
	c.plot = func(width vg.Length) *plot.Plot {
		p := newPlot()
		y.fit(&p.Y, ys)
		ticks := x.fit(&p.X, xs)
		p.X.Tick.Marker = thinned(ticks, (width*0.85-labelWidth(y.write(p.Y.Max))-3*letterSize)/vg.Length(len(ticks)))
		p.Add(levelLines())
		for _, s := range all {
			p.Add(s)
		}
		return p
	}
	return []chart{c}
}

func (s scale) fit(target *plot.Axis, values []float64) []plot.Tick {
	s.measure(target, slices.Max(values))
	ticks := s.ticks
	if s.log {
		least := slices.Min(append(slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return value <= 0 }), target.Max))
		first, last := math.Floor(math.Log10(least)), math.Ceil(math.Log10(target.Max))
		target.Scale = plot.LogScale{}
		target.Min = math.Pow(10, first)
		target.Max = max(target.Max, math.Pow(10, first+1))
		for power := first; power <= last && math.Pow(10, power) <= target.Max; power += math.Ceil((last - first) / 9) {
			ticks = append(ticks, plot.Tick{Value: math.Pow(10, power), Label: s.write(math.Pow(10, power))})
		}
	}
	if ticks != nil {
		target.Tick.Marker = plot.ConstantTicks(ticks)
	}
	return target.Tick.Marker.Ticks(target.Min, target.Max)
}

// Plot leaves out the points that a log scale has no place for.
func (s series) Plot(canvas draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&canvas)
	var points []vg.Point
	for _, point := range s.points {
		if point.X >= p.X.Min && (point.Y >= p.Y.Min || s.as == asMarks) {
			points = append(points, vg.Point{X: x(point.X), Y: y(max(point.Y, p.Y.Min))})
		}
	}
	stroke := draw.LineStyle{Color: s.color, Width: 2}
	if s.as == asDashes || s.as == asMarks {
		stroke.Width, stroke.Dashes = 1.2, []vg.Length{5, 4}
	}
	if s.as == asLine || s.as == asLineWithDots || s.as == asDashes {
		canvas.StrokeLines(stroke, points)
	}
	for i, point := range points {
		switch {
		case s.as == asDots || s.as == asLineWithDots || s.as == asLine && len(points) == 1:
			canvas.DrawGlyphNoClip(draw.GlyphStyle{Color: s.color, Radius: 3.5, Shape: draw.CircleGlyph{}}, point)
		case s.as == asTriangles:
			canvas.DrawGlyphNoClip(draw.GlyphStyle{Color: s.color, Radius: 7, Shape: draw.PyramidGlyph{}}, point)
		case s.as == asRanges && i%2 == 1:
			canvas.StrokeLines(stroke, points[i-1:i+1])
		case s.as == asMarks:
			canvas.StrokeLine2(stroke, point.X, canvas.Min.Y, point.X, canvas.Max.Y)
		}
	}
}

func (s *series) add(x, y float64) { s.points = append(s.points, plotter.XY{X: x, Y: y}) }

// addCharts adds a section of pictures, which the formats without any leave out.
func (p *Page) addCharts(title string, charts ...[]chart) {
	if all := slices.Concat(charts...); len(all) > 0 {
		p.sections = append(p.sections, section{title: title, charts: all})
	}
}
