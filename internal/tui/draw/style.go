// Package draw lays text out for a terminal: panels, tables, charts and key help.
// A block is lines joined by newlines, and whatever is given a size fills exactly that size.
package draw

import (
	"strings"

	"charm.land/lipgloss/v2"
)

// The colours are mid-tones, which read on light and dark backgrounds alike, so the terminal
// need not be asked which it has. None carries meaning alone: a word or a mark goes with it.
var (
	Accent = coloured("#2f88d8")
	Good   = coloured("#13976f")
	Warn   = coloured("#b87a00")
	Bad    = coloured("#e0533d")
	Other  = coloured("#b565b0")
	Muted  = coloured("#838383")

	Bold     = lipgloss.NewStyle().Bold(true)
	Heading  = Accent.Bold(true)
	Selected = Accent.Reverse(true)
)

func coloured(hex string) lipgloss.Style { return lipgloss.NewStyle().Foreground(lipgloss.Color(hex)) }

// Outcome writes a verdict or a severity in capitals and in its colour.
func Outcome[T ~string](outcome T) string {
	style := Warn
	switch outcome {
	case "pass":
		style = Good
	case "fail":
		style = Bad
	}
	return style.Bold(true).Render(strings.ToUpper(string(outcome)))
}

// Unknown stands for a figure that was not measured.
const Unknown = "–"

// Optional writes a figure that may not have been measured.
func Optional[T any](figure *T, write func(T) string) string {
	if figure == nil {
		return Unknown
	}
	return write(*figure)
}
