package draw

import (
	"math"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Size is an area of the terminal, in cells.
type Size struct{ Width, Height int }

// Inside is the area that a panel of this size leaves for its body.
func (s Size) Inside() Size { return Size{Width: max(0, s.Width-4), Height: max(0, s.Height-2)} }

// Top cuts the area into so many lines and the rest.
func (s Size) Top(height int) (top, rest Size) {
	height = min(max(0, height), s.Height)
	return Size{s.Width, height}, Size{s.Width, s.Height - height}
}

// Left cuts the area into so many columns and the rest.
func (s Size) Left(width int) (left, rest Size) {
	width = min(max(0, width), s.Width)
	return Size{width, s.Height}, Size{s.Width - width, s.Height}
}

func spaces(count int) string { return strings.Repeat(" ", max(0, count)) }

// Pad cuts or fills a line to a width.
func Pad(line string, width int) string {
	line = ansi.Truncate(line, max(0, width), "…")
	return line + spaces(width-ansi.StringWidth(line))
}

// Ends sets two texts at the ends of a line. The left one gives way.
func Ends(left, right string, width int) string {
	return Pad(Pad(left, width-ansi.StringWidth(right))+right, width)
}

// Fit cuts or fills a block to a size.
func Fit(block string, size Size) string {
	lines := make([]string, max(0, size.Height))
	copy(lines, strings.Split(block, "\n"))
	for i, line := range lines {
		lines[i] = Pad(line, size.Width)
	}
	return Stack(lines...)
}

// Stack sets blocks one under another.
func Stack(blocks ...string) string { return strings.Join(blocks, "\n") }

// Beside sets blocks side by side.
func Beside(blocks ...string) string { return lipgloss.JoinHorizontal(lipgloss.Top, blocks...) }

// Wrap breaks text into lines between words, and not at the hyphens of a flag or a code.
func Wrap(text string, width int) string {
	const unbreakable = "\u2011"
	text = ansi.Wordwrap(strings.ReplaceAll(text, "-", unbreakable), max(1, width), "")
	return ansi.Hardwrap(strings.ReplaceAll(text, unbreakable, "-"), max(1, width), true)
}

// Panel draws a titled border around a body.
func Panel(title, body string, size Size) string {
	inside := size.Inside()
	title = " " + ansi.Truncate(title, max(0, inside.Width-2), "…") + " "
	rule := func(width int) string { return strings.Repeat("─", max(0, width)) }
	lines := []string{Muted.Render("╭─") + Heading.Render(title) + Muted.Render(rule(size.Width-3-ansi.StringWidth(title))+"╮")}
	side := Muted.Render("│")
	for line := range strings.SplitSeq(Fit(body, inside), "\n") {
		lines = append(lines, side+" "+line+" "+side)
	}
	return Stack(append(lines, Muted.Render("╰"+rule(size.Width-2)+"╯"))...)
}

// Notice fills an area that has nothing else to show with a few centred sentences.
func Notice(size Size, sentences ...string) string {
	text := Wrap(Stack(sentences...), min(size.Width, 70))
	return Fit(lipgloss.Place(size.Width, size.Height, lipgloss.Center, lipgloss.Center, text), size)
}

// Bar draws a share, where 1 is all, to an eighth of a cell.
func Bar(share float64, width int) string {
	if !(share > 0) || width < 1 {
		return spaces(width)
	}
	eighths := int(math.Round(min(share, 1) * float64(width) * 8))
	return Pad(strings.Repeat("█", eighths/8)+[]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8], width)
}

// Smallest is the least terminal in which screens are drawn.
var Smallest = Size{Width: 60, Height: 18}

// TooSmall returns what to show in place of a screen that does not fit, or "" if it does.
func TooSmall(size Size) string {
	if size.Width >= Smallest.Width && size.Height >= Smallest.Height {
		return ""
	}
	return Notice(size, "Make the terminal larger, or press q.")
}
