package tui

import (
	"cmp"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
	"github.com/roomscope/roomscope/runs"
)

// screen fills the space between the tabs and the footer.
type screen interface {
	// Update is given keys only while the screen is in front, and every other message always.
	Update(tea.Msg) tea.Cmd
	View(draw.Size) string
	Keys() []draw.Key
}

// typist is a screen that at times takes every key as text.
type typist interface{ Typing() bool }

// openMsg puts a screen in front of the tab's own, and closeMsg takes it away.
type (
	openMsg  struct{ screen screen }
	closeMsg struct{}
)

// chosenMsg gives every screen the run that was chosen in Runs. The zero value is no run.
type chosenMsg struct {
	dir string
	run *runs.Run
	err error
}

// absence says why there is no run to show, or is empty if there is one.
func (c chosenMsg) absence() string {
	switch {
	case c.err != nil:
		return format.Text(c.err.Error())
	case c.run == nil:
		return "There is no run to show yet. Press 1, and then m to measure."
	}
	return ""
}

func send(msg tea.Msg) tea.Cmd { return func() tea.Msg { return msg } }

// keyOf names the key that a message holds, if any.
func keyOf(msg tea.Msg) string {
	if key, pressed := msg.(tea.KeyPressMsg); pressed {
		return key.String()
	}
	return ""
}

// direction is -1 for the key that goes back, 1 for the one that goes on, and otherwise 0.
func direction(key string) int {
	switch key {
	case "left", "h":
		return -1
	case "right", "l":
		return 1
	}
	return 0
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// cycle steps through so many places, and round from the last to the first.
func cycle(at, by, count int) int { return (at + by + count) % cmp.Or(count, 1) }

func noticePanel(title string, size draw.Size, sentences ...string) string {
	return draw.Panel(title, draw.Notice(size.Inside(), sentences...), size)
}

// labelled is a line of a list of facts.
func labelled(label, value string) string { return draw.Muted.Render(draw.Pad(label, 22)) + value }

var (
	moveKey = draw.Key{Name: "↑↓", Short: "move", Long: "Move; also j k, PgUp PgDn, and g G for the ends"}
	backKey = draw.Key{Name: "esc", Short: "back", Long: "Go back"}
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
