package tui

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
	"github.com/roomscope/roomscope/reports"
	"github.com/roomscope/roomscope/runs"
)

// estimatorScreen prices a game again on every change to one of its numbers.
type estimatorScreen struct {
	chosen chosenMsg
	game   estimator.Game
	peak   float64
	// measured, if set, is priced as played, in place of the game.
	measured *runs.Result
	played   estimator.Played

	estimate estimator.Estimate
	problem  string
	cursor   draw.Cursor
	// typed is nil unless a number is being typed.
	typed    *string
	charting bool
}

func newEstimatorScreen() *estimatorScreen {
	s := &estimatorScreen{game: estimator.NewGame(), peak: estimator.DefaultPeak}
	g := &s.game
	g.Mode = estimator.Sync
	g.MatchesPerDay = 1000
	g.Players = 10
	g.MatchSeconds = 600
	g.MessagesPerMinute = 120
	s.price()
	return s
}

// price keeps the last estimate, and says why, if the inputs are refused.
func (s *estimatorScreen) price() (priced bool) {
	var estimate estimator.Estimate
	var err error
	if s.measured != nil {
		estimate, err = s.chosen.run.PriceList().EstimateMeasured(*s.measured.PerMatch, s.played, s.peak)
		estimate.NotPriced = s.chosen.run.NotPriced(*s.measured)
	} else {
		estimate, err = estimator.ListPrices().EstimateGame(s.game, s.peak)
	}
	if err == nil {
		s.estimate, s.problem = estimate, ""
		return true
	}
	s.problem = err.Error()
	if bad, is := errors.AsType[*estimator.FieldError](err); is {
		if i := slices.IndexFunc(s.dials(), func(d dial) bool { return d.field == bad.Field }); i >= 0 {
			s.problem = s.dials()[i].label + " " + bad.Problem
		}
	}
	return false
}

// set undoes a change that cannot be priced, so that the bill is always that of the numbers shown.
func (s *estimatorScreen) set(d dial, value float64) {
	before := *d.value
	*d.value = value
	if !s.price() {
		*d.value = before
	}
}

func (s *estimatorScreen) Typing() bool { return s.typed != nil }

func (s *estimatorScreen) Update(msg tea.Msg) tea.Cmd {
	if chosen, is := msg.(chosenMsg); is {
		s.chosen = chosen
		if s.measured != nil {
			s.typed = nil
			s.switchSource()
		}
	}
	key, dials := keyOf(msg), s.dials()
	switch d := dials[s.cursor.Row]; {
	case s.typed != nil:
		s.typeInto(d, msg)
	case key == "m":
		s.switchSource()
	case key == "c":
		s.charting = !s.charting
	case key == "o":
		return send(openMsg{&pager{title: "Estimate", text: textOf(reports.Estimate(s.estimate))}})
	case d.value == nil && (direction(key) != 0 || key == "enter"):
		s.game.Mode = modes[cycle(slices.Index(modes, s.game.Mode), cmp.Or(direction(key), 1), len(modes))]
		s.price()
	case direction(key) != 0:
		s.set(d, d.stepped(direction(key)))
	case key == "enter":
		s.typed = new("")
	case key != "":
		s.problem = ""
		s.cursor.Move(key, len(dials))
	}
	return nil
}

func (s *estimatorScreen) typeInto(d dial, msg tea.Msg) {
	switch key := keyOf(msg); {
	case key == "esc", key == "enter" && *s.typed == "":
		s.typed, s.problem = nil, ""
	case key == "enter":
		value, err := d.parse(*s.typed)
		if err != nil {
			s.problem = d.label + " " + err.Error()
			return
		}
		s.typed = nil
		s.set(d, value)
	default:
		*s.typed = edit(*s.typed, msg)
	}
}

// switchSource goes between the game's shape and what the chosen run measured.
func (s *estimatorScreen) switchSource() {
	s.cursor = draw.Cursor{}
	if s.measured != nil {
		s.measured = nil
		s.price()
		return
	}
	var results []runs.Result
	if s.chosen.run != nil {
		results = s.chosen.run.Results
	}
	i := slices.IndexFunc(results, func(result runs.Result) bool { return result.PerMatch != nil })
	if i < 0 {
		s.problem = "No run that measured a match is chosen. Press 1, and choose or start one."
		return
	}
	s.measured = &results[i]
	played := cmp.Or(s.measured.Played, &estimator.Played{MatchesPerDay: s.game.MatchesPerDay})
	s.played = estimator.Played{
		MatchesPerDay: played.MatchesPerDay,
		MatchSeconds:  cmp.Or(played.MatchSeconds, s.game.MatchSeconds),
		WakeSeconds:   cmp.Or(played.WakeSeconds, s.game.WakeSeconds),
	}
	if model := s.measured.PerMatch; model.Whole != nil {
		s.played.MatchSeconds = cmp.Or(played.MatchSeconds, model.Seconds)
	}
	if !s.price() {
		s.measured = nil
	}
}

