package tui

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
	"github.com/roomscope/roomscope/internal/view/profileview"
	"github.com/roomscope/roomscope/profiles"
)

// The panes of the profile screen.
const (
	functionsPane = iota
	callersPane
	calleesPane
	panes
)

// profileScreen shows a profile's top functions, and the callers and callees of one.
type profileScreen struct {
	chosen chosenMsg
	// results names those that were profiled.
	results []string
	opened  profileview.Opened
	err     error

	byTotal bool
	pane    int
	cursors [panes]draw.Cursor
	calls   [panes][]profiles.Call
}

func (s *profileScreen) Update(msg tea.Msg) tea.Cmd {
	if chosen, is := msg.(chosenMsg); is {
		*s = profileScreen{chosen: chosen}
		if chosen.run == nil {
			return nil
		}
		for _, result := range chosen.run.Results {
			if len(result.Profiles) > 0 {
				s.results = append(s.results, result.Name)
			}
		}
		s.open("")
	}
	switch key := keyOf(msg); {
	case key == "r" && len(s.results) > 0:
		s.open(s.results[cycle(slices.Index(s.results, s.opened.Result), 1, len(s.results))])
	case key == "" || len(s.opened.Functions) == 0:
	case key == "s":
		s.byTotal = !s.byTotal
		s.sort()
	case direction(key) != 0:
		s.pane = cycle(s.pane, direction(key), panes)
		for s.pane != functionsPane && len(s.calls[s.pane]) == 0 {
			s.pane = cycle(s.pane, direction(key), panes)
		}
	case s.pane == functionsPane:
		s.cursors[functionsPane].Move(key, len(s.opened.Functions))
		s.choose(s.cursors[functionsPane].Row)
	case key == "enter" && len(s.calls[s.pane]) > 0:
		name := s.calls[s.pane][s.cursors[s.pane].Row].Name
		s.choose(max(0, slices.IndexFunc(s.opened.Functions, func(f profiles.Function) bool { return f.Name == name })))
	case key == "esc":
		s.pane = functionsPane
	default:
		s.cursors[s.pane].Move(key, len(s.calls[s.pane]))
	}
	return nil
}

func (s *profileScreen) open(result string) {
	s.opened, s.err = profileview.OpenInRun(s.chosen.dir, s.chosen.run, result)
	if s.err == nil {
		s.opened = s.opened.Folded()
		s.opened.Summary = profileview.OfAllCPU(s.opened.Summary, s.opened.Saved)
	}
	s.sort()
}

func (s *profileScreen) sort() {
	slices.SortFunc(s.opened.Functions, func(a, b profiles.Function) int {
		own, total := cmp.Compare(b.Flat, a.Flat), cmp.Compare(b.Cum, a.Cum)
		if s.byTotal {
			own, total = total, own
		}
		return cmp.Or(own, total, cmp.Compare(a.Name, b.Name))
	})
	s.pane = functionsPane
	if len(s.opened.Functions) > 0 {
		s.choose(0)
	}
}

func (s *profileScreen) choose(function int) {
	s.cursors[functionsPane].Row = function
	s.cursors[callersPane] = draw.Cursor{}
	s.cursors[calleesPane] = draw.Cursor{}
	s.calls[callersPane], s.calls[calleesPane] = profiles.Calls(s.opened.Profile, s.opened.Functions[function].Name)
}

func percent(value float64) string { return format.Percent(value / 100) }

func (s *profileScreen) View(size draw.Size) string {
	switch {
	case s.chosen.absence() != "":
		return noticePanel("Profile", size, s.chosen.absence())
	case len(s.results) == 0:
		return noticePanel("Profile", size, "This run has no profile.", "", "Press 1, and then m to measure, or n for another job with Profile set to cpu.")
	case s.err != nil:
		return noticePanel("Profile", size, format.Text(s.err.Error()))
	case len(s.opened.Functions) == 0:
		return noticePanel("Profile", size, "The profile has no samples, as the room was idle. Profile a busier room, or for longer.")
	}
	mostCalls := max(len(s.calls[callersPane]), len(s.calls[calleesPane]))
	upper, lower := size.Top(max(size.Height*2/3, size.Height-mostCalls-3))
	left, right := lower.Left(size.Width / 2)
	name := format.Text(s.opened.Functions[s.cursors[functionsPane].Row].Name)
	switch callers, callees := len(s.calls[callersPane]), len(s.calls[calleesPane]); {
	case callers+callees == 0:
		return s.functionsPanel(size)
	case callers == 0:
		return draw.Stack(s.functionsPanel(upper), s.callsPanel(calleesPane, "Callees of "+name, lower))
	case callees == 0:
		return draw.Stack(s.functionsPanel(upper), s.callsPanel(callersPane, "Callers of "+name, lower))
	}
	return draw.Stack(s.functionsPanel(upper), draw.Beside(s.callsPanel(callersPane, "Callers of "+name, left), s.callsPanel(calleesPane, "Callees of "+name, right)))
}

