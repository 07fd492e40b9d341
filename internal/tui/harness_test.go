package tui

import (
	"reflect"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// user drives the app by keys. Every command is run to its end at once, so nothing depends on timing.
type user struct {
	t    *testing.T
	app  *app
	quit bool
}

// offline has no way to launch a run or to read from Cloudflare.
func offline(runsDir string) outside {
	return outside{runsDir: runsDir, now: func() time.Time { return noon }, findGame: func() gameHere { return gameHere{} }}
}

func newUser(t *testing.T, world outside) *user {
	u := &user{t: t, app: newApp(world)}
	u.run(u.app.Init())
	return u.resize(80, 24)
}

func (u *user) run(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	msg := cmd()
	// A batch and a sequence are both lists of commands, but only the first has an exported type.
	if list := reflect.ValueOf(msg); list.CanConvert(reflect.TypeFor[tea.BatchMsg]()) {
		for _, cmd := range list.Convert(reflect.TypeFor[tea.BatchMsg]()).Interface().(tea.BatchMsg) {
			u.run(cmd)
		}
		return
	}
	u.quit = u.quit || reflect.TypeOf(msg) == reflect.TypeFor[tea.QuitMsg]()
	_, next := u.app.Update(msg)
	u.run(next)
}

func (u *user) resize(width, height int) *user {
	u.run(send(tea.WindowSizeMsg{Width: width, Height: height}))
	return u
}

var namedKeys = map[string]rune{
	"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "backspace": tea.KeyBackspace,
	"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight, "pgdown": tea.KeyPgDown,
}

// press takes names of keys, and types any other word letter by letter.
func (u *user) press(words string) *user {
	for word := range strings.FieldsSeq(words) {
		if code, named := namedKeys[word]; named {
			u.run(send(tea.KeyPressMsg{Code: code}))
			continue
		}
		for _, letter := range word {
			u.run(send(tea.KeyPressMsg{Code: letter, Text: string(letter)}))
		}
	}
	return u
}

// screen is what a terminal without colour shows. It fails unless that is filled exactly.
func (u *user) screen() string {
	u.t.Helper()
	text := ansi.Strip(u.app.View().Content)
	lines := strings.Split(text, "\n")
	for _, line := range lines {
		if size := u.app.size; len(lines) != size.Height || ansi.StringWidth(line) != size.Width {
			u.t.Fatalf("the screen does not fill %v:\n%s", size, text)
		}
	}
	return text
}

func (u *user) sees(texts ...string) *user {
	u.t.Helper()
	screen := u.screen()
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(screen), " "), text) {
			u.t.Errorf("no %q in:\n%s", text, screen)
		}
	}
	return u
}
