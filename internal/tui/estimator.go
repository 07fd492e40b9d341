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
	"github.com/roomscope/roomscope/internal/view/card"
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
		addSources(estimate.CostLines, s.measured.CostLines)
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
		s.typed = nil
		if s.measured != nil {
			s.switchSource()
		}
		if chosen.run != nil && card.Of(chosen.run) != nil && slices.ContainsFunc(chosen.run.Results, isPriced) {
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

func isPriced(result runs.Result) bool { return result.PerMatch != nil && !result.Refused }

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
	i := slices.IndexFunc(results, isPriced)
	if i < 0 {
		s.problem = "No run that measured a match is chosen. Press 2, and choose or start one."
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
	used := slices.DeleteFunc(slices.Clone(s.estimate.Lines), func(line estimator.Line) bool { return line.Quantity == 0 })
	// The bill has a heading, the plan and a last line as well as its meters.
	wanted := max(len(s.dials()), len(used)+3) + 2
	upper, lower := size.Top(min(wanted, 12, max(8, size.Height-11)))
	below := s.below(lower)
	upper.Height = size.Height - heightOf(below)
	inputs, bill := upper.Left(min(44, max(30, size.Width*9/20)))
	return draw.Stack(draw.Beside(s.dialsPanel(inputs), billPanel(s.estimate, bill)), below,
		draw.Pad(" "+notPricedLine(s.estimate, size.Width-1), size.Width), draw.Pad(" "+s.caution(), size.Width))
}

// below has as much of the dearest lines, the levers and the hosts as fits, and then the chart.
// It may be shorter than the area.
func (s *estimatorScreen) below(size draw.Size) string {
	const mostRows, leastChart = 6, 10
	var blocks []string
	for _, panel := range []func(e estimator.Estimate, most, width int) string{linesPanel, leversPanel, hostsPanel} {
		for most := mostRows; most > 1 && !s.charting; most-- {
			if block := panel(s.estimate, most, size.Width); block != "" && heightOf(block) <= size.Height {
				blocks = append(blocks, block)
				size.Height -= heightOf(block)
				break
			}
		}
	}
	if blocks == nil || size.Height >= leastChart {
		blocks = append(blocks, billChartPanel(s.estimate, size))
	}
	return draw.Stack(blocks...)
}

func (s *estimatorScreen) dialsPanel(size draw.Size) string {
	title, dials := "The game, modelled", s.dials()
	valueWidth := len(estimator.Lockstep)
	for _, d := range dials {
		if d.value != nil {
			valueWidth = max(valueWidth, len(d.text()))
		}
	}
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
		{Name: "c", Short: "chart", Long: "Show the bill against matches a day, in place of the tables"}, source,
		{Name: "o", Short: "report", Long: "Read the whole estimate, with its assumptions"}, moveKey,
	}
}
