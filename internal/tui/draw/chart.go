package draw

import (
	"math"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/roomscope/roomscope/internal/format"
)

// XY is a point of a curve. A Y of NaN was not measured, and breaks the curve.
type XY struct{ X, Y float64 }

// Curve is one line of a chart.
type Curve struct {
	Name   string
	Points []XY
}

// Guide is a dotted line right across a chart, at one value.
type Guide struct {
	Name string
	At   float64
}

// Axis says how to scale and label values.
type Axis struct {
	// Label writes a value with its unit. Without one, it is a plain number.
	Label func(float64) string
	Log   bool
	// FromZero is for X. A Y axis that is not logarithmic always starts there.
	FromZero bool

	least, most float64
}

// Chart draws curves. The first is drawn on top, and each has a mark as well as a colour.
type Chart struct {
	X, Y   Axis
	Curves []Curve
	// Level is a guide at a Y, and Upright one at an X.
	Level, Upright *Guide
	// Empty is shown when no curve has a point.
	Empty string
}

var (
	curveStyles = []lipgloss.Style{Accent, Warn, Good, Other, Bad}
	curveMarks  = []rune("●▲■◆×")
)

// markedPoints is the most points of a curve that each get its mark. A longer one has it at its end.
const markedPoints = 12

// View draws the chart with its axes and legend.
func (c Chart) View(size Size) string {
	if !c.scale() {
		return Notice(size, Muted.Render(c.Empty))
	}
	legend := c.legend(size.Width)
	height := size.Height - 1 - len(legend)
	labels, margin := c.Y.rowLabels(height)
	if height < 2 || size.Width-margin < 8 {
		return Notice(size, Muted.Render("No room for the chart."))
	}
	plot := newCanvas(Size{size.Width - margin - 1, height})
	c.paint(plot)
	var lines []string
	for y, label := range labels {
		rule := "│"
		if label != "" {
			rule = "┤"
		}
		lines = append(lines, Muted.Render(spaces(margin-ansi.StringWidth(label))+label+rule)+plot.row(y))
	}
	lines = append(lines, spaces(margin+1)+Muted.Render(c.X.columnLabels(plot.Width)))
	return Fit(Stack(append(lines, legend...)...), size)
}

func (c Chart) drawable(point XY) bool { return c.X.holds(point.X) && c.Y.holds(point.Y) }

// scale sets the ranges of the axes, and reports whether there is anything to draw.
func (c *Chart) scale() bool {
	var xs, ys []float64
	for _, curve := range c.Curves {
		for _, point := range curve.Points {
			// A stretch with no figure stays on the axis, so that an old one is not taken for the latest.
			if c.X.holds(point.X) {
				xs = append(xs, point.X)
			}
			if c.drawable(point) {
				ys = append(ys, point.Y)
			}
		}
	}
	if len(ys) == 0 {
		return false
	}
	if c.Level != nil {
		ys = append(ys, c.Level.At)
	}
	if c.Upright != nil && c.X.holds(c.Upright.At) {
		xs = append(xs, c.Upright.At)
	} else {
		c.Upright = nil
	}
	if c.X.FromZero {
		xs = append(xs, 0)
	}
	c.X.least, c.X.most = slices.Min(xs), slices.Max(xs)
	c.Y.least, c.Y.most = 0, roundUp(slices.Max(ys))
	if c.Y.Log {
		c.Y.least = math.Pow(10, math.Floor(math.Log10(slices.Min(ys))))
		c.Y.most = max(10*c.Y.least, math.Pow(10, math.Ceil(math.Log10(slices.Max(ys)))))
	}
	return true
}

// roundUp gives the top of an axis: a round number whose half is round too.
func roundUp(value float64) float64 {
	if value <= 0 {
		return 1
	}
	unit := math.Pow(10, math.Floor(math.Log10(value)))
	steps := []float64{1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8, 10}
	at, _ := slices.BinarySearch(steps, min(10, value/unit))
	return steps[at] * unit
}

