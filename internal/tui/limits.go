package tui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
	"github.com/roomscope/roomscope/internal/view/curve"
	"github.com/roomscope/roomscope/runs"
)

// limitsScreen shows what each of a run's results held, and the curves through them.
type limitsScreen struct {
	chosen chosenMsg
	cursor draw.Cursor
	// pair is which two charts a small terminal shows.
	pair int
}

const chartPairs = 2

func (s *limitsScreen) Update(msg tea.Msg) tea.Cmd {
	if chosen, is := msg.(chosenMsg); is {
		s.chosen, s.cursor = chosen, draw.Cursor{}
	}
	if key := keyOf(msg); key != "" && s.chosen.run != nil {
		s.pair = cycle(s.pair, direction(key), chartPairs)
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
		return noticePanel("Limits", size, "This run ended before it measured anything. Press 1, and choose another.")
	}
	list, rest := size.Top(min(len(run.Results)+3, size.Height*2/5))
	table := draw.Panel(describeLimit(run.Limit), resultsTable(run.Results).View(&s.cursor, list.Inside()), list)
	if rest.Height < 22 {
		return draw.Stack(table, s.charts(s.pair, rest))
	}
	upper, lower := rest.Top(rest.Height / 2)
	return draw.Stack(table, s.charts(0, upper), s.charts(1, lower))
}

func (s *limitsScreen) charts(pair int, size draw.Size) string {
	run := s.chosen.run
	result := run.Results[s.cursor.Row]
	left, right := size.Left(size.Width / 2)
	if pair == 0 {
		sweep := sweepOf(run.Results, result)
		return draw.Beside(
			draw.ChartPanel("Ticks a second against players", ticksAgainstPlayers(sweep, run.Limit), left),
			draw.ChartPanel("Round trip, ms, against players", latencyAgainstPlayers(sweep, run.Limit), right))
	}
	name := format.Text(result.Name)
	return draw.Beside(
		draw.ChartPanel("Round trip, ms, by percentile: "+name, latencyByPercentile(result), left),
		draw.ChartPanel("Round trip, ms, over time: "+name, draw.LatencyOverTime(result.Series), right))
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
	return draw.Table{
		Columns: []draw.Column{
			{Title: "Result"}, {Title: "Rooms", Width: 6, Right: true, From: 100}, {Title: "In room", Width: 7, Right: true},
			{Title: "Ticks/s", Width: 7, Right: true}, {Title: "Frames/s", Width: 8, Right: true}, {Title: "Worst", Width: 6, Right: true, From: 70},
			{Title: "p50 ms", Width: 7, Right: true, From: 100}, {Title: "p99 ms", Width: 7, Right: true},
			{Title: "1,000 hours", Width: 11, Right: true, From: 100}, {Title: "Kept up", Width: 7, From: 70},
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
}

func yesOrNo(yes bool) string {
	if yes {
		return draw.Good.Render("yes")
	}
	return draw.Bad.Render("no")
}

func (*limitsScreen) Keys() []draw.Key {
	return []draw.Key{moveKey, {Name: "←→", Short: "charts", Long: "Show the other two charts, where all four do not fit"}}
}