func (s *profileScreen) functionsPanel(size draw.Size) string {
	const barWidth = 12
	own, total := "Own▼", "Total"
	if s.byTotal {
		own, total = "Own", "Total▼"
	}
	table := draw.Table{
		Columns: []draw.Column{{Title: "Function"}, {Title: own, Width: 5, Right: true}, {Width: barWidth}, {Title: total, Width: 6, Right: true}, {Title: "Where", From: 70}},
		Rows:    len(s.opened.Functions),
		Cells: func(row int) []string {
			function, where := s.opened.Functions[row], ""
			if function.File != "" {
				where = fmt.Sprintf("%s:%d", format.Text(function.File), function.Line)
			}
			bar := draw.Bar(function.FlatPercent/100, barWidth)
			// The chosen row is in reverse video, where a bar would read as its opposite.
			if row == s.cursors[functionsPane].Row {
				bar = strings.Repeat("━", len([]rune(strings.TrimSpace(bar))))
			}
			return []string{format.Text(function.Name), percent(function.FlatPercent), draw.Warn.Render(bar), percent(function.CumPercent), draw.Muted.Render(where)}
		},
	}
	kinds := kindsView(s.opened.Kinds, size.Inside().Width)
	title := fmt.Sprintf("%s: %s profile", format.Text(s.opened.Result), format.Text(s.opened.Saved.Kind))
	if s.opened.Samples > 0 {
		title += ", " + format.Plural(s.opened.Samples, "sample")
	}
	if s.opened.Saved.OutsideJSPercent != nil {
		title += ", as shares of all the CPU"
	}
	if profileview.TooFew(s.opened.Samples) {
		kinds = draw.Stack(kinds, draw.Warn.Render("Too few samples to trust the functions' shares."))
	}
	_, rest := size.Inside().Top(heightOf(kinds))
	return draw.Panel(title, draw.Stack(kinds, table.View(&s.cursors[functionsPane], rest)), size)
}

// kindsView is a bar of all the kinds of work, over its legend.
func kindsView(kinds []profiles.Kind, width int) string {
	marks := []string{"█", "▓", "▒", "░"}
	styles := []lipgloss.Style{draw.Accent, draw.Warn, draw.Good, draw.Other, draw.Bad}
	var bar, line string
	var legend []string
	var sofar float64
	for i, kind := range kinds {
		mark, style := marks[i%len(marks)], styles[i%len(styles)]
		sofar += kind.Percent
		cells := int(math.Round(sofar*float64(width)/100)) - lipgloss.Width(bar)
		bar += style.Render(strings.Repeat(mark, max(0, cells)))
		entry := style.Render(mark) + " " + kind.Name + " " + draw.Bold.Render(percent(kind.Percent))
		if lipgloss.Width(line+entry) > width {
			legend = append(legend, strings.TrimSpace(line))
			line = ""
		}
		line += entry + "  "
	}
	return draw.Stack(slices.Concat([]string{bar}, legend, []string{strings.TrimSpace(line)})...)
}

func (s *profileScreen) callsPanel(pane int, title string, size draw.Size) string {
	calls := s.calls[pane]
	var cursor *draw.Cursor
	if pane == s.pane {
		cursor, title = &s.cursors[pane], "▸ "+title
	}
	return draw.Panel(title, draw.Table{
		Columns: []draw.Column{{Title: "Function"}, {Title: "Of all", Width: 6, Right: true}},
		Rows:    len(calls),
		Cells: func(row int) []string {
			return []string{format.Text(calls[row].Name), percent(calls[row].Percent * s.opened.Saved.Sampled())}
		},
	}.View(cursor, size.Inside()), size)
}

func (*profileScreen) Keys() []draw.Key {
	return []draw.Key{
		{Name: "←→", Short: "pane", Long: "Move between the functions, the callers and the callees"},
		{Name: "enter", Short: "follow", Long: "Go to the caller or callee"},
		{Name: "s", Short: "sort", Long: "Sort by own share, or by the total with all that is called"},
		{Name: "r", Short: "next result", Long: "Show the profile of the run's next result"}, moveKey,
	}
}