func (c Chart) paint(plot *canvas) {
	if c.Level != nil {
		plot.line(XY{0, c.Y.share(c.Level.At)}, XY{1, c.Y.share(c.Level.At)}, 4, &Muted)
	}
	if c.Upright != nil {
		plot.line(XY{c.X.share(c.Upright.At), 0}, XY{c.X.share(c.Upright.At), 1}, 2, &Muted)
	}
	place := func(point XY) XY { return XY{c.X.share(point.X), c.Y.share(point.Y)} }
	for i, curve := range slices.Backward(c.Curves) {
		style, mark := &curveStyles[i%len(curveStyles)], curveMarks[i%len(curveMarks)]
		var drawn []XY
		for n, point := range curve.Points {
			if !c.drawable(point) {
				continue
			}
			from := point
			if n > 0 && c.drawable(curve.Points[n-1]) {
				from = curve.Points[n-1]
			}
			plot.line(place(from), place(point), 1, style)
			drawn = append(drawn, place(point))
		}
		if len(curve.Points) > markedPoints {
			drawn = drawn[max(0, len(drawn)-1):]
		}
		for _, at := range drawn {
			plot.mark(at, mark, style)
		}
	}
}

func (c Chart) legend(width int) (lines []string) {
	var entries []string
	for i, curve := range c.Curves {
		if slices.ContainsFunc(curve.Points, c.drawable) {
			entries = append(entries, curveStyles[i%len(curveStyles)].Render(string(curveMarks[i%len(curveMarks)]))+" "+curve.Name)
		}
	}
	if c.Level != nil {
		entries = append(entries, Muted.Render("┄ "+c.Level.Name))
	}
	if c.Upright != nil {
		entries = append(entries, Muted.Render("┊ "+c.Upright.Name))
	}
	for _, entry := range entries {
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+columnGap+entry) <= width {
			lines[last] += columnGap + entry
		} else {
			lines = append(lines, entry)
		}
	}
	return lines
}

func (a Axis) holds(value float64) bool {
	return !math.IsNaN(value) && !math.IsInf(value, 0) && (!a.Log || value > 0)
}

// share is how far along the axis a value lies.
func (a Axis) share(value float64) float64 {
	switch {
	case a.least == a.most:
		return 0.5
	case a.Log:
		return math.Log(value/a.least) / math.Log(a.most/a.least)
	}
	return (value - a.least) / (a.most - a.least)
}

func (a Axis) labelAt(share float64) string {
	value := a.least + share*(a.most-a.least)
	if a.Log {
		value = a.least * math.Pow(a.most/a.least, share)
	}
	if a.Label == nil {
		return strings.TrimSuffix(format.Number(value), ".0")
	}
	return a.Label(value)
}

// rowLabels labels the top row, the bottom one and, in a tall chart, the middle or each power of ten.
func (a Axis) rowLabels(height int) (labels []string, widest int) {
	labels = make([]string, max(2, height))
	labels[0], labels[len(labels)-1] = a.labelAt(1), a.labelAt(0)
	parts := 2
	if a.Log {
		parts = int(math.Round(math.Log10(a.most / a.least)))
	}
	for part := 1; part < parts && height > 2*parts; part++ {
		share := float64(part) / float64(parts)
		labels[dotRow(share, height)/dotsDown] = a.labelAt(share)
	}
	return labels, lipgloss.Width(Stack(labels...))
}

// columnLabels labels both ends, and the middle if there is room.
func (a Axis) columnLabels(width int) string {
	first, middle, last := a.labelAt(0), a.labelAt(0.5), a.labelAt(1)
	start := (width - ansi.StringWidth(middle)) / 2
	switch {
	case a.least == a.most:
		return spaces(start) + middle
	case start > max(ansi.StringWidth(first), ansi.StringWidth(last))+2 && middle != first && middle != last:
		first = Pad(first, start) + middle
	}
	return Ends(first, last, width)
}

// HasPoints reports whether there is anything to draw.
func (c Chart) HasPoints() bool { return c.scale() }