// caution is the first thing to know before trusting the bill, if anything.
func (s *estimatorScreen) caution() string {
	switch {
	case s.problem != "":
		return draw.Bad.Render(format.Text(s.problem))
	case s.measured != nil && s.measured.PerMatch.Whole == nil && s.chosen.run.Verdict != runs.Pass:
		return draw.Warn.Render("The run did not pass. A room that stays awake is not in this bill.")
	case len(s.estimate.Warnings) > 0:
		return draw.Warn.Render(format.Plural(len(s.estimate.Warnings), "warning") + " (press o): " + format.Text(s.estimate.Warnings[0]))
	}
	text := "An estimate at the prices of " + s.estimate.PricesAsOf + ", not an invoice."
	if s.estimate.Basis != "" {
		text = "An estimate."
	}
	if s.estimate.LogBytes > 0 {
		text += " A log is ~" + format.Count(s.estimate.LogBytes) + " bytes."
	}
	return draw.Muted.Render(strings.TrimSpace(text + " " + s.estimate.Basis))
}

func (s *estimatorScreen) View(size draw.Size) string {
	size, _ = size.Top(size.Height - 2)
	upper, lower := size.Top(min(12, max(8, size.Height-11)))
	inputs, bill := upper.Left(min(44, size.Width*9/20))
	top := draw.Beside(s.dialsPanel(inputs), billPanel(s.estimate, bill))
	caution := draw.Stack(draw.Pad(" "+notPricedLine(s.estimate, size.Width-1), size.Width),
		draw.Pad(" "+s.caution(), size.Width))
	if len(s.estimate.CostLines) > 0 && !s.charting {
		return draw.Stack(top, s.linesView(lower), caution)
	}
	if lower.Height >= 24 {
		tables, chart := lower.Top(8)
		levers, hosts := tables.Left(size.Width / 2)
		return draw.Stack(top, draw.Beside(leversPanel(s.estimate, levers), hostsPanel(s.estimate, hosts)), billChartPanel(s.estimate, chart), caution)
	}
	if s.charting {
		return draw.Stack(top, billChartPanel(s.estimate, lower), caution)
	}
	// Two panels do not fit the shortest terminals.
	if lower.Height < 8 {
		return draw.Stack(top, leversPanel(s.estimate, lower), caution)
	}
	levers, hosts := lower.Top(max(4, lower.Height-7))
	return draw.Stack(top, leversPanel(s.estimate, levers), hostsPanel(s.estimate, hosts), caution)
}

// linesView shows the dearest lines, and the advice and the chart as far as there is room.
func (s *estimatorScreen) linesView(size draw.Size) string {
	if size.Height < 9 {
		return linesPanel(s.estimate, size)
	}
	if size.Height < 30 {
		lines, levers := size.Top(size.Height * 3 / 5)
		return draw.Stack(linesPanel(s.estimate, lines), leversPanel(s.estimate, levers))
	}
	lines, rest := size.Top(10)
	levers, chart := rest.Top(6)
	return draw.Stack(linesPanel(s.estimate, lines), leversPanel(s.estimate, levers), billChartPanel(s.estimate, chart))
}

func (s *estimatorScreen) dialsPanel(size draw.Size) string {
	const valueWidth = 11
	title, dials := "The game, modelled", s.dials()
	if s.measured != nil {
		title = "Measured: " + format.Text(s.measured.Name)
	}
	return draw.Panel(title, draw.Table{
		Columns: []draw.Column{{}, {Width: valueWidth, Right: true}},
		Rows:    len(dials),
		Cells: func(row int) []string {
			switch d := dials[row]; {
			case d.value == nil:
				return []string{d.label, string(s.game.Mode)}
			case row == s.cursor.Row && s.typed != nil:
				return []string{d.label, withCaret(*s.typed, valueWidth)}
			default:
				return []string{d.label, d.text()}
			}
		},
	}.View(&s.cursor, size.Inside()), size)
}

func (s *estimatorScreen) Keys() []draw.Key {
	if s.typed != nil {
		return []draw.Key{{Name: "enter", Short: "set"}, {Name: "esc", Short: "cancel"}}
	}
	source := draw.Key{Name: "m", Short: "measured", Long: "Price what the chosen run measured"}
	if s.measured != nil {
		source = draw.Key{Name: "m", Short: "modelled", Long: "Price a game from its shape"}
	}
	return []draw.Key{
		{Name: "←→", Short: "change", Long: "Step the number down or up"}, {Name: "enter", Short: "type", Long: "Type a number, or a time such as 90s"},
		{Name: "c", Short: "chart", Long: "Show the bill against matches a day, where it does not fit as well"}, source,
		{Name: "o", Short: "report", Long: "Read the whole estimate, with its assumptions"}, moveKey,
	}
}
