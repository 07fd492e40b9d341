package tui

import (
	"fmt"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/tui/draw"
	"github.com/roomscope/roomscope/internal/view/card"
	"github.com/roomscope/roomscope/reports"
)

// gameScreen opens on the chosen run's card, with its dearest lines, survival and curves below.
// Without a run it says how to get one for the game in this folder.
type gameScreen struct {
	outside
	here gameHere
	// ready is set once it is known what there is to show.
	ready  bool
	chosen chosenMsg
	// card is nil for a run of the bench, which has only its report.
	card   *card.Card
	report pager
	scroll scroll
}

func (s *gameScreen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case listedMsg:
		*s = gameScreen{outside: s.outside, here: msg.here, ready: len(msg.dirs) == 0}
	case chosenMsg:
		*s = gameScreen{outside: s.outside, here: s.here, ready: true, chosen: msg}
		if msg.run != nil {
			s.card = card.Of(msg.run)
			s.report = pager{title: filepath.Base(msg.dir), text: textAfterCard(reports.Run(msg.run))}
		}
	}
	switch key := keyOf(msg); {
	case key == "m":
		return send(startMsg{job.KindMeasure})
	case key == "r":
		return send(startMsg{kindRecord})
	case key == "n":
		return send(startMsg{})
	case s.card == nil:
		return s.report.Update(msg)
	case key == "o":
		return send(openMsg{&s.report})
	default:
		s.scroll.move(key)
	}
	return nil
}

func (s *gameScreen) View(size draw.Size) string {
	switch {
	case !s.ready:
		return noticePanel("Game", size, draw.Muted.Render("Reading the runs…"))
	case s.chosen.err != nil:
		return noticePanel("Game", size, s.chosen.absence())
	case s.chosen.run == nil:
		return noticePanel("Game", size, s.firstSteps()...)
	}
	_, rest := size.Top(1)
	if s.card == nil {
		return draw.Stack(draw.Pad(s.origin(size.Width), size.Width), s.report.View(rest))
	}
	lines := strings.Split(s.panels(rest), "\n")
	shown := s.scroll.window(lines, rest.Height)
	more := ""
	if below := len(lines) - s.scroll.top - len(shown); below > 0 {
		more = draw.Heading.Render(" ↓ ") + draw.Muted.Render(format.Plural(below, "more line")+" ")
	}
	return draw.Stack(draw.Ends(s.origin(size.Width), more, size.Width), draw.Fit(draw.Stack(shown...), rest))
}

func (s *gameScreen) firstSteps() []string {
	press := func(key, what string) string { return "Press " + draw.Heading.Render(key) + " to " + what }
	const noRuns = "No runs have been saved in this folder yet."
	switch here := s.here; {
	case here.problem != "":
		return []string{draw.Bad.Render(here.problem), "", "Mend the scenario, and then press m to measure the game."}
	case here.scenario != "" && here.isProject:
		return []string{
			draw.Bold.Render(format.Text(here.scenario) + " plays " + here.about + "."), noRuns, "",
			press("m", "measure the game: what a room holds, whether it survives, and what it costs."),
		}
	case here.isProject:
		return []string{
			draw.Bold.Render("This project has no " + job.UsualScenarioFile + "."), noRuns, "",
			press("r", "play it once in your browser, which writes its scenario."), "Then press m to measure it.",
		}
	}
	return []string{
		draw.Bold.Render("There is no wrangler project here."), noRuns, "",
		"Start roomscope in your game's folder to measure it.",
		press("m", "measure Roomscope's own bench on this machine."), press("6", "price a game from its shape."),
	}
}

// origin says which run this is, and whether the scenario has moved on.
func (s *gameScreen) origin(width int) string {
	run := s.chosen.run
	started := run.StartedAt.In(s.now().Location()).Format("Jan 02 15:04")
	line := draw.Muted.Render(fmt.Sprintf(" %s, %s", format.Text(run.Command), started))
	switch here := s.here; {
	case s.card == nil:
		return line + draw.Muted.Render(" · this run is not of a game's scenario")
	case here.scenario == "":
	case here.edited.After(run.StartedAt):
		return line + draw.Warn.Render(" · "+format.Text(here.scenario)+" was saved since")
	case here.about != "" && width >= 90:
		return line + draw.Muted.Render(" · "+format.Text(here.scenario)+" has "+here.about)
	}
	return line
}

// panels is all that the run has to show, each panel as tall as its content. The curves take any height left over.
func (s *gameScreen) panels(size draw.Size) string {
	const leastChart, mostChart, narrowestChart = 11, 22, 38
	run := s.chosen.run
	blocks := []string{fittedPanel(cardTitle(*s.card, size.Width), cardBody(*s.card, size.Width), size.Width)}
	for _, block := range []string{dearestPanel(run, size.Width), survivalPanel(run, size.Width)} {
		if block != "" {
			blocks = append(blocks, block)
		}
	}
	charts := gameCharts(run)
	abreast := max(1, size.Width/narrowestChart)
	if rows := (len(charts) + abreast - 1) / abreast; rows > 0 {
		left := size.Height - heightOf(draw.Stack(blocks...))
		height := rows * min(mostChart, max(leastChart, left/rows))
		blocks = append(blocks, chartGrid(charts, abreast, draw.Size{Width: size.Width, Height: height}))
	}
	return draw.Stack(blocks...)
}

func (s *gameScreen) Keys() []draw.Key {
	keys := []draw.Key{
		{Name: "m", Short: "measure", Long: "Measure the game in this folder"},
		{Name: "r", Short: "record", Long: "Play the game in your browser, and get its scenario"},
	}
	if s.chosen.run != nil {
		keys = append(keys, draw.Key{Name: moveKey.Name, Short: "scroll", Long: moveKey.Long})
	}
	if s.card != nil {
		keys = append(keys, draw.Key{Name: "o", Short: "report", Long: "Read the rest of the report"})
	}
	return append(keys, draw.Key{Name: "n", Short: "other run", Long: "Start another kind of run"})
}
