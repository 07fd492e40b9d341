package live

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
)

func (m *model) header() string {
	title := draw.Selected.Bold(true).Render(" roomscope "+m.command+" ") + " " + format.Text(cmp.Or(m.step, "Starting…"))
	return draw.Ends(title, " "+draw.Bold.Render(draw.Clock(m.elapsed.Seconds()))+" ", m.size.Width)
}

func (m *model) panels(size draw.Size) string {
	gauges, rest := size.Top(4)
	players, others := gauges.Left(size.Width / 2)
	cost, generator := others.Left(others.Width / 2)
	charts, lists := rest.Top(max(8, rest.Height/2))
	pace, latency := charts.Left(size.Width / 2)
	rooms, findings := lists.Left(size.Width / 2)
	return draw.Stack(
		draw.Beside(m.playersPanel(players), m.costPanel(cost), m.generatorPanel(generator)),
		draw.Beside(
			draw.ChartPanel("Ticks a second, for each player", draw.PaceOverTime(m.series), pace),
			draw.ChartPanel("Round trip, ms", draw.LatencyOverTime(m.series), latency)),
		draw.Beside(m.roomsPanel(rooms), m.findingsPanel(findings)))
}

func (m *model) playersPanel(size draw.Size) string {
	if m.status == nil {
		return draw.Panel("Players", draw.Muted.Render("Waiting for the rooms."), size)
	}
	census := m.status.Census
	in := " " + draw.Bold.Render(format.Count(census.In)) + " in of " + format.Count(census.Wanted) + " wanted"
	bar := draw.Bar(float64(census.In)/float64(max(1, census.Wanted)), size.Inside().Width-len(" 10,000 in of 10,000 wanted"))
	failed := format.Count(census.Failed) + " failed"
	if census.Failed > 0 {
		failed = draw.Bad.Bold(true).Render(failed)
	}
	return draw.Panel("Players in "+format.Text(m.status.Result), draw.Stack(
		draw.Ends(draw.Good.Render(bar), in, size.Inside().Width),
		draw.Ends("", format.Count(census.Joining)+" joining, "+failed, size.Inside().Width)), size)
}

func (m *model) costPanel(size draw.Size) string {
	body := draw.Unknown
	switch {
	case m.status == nil:
	case m.status.CostUSD == nil:
		body = draw.Muted.Render("not metered")
	default:
		body = draw.Stack(draw.Bold.Render(format.USD(*m.status.CostUSD)), draw.Muted.Render("of this result"))
	}
	return draw.Panel("Cost so far", body, size)
}

func (m *model) generatorPanel(size draw.Size) string {
	if m.status == nil {
		return draw.Panel("Generator", draw.Unknown, size)
	}
	line := func(name, figure string) string {
		return draw.Ends(draw.Muted.Render(name), figure, size.Inside().Width)
	}
	point := m.status.Point
	return draw.Panel("Generator", draw.Stack(line("lag", format.Number(point.LagMsMax)+" ms"), line("memory", format.Count(point.MemoryMB)+" MB")), size)
}

func (m *model) roomsPanel(size draw.Size) string {
	var open, finished []room
	for _, room := range slices.Backward(m.rooms) {
		if room.finished {
			finished = append(finished, room)
		} else {
			open = append(open, room)
		}
	}
	rooms := slices.Concat(open, finished)
	table := draw.Table{
		Columns: []draw.Column{
			{Title: "Room"}, {Title: "Players", Width: 7, Right: true}, {Title: "Ticks/s", Width: 7, Right: true, From: 56},
			{Title: "Played", Width: 8, Right: true, From: 66}, {Title: "State", Width: min(16, size.Width/3)},
		},
		Rows: len(rooms),
		Cells: func(row int) []string {
			room, played, state := rooms[row], draw.Unknown, draw.Good.Render("open")
			if room.finished {
				played = format.Seconds(room.PlayedSeconds)
				state = draw.Muted.Render(format.Text(cmp.Or(room.Ending, "finished")))
			}
			return []string{
				format.Text(room.Name), format.Count(room.Players),
				draw.Optional(room.TicksPerSecond, format.Number), played, state,
			}
		},
	}
	title := fmt.Sprintf("Rooms: %s open, %s finished", format.Count(m.opened-m.finished), format.Count(m.finished))
	return draw.Panel(title, table.View(nil, size.Inside()), size)
}

func (m *model) findingsPanel(size draw.Size) string {
	if m.found == 0 {
		return draw.Panel("Findings", draw.Notice(size.Inside(), draw.Muted.Render("None so far.")), size)
	}
	var lines []string
	for _, finding := range slices.Backward(m.findings) {
		heading := draw.Outcome(finding.Severity) + " " + draw.Bold.Render(finding.Code) + " " + format.Text(cmp.Or(finding.Room, finding.Result))
		lines = append(append(lines, heading), strings.Split(draw.Wrap(format.Text(finding.Message), size.Inside().Width), "\n")...)
	}
	return draw.Panel("Findings: "+format.Count(m.found), draw.Stack(lines...), size)
}
