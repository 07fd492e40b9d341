package reports

import (
	"bytes"
	"image/color"
	"slices"
	"sort"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/roomscope/roomscope/internal/format"
)

// A chart is laid out afresh for each width, so that its letters keep their size on a phone.
const (
	wideChart   vg.Length = 900
	narrowChart vg.Length = 320
	mailChart   vg.Length = 400
	letterSize  vg.Length = 12
	labelGap    vg.Length = 12
	pngDPI                = 3 * 72
)

var (
	// palette is Okabe and Ito's, which colour-blind readers can tell apart.
	palette = []color.Color{rgb(0x0072b2), rgb(0xe69f00), rgb(0x009e73), rgb(0xcc79a7), rgb(0x56b4e9), rgb(0xd55e00)}
	ink     = rgb(0x39424e)
	// faint is translucent, to suit both a light and a dark page.
	faint = color.NRGBA{R: 128, G: 136, B: 148, A: 64}
)

func rgb(hex uint32) color.Color {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// chart is any gonum plot that can be laid out for a width.
type chart struct {
	title  string
	height vg.Length
	// legend is drawn above the plot, where it covers no data.
	legend []legendEntry
	plot   func(width vg.Length) *plot.Plot
}

type legendEntry struct {
	name  string
	color color.Color
}

// axis says what is measured, with its unit, and how a value is written.
type axis struct {
	title string
	write func(float64) string
}

func (c chart) svg(width vg.Length) ([]byte, error) {
	canvas := vgsvg.New(width, c.heightAt(width))
	c.draw(draw.New(canvas))
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	return out.Bytes(), err
}

func (c chart) png(width vg.Length) ([]byte, error) {
	canvas := vgimg.NewWith(vgimg.UseWH(width, c.heightAt(width)), vgimg.UseDPI(pngDPI))
	c.draw(draw.New(canvas))
	var out bytes.Buffer
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(&out)
	return out.Bytes(), err
}

func (c chart) heightAt(width vg.Length) vg.Length {
	_, legendHeight := c.placeLegend(width)
	return c.height + legendHeight
}

// placeLegend returns each entry's distance from the top left corner, and the height of them all.
func (c chart) placeLegend(width vg.Length) (places []vg.Point, height vg.Length) {
	const line = letterSize * 1.7
	var next vg.Point
	for _, entry := range c.legend {
		length := 1.5*letterSize + labelWidth(entry.name)
		if next.X > 0 && next.X+length > width {
			next = vg.Point{Y: next.Y + line}
		}
		places, height = append(places, next), next.Y+line
		next.X += length + labelGap
	}
	return places, height
}

func (c chart) draw(canvas draw.Canvas) {
	const margin = 4
	width := canvas.Size().X
	places, legendHeight := c.placeLegend(width)
	for i, entry := range c.legend {
		x, y := margin+places[i].X, canvas.Max.Y-places[i].Y-letterSize-margin
		fillBox(canvas, entry.color, x, y, x+letterSize*0.8, y+letterSize*0.8)
		canvas.FillText(lettering(), vg.Point{X: x + letterSize*1.2, Y: y - 2}, shorten(entry.name, width-2*letterSize))
	}
	c.plot(width).Draw(draw.Crop(canvas, margin, -margin, margin, -margin-legendHeight))
}

func lettering() text.Style {
	return text.Style{Color: ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: letterSize}, Handler: plot.DefaultTextHandler}
}

// newPlot returns an empty plot in the style that all charts share.
func newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	for _, a := range []*plot.Axis{&p.X, &p.Y} {
		a.Label.TextStyle.Font = lettering().Font
		a.Label.TextStyle.Color = ink
		a.Label.Padding = 6
		a.Tick.Label.Font, a.Tick.Label.Color = lettering().Font, ink
		a.Color, a.Tick.Color, a.Tick.Length, a.Padding = faint, faint, 4, 0
		a.Width, a.Tick.Width = 1, 1
	}
	return p
}

// measure makes an axis run from zero to at least most, with round values that are written alike.
func (a axis) measure(target *plot.Axis, most float64) {
	if most <= 0 {
		most = 1
	}
	target.Label.Text, target.Min, target.Max = a.title, 0, most*1.05
	ticks := slices.DeleteFunc(plot.DefaultTicks{}.Ticks(0, target.Max), plot.Tick.IsMinor)
	for i, tick := range ticks {
		ticks[i].Label = a.write(tick.Value)
	}
	target.Tick.Marker = plot.ConstantTicks(ticks)
}

// thinned keeps as many evenly spaced ticks as have room, when neighbours are pitch apart.
func thinned(ticks []plot.Tick, pitch vg.Length) (kept plot.ConstantTicks) {
	var widest vg.Length
	for _, tick := range ticks {
		widest = max(widest, labelWidth(tick.Label))
	}
	for i := 0; i < len(ticks); i += int((widest+labelGap)/pitch) + 1 {
		kept = append(kept, ticks[i])
	}
	return kept
}

func levelLines() plot.Plotter {
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color, grid.Horizontal.Width = nil, faint, 0.7
	return grid
}

// labelWidth allows for a browser that draws, in another font, the wide letters that ours lacks.
func labelWidth(label string) vg.Length {
	width := lettering().Width(label)
	for _, letter := range label {
		if letter > 0x2000 && ansi.StringWidth(string(letter)) > 1 {
			width += letterSize * 0.6
		}
	}
	return width
}

func shorten(label string, width vg.Length) string {
	label = strings.TrimSpace(format.Text(label))
	if labelWidth(label) <= width {
		return label
	}
	tooMany := sort.Search(ansi.StringWidth(label), func(cells int) bool { return labelWidth(ansi.Truncate(label, cells, "…")) > width })
	return ansi.Truncate(label, tooMany-1, "…")
}

func fillBox(canvas draw.Canvas, fill color.Color, left, bottom, right, top vg.Length) {
	canvas.FillPolygon(fill, []vg.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}})
}
