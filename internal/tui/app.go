package tui

import (
	"fmt"
	"path/filepath"
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
	"github.com/roomscope/roomscope/runs"
)

type tab struct {
	name string
	screen
}

// The tabs that the app itself has to know.
const (
	gameTab = iota
	runsTab
)

// showMsg goes to a tab.
type showMsg struct{ tab int }

// app holds the tabs, and hands each message to the screens that it is for.
type app struct {
	runs    *runsScreen
	form    *startForm
	tabs    []tab
	current int
	// over is the screen in front of the current tab's, if any.
	over    screen
	helping bool
	size    draw.Size
	// chosenDir is the run that the other tabs have been given, or will be once it is read.
	chosenDir string
}

func newApp(world outside) *app {
	list := &runsScreen{outside: world}
	return &app{runs: list, form: newStartForm(world), tabs: []tab{
		{"Game", &gameScreen{outside: world}}, {"Runs", list}, {"Limits", &limitsScreen{}}, {"Rooms", &roomsScreen{outside: world}},
		{"Profile", &profileScreen{}}, {"Estimator", newEstimatorScreen()},
	}}
}

func (a *app) Init() tea.Cmd { return a.runs.list() }

func (a *app) front() screen {
	if a.over != nil {
		return a.over
	}
	return a.tabs[a.current].screen
}

func (a *app) typing() bool {
	typist, types := a.front().(typist)
	return types && typist.Typing()
}

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return a, a.press(msg)
	case tea.PasteMsg:
		return a, a.front().Update(msg)
	case tea.WindowSizeMsg:
		a.size = draw.Size{Width: msg.Width, Height: msg.Height}
	case openMsg:
		a.over = msg.screen
	case startMsg:
		a.form.open(msg.kind, a.runs.here)
		a.over = a.form
	case showMsg:
		return a, a.show(msg.tab)
	case finishedMsg:
		if msg.problem == "" {
			a.current = gameTab
		}
	case closeMsg:
		a.over = nil
	case listedMsg:
		a.chosenDir = ""
	case chosenMsg:
		if msg.dir != a.chosenDir {
			return a, nil
		}
	}
	var cmds []tea.Cmd
	for _, tab := range a.tabs {
		cmds = append(cmds, tab.Update(msg))
	}
	if a.over != nil {
		cmds = append(cmds, a.over.Update(msg))
	}
	return a, tea.Batch(append(cmds, a.readChosen())...)
}

func (a *app) press(msg tea.KeyPressMsg) tea.Cmd {
	switch key := msg.String(); {
	case key == "ctrl+c":
		return tea.Quit
	case a.typing():
		return a.front().Update(msg)
	case key == "q":
		return tea.Quit
	case a.helping || key == "?":
		a.helping = !a.helping
	case key == "tab":
		return a.show(cycle(a.current, 1, len(a.tabs)))
	case key == "shift+tab":
		return a.show(cycle(a.current, -1, len(a.tabs)))
	case len(key) == 1 && key[0] >= '1' && int(key[0]-'1') < len(a.tabs):
		return a.show(int(key[0] - '1'))
	case key == "esc" && a.over != nil:
		a.over = nil
	default:
		return a.front().Update(msg)
	}
	return nil
}

func (a *app) show(tab int) tea.Cmd {
	a.current, a.over = tab, nil
	return a.readChosen()
}

// readChosen waits until another tab needs the run, so that moving through the list reads nothing.
func (a *app) readChosen() tea.Cmd {
	dir := a.runs.chosenDir()
	if a.current == runsTab || a.runs.seeking || dir == a.chosenDir {
		return nil
	}
	a.chosenDir = dir
	return func() tea.Msg {
		run, err := runs.Read(dir)
		return chosenMsg{dir, run, err}
	}
}

var appKeys = []draw.Key{
	{Name: "1-6 tab", Long: "Go to a screen. Each shows the run that is chosen in Runs"},
	{Name: "?", Short: "keys", Long: "Show or hide this help"},
	{Name: "q", Short: "quit", Long: "Quit; also ctrl+c"},
}

func (a *app) View() tea.View {
	content := draw.TooSmall(a.size)
	if content == "" {
		size, _ := a.size.Top(a.size.Height - 2)
		body, keys, always := a.front().View(size), a.front().Keys(), appKeys
		if a.helping {
			body = draw.Help(slices.Concat(keys, appKeys), size)
		} else if a.typing() {
			always = nil
		}
		content = draw.Stack(a.header(), body, draw.Footer(keys, always, a.size.Width))
	}
	return tea.View{Content: content, AltScreen: true}
}

func (a *app) header() string {
	var tabs string
	for i, tab := range a.tabs {
		if i == a.current {
			tabs += draw.Selected.Bold(true).Render(fmt.Sprintf(" %d %s ", i+1, tab.name))
		} else {
			tabs += fmt.Sprintf(" %s %s ", draw.Muted.Render(fmt.Sprint(i+1)), tab.name)
		}
	}
	name := draw.Heading.Render("roomscope") + " "
	if dir := a.runs.chosenDir(); dir != "" && a.size.Width >= 100 {
		name = draw.Muted.Render(format.Text(filepath.Base(dir))) + "  " + name
	}
	if ansi.StringWidth(tabs+name) > a.size.Width {
		name = ""
	}
	return draw.Ends(tabs, name, a.size.Width)
}
