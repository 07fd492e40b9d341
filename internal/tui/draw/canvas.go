package draw

import (
	"math"
	"strings"

	"charm.land/lipgloss/v2"
)

// A braille character is a cell of two dots by four.
const (
	dotsAcross   = 2
	dotsDown     = 4
	brailleBlank = 0x2800
)

var brailleDots = [dotsDown][dotsAcross]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

type cell struct {
	dots, mark rune
	style      *lipgloss.Style
}

// canvas is drawn on in shares of its width and height, from the bottom left.
type canvas struct {
	Size
	cells []cell
}

func newCanvas(size Size) *canvas { return &canvas{size, make([]cell, size.Width*size.Height)} }

// onCanvas brings a share that is off the scale to its edge.
func onCanvas(share float64) float64 {
	if math.IsNaN(share) {
		return 0
	}
	return min(max(share, 0), 1)
}

// dotRow counts dots from the top to a share of a height.
func dotRow(share float64, height int) int {
	return int(math.Round((1 - onCanvas(share)) * float64(height*dotsDown-1)))
}

func (c *canvas) locate(at XY) (_ *cell, dot rune) {
	x := int(math.Round(onCanvas(at.X) * float64(c.Width*dotsAcross-1)))
	y := dotRow(at.Y, c.Height)
	return &c.cells[y/dotsDown*c.Width+x/dotsAcross], brailleDots[y%dotsDown][x%dotsAcross]
}

// line sets one dot in every so many between two places.
func (c *canvas) line(from, to XY, every int, style *lipgloss.Style) {
	from = XY{onCanvas(from.X), onCanvas(from.Y)}
	to = XY{onCanvas(to.X), onCanvas(to.Y)}
	steps := max(1, math.Ceil(max(math.Abs(to.X-from.X)*float64(c.Width*dotsAcross), math.Abs(to.Y-from.Y)*float64(c.Height*dotsDown))))
	for step := 0.0; step <= steps; step += float64(every) {
		cell, dot := c.locate(XY{from.X + (to.X-from.X)*step/steps, from.Y + (to.Y-from.Y)*step/steps})
		cell.dots |= dot
		if cell.mark == 0 {
			cell.style = style
		}
	}
}

func (c *canvas) mark(at XY, mark rune, style *lipgloss.Style) {
	cell, _ := c.locate(at)
	cell.mark, cell.style = mark, style
}

func (c *canvas) row(y int) string {
	var out, run strings.Builder
	cells := c.cells[y*c.Width:][:c.Width]
	for x, cell := range cells {
		switch {
		case cell.style == nil:
			out.WriteString(" ")
			continue
		case cell.mark != 0:
			run.WriteRune(cell.mark)
		default:
			run.WriteRune(brailleBlank + cell.dots)
		}
		if x+1 == len(cells) || cells[x+1].style != cell.style {
			out.WriteString(cell.style.Render(run.String()))
			run.Reset()
		}
	}
	return out.String()
}
