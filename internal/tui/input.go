package tui

import (
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
)

// edit returns a line of text after a key or a paste.
func edit(text string, msg tea.Msg) string {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		return text + format.Text(msg.Content)
	case tea.KeyPressMsg:
		switch msg.String() {
		case "backspace":
			_, last := utf8.DecodeLastRuneInString(text)
			return text[:len(text)-last]
		case "ctrl+u":
			return ""
		}
		return text + format.Text(msg.Text)
	}
	return text
}

// withCaret shows text that is being typed, by its end if it is too long.
func withCaret(text string, width int) string {
	if over := ansi.StringWidth(text) + 1 - width; over > 0 {
		text = ansi.TruncateLeft(text, over+1, "…")
	}
	return text + draw.Accent.Render("▏")
}
