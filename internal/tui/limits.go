package tui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
	"github.com/roomscope/roomscope/internal/view/card"
	"github.com/roomscope/roomscope/internal/view/curve"
	"github.com/roomscope/roomscope/runs"
)

// limitsScreen shows what each of a run's results held, and the curves through them.
type limitsScreen struct {
	chosen chosenMsg
	cursor draw.Cursor
	// page counts the turns to the next charts, on a terminal too small for them all.
	page int
}

func (s *limitsScreen) Update(msg tea.Msg) tea.Cmd {
	if chosen, is := msg.(chosenMsg); is {
		s.chosen, s.cursor = chosen, draw.Cursor{}
	}
	if key := keyOf(msg); key != "" && s.chosen.run != nil {
		s.page += direction(key)
		s.cursor.Move(key, len(s.chosen.run.Results))
	}
	return nil
}

func (s *limitsScreen) View(size draw.Size) string {
	if absence := s.chosen.absence(); absence != "" {
		return noticePanel("Limits", size, absence)
	}
	run := s.chosen.run
	if len(run.Results) == 0 {
		return noticePanel("Limits", size, "This run ended before it measured anything. Press 2, and choose another.")
	}
	result := run.Results[s.cursor.Row]
	charts := slices.Concat(sweepCharts(run, result), resultCharts(result))
	list, rest := size.Top(either(len(charts) == 0, size.Height, min(len(run.Results)+3, size.Height*2/5)))
	table := draw.Panel(limitsTitle(run), resultsTable(run.Results).View(&s.cursor, list.Inside()), list)
	if len(charts) == 0 {
		return table
	}
	const twoRows, threeAbreast = 22, 120
	if rest.Height >= twoRows && (len(charts) <= 4 || size.Width >= threeAbreast) {
		return draw.Stack(table, chartGrid(charts, either(len(charts) > 4, 3, 2), rest))
	}
	pages := slices.Collect(slices.Chunk(charts, either(rest.Height >= twoRows, 4, 2)))
	s.page = cycle(s.page%len(pages), 0, len(pages))
	return draw.Stack(table, chartGrid(pages[s.page], 2, rest))
}

// limitsTitle is the card's own answer, where there is one.
func limitsTitle(run *runs.Run) string {
	if answers := card.Of(run); answers != nil {
		for _, answer := range answers.Answers {
			if answer.Label == "Holds" {
				return format.Text("Holds: " + answer.Text)
			}
		}
	}
	return describeLimit(run.Limit)
}

func describeLimit(limit *runs.Limit) string {
	switch {
	case limit == nil:
		return "What the rooms held"
	case limit.GaveWay == "seats":
		return "A room seats " + format.Plural(limit.Seats, "player")
	case limit.Unjudged != "" && limit.Holds == 0:
		return "No size could be judged"
	case limit.GaveWay == "room" && limit.Holds == 0:
		return "A room fails even with " + format.Plural(limit.FailsAt, "player")
	case limit.GaveWay == "room":
		return fmt.Sprintf("A room holds %s, and fails at %s", format.Plural(limit.Holds, "player"), format.Count(limit.FailsAt))
	case limit.GaveWay == "machine":
		return fmt.Sprintf("A room holds at least %s; this machine gave way at %s", format.Plural(limit.Holds, "player"), format.Count(limit.FailsAt))
	}
	return "A room holds at least " + format.Plural(limit.Holds, "player") + ", the most that was tried"
}

func resultsTable(results []runs.Result) draw.Table {
	table := draw.Table{
		Columns: []draw.Column{
			{Title: "Result"}, {Title: "Rooms", Width: 6, Right: true, From: 100}, {Title: "In room", Width: 7, Right: true},
			{Title: "Ticks/s", Width: 7, Right: true}, {Title: "Frames/s", Width: 8, Right: true}, {Title: "Worst", Width: 6, Right: true, From: 70},
			{Title: "p50 ms", Width: 7, Right: true, From: 100}, {Title: "p99 ms", Width: 7, Right: true},
			{Title: "1,000 room-hours", Width: 16, Right: true, From: 100}, {Title: "Kept up", Width: 7, From: 70},
		},
		Rows: len(results),
		Cells: func(row int) []string {
			result := results[row]
			name := format.Text(result.Name)
			median := func(rate runs.Rate) string { return format.Number(rate.Median) }
			if result.Partial {
				name += " (cut short)"
			}
			// A soak restarts its rooms on purpose, so keeping up is not asked of it.
			players, keptUp := draw.Unknown, draw.Unknown
			if curve.HasOneSize(result) {
				players = format.Count(curve.PlayersInRoom(result))
				keptUp = draw.Optional(result.KeptUp, yesOrNo)
			}
			return []string{
				name, format.Count(result.Rooms), players,
				draw.Optional(result.TicksPerSecond, median), draw.Optional(result.FramesPerSecond, median),
				draw.Optional(result.FramesPerSecond, func(rate runs.Rate) string { return format.Number(rate.Worst) }),
				draw.Optional(curve.RoundTrips(result), func(ms runs.Distribution) string { return format.Number(ms.P50) }),
				draw.Optional(curve.RoundTrips(result), func(ms runs.Distribution) string { return format.Number(ms.P99) }),
				draw.Optional(result.RoomHourUSD, func(usd float64) string { return format.USD(1000 * usd) }), keptUp,
			}
		},
	}
	return withoutEmptyColumns(table)
}

// withoutEmptyColumns hides the columns in which nothing was measured.
func withoutEmptyColumns(table draw.Table) draw.Table {
	measured := make([]bool, len(table.Columns))
	for row := range table.Rows {
		for i, cell := range table.Cells(row) {
			measured[i] = measured[i] || cell != draw.Unknown
		}
	}
	for i := range table.Columns {
		if !measured[i] {
			table.Columns[i].From = draw.Never
		}
	}
	return table
}

func yesOrNo(yes bool) string {
	if yes {
		return draw.Good.Render("yes")
	}
	return draw.Bad.Render("no")
}

func (*limitsScreen) Keys() []draw.Key {
	return []draw.Key{moveKey, {Name: "←→", Short: "charts", Long: "Show the next charts, where they do not all fit"}}
}
