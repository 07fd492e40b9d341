package tui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/roomscope/roomscope/analytics"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
	"github.com/roomscope/roomscope/runs"
)

// playedRoom shows the life of one room of a run.
type playedRoom struct {
	room     analytics.Room
	row      runs.Room
	findings []runs.Finding
}

func newPlayedRoom(room analytics.Room, run *runs.Run) *playedRoom {
	p := &playedRoom{room: room}
	for _, result := range run.Results {
		// The report puts the result before a room's name where there are several.
		if i := slices.IndexFunc(result.RoomRows, func(row runs.Room) bool { return row.Name == room.Name || result.Name+"/"+row.Name == room.Name }); i >= 0 {
			p.row = result.RoomRows[i]
		}
	}
	p.findings = slices.DeleteFunc(slices.Clone(run.Findings), func(finding runs.Finding) bool {
		return !slices.Contains(finding.Rooms(), p.row.Name)
	})
	return p
}

func (*playedRoom) Update(tea.Msg) tea.Cmd { return nil }

func (p *playedRoom) View(size draw.Size) string {
	row, width := p.row, size.Inside().Width
	lines := append(roomFacts(p.room),
		labelled("Players", fmt.Sprintf("%s of %s joined, from %s into the run", format.Count(row.Joined), format.Count(row.Players), format.Seconds(row.AtSeconds))),
	)
	if row.TicksPerSecond != nil {
		lines = append(lines, labelled("Ticks a second", format.Number(*row.TicksPerSecond)))
	}
	if row.FramesPerSecond != nil {
		lines = append(lines, labelled("Frames a second", format.Number(*row.FramesPerSecond)))
	}
	if row.Ending != "" {
		lines = append(lines, labelled("Ending", format.Text(row.Ending)))
	}
	for _, restart := range row.Restarts {
		lines = append(lines, labelled("Restart: "+format.Text(restart.Kind), fmt.Sprintf("at %s; back in %s; commands lost: %s", format.Seconds(restart.AtSeconds),
			draw.Optional(restart.RecoveryMs, func(ms float64) string { return format.Number(ms) + " ms" }), draw.Optional(restart.LostCommands, format.Count))))
	}
	bar := func(seconds float64) string {
		return draw.Bar(seconds/max(row.PlayedSeconds, p.room.AwakeSeconds), width-32)
	}
	lines = append(lines, "",
		labelled("Played", draw.Good.Render(bar(row.PlayedSeconds))+" "+format.Seconds(row.PlayedSeconds)),
		labelled("Awake", draw.Accent.Render(bar(p.room.AwakeSeconds))+" "+format.Seconds(p.room.AwakeSeconds)))
	if alone := row.AwakeAloneSeconds; alone != nil {
		lines = append(lines, labelled("Awake alone", draw.Bad.Render(bar(*alone))+" "+format.Seconds(*alone)))
	}
	for _, finding := range p.findings {
		lines = append(lines, "", draw.Outcome(runs.Severity(format.Text(string(finding.Severity))))+" "+draw.Bold.Render(format.Text(finding.Code)),
			draw.Wrap(format.Text(finding.Message), width))
		if finding.Replay != "" {
			lines = append(lines, draw.Muted.Render(draw.Wrap(format.Text(finding.Replay), width)))
		}
	}
	return draw.Panel(roomName(p.room), draw.Stack(lines...), size)
}

func (*playedRoom) Keys() []draw.Key { return []draw.Key{backKey} }
