package live

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/exp/golden"

	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/runs"
)

func busyBoard(seconds int) *Board {
	board := &Board{}
	board.Say("arena: playing for 1m0s")
	for second := range seconds {
		board.Status(record.Status{
			Result: "arena", Census: swarm.Census{Wanted: 100, Joining: 15, In: 80, Failed: 5}, CostUSD: new(0.00135),
			Point: runs.Point{
				AtSeconds: float64(second), Seconds: 1, PlayerSeconds: 80, Ticks: 800, Frames: int64(800 - 10*(second%40)),
				Answers: 100, CommandMsSum: float64(4000 + 100*second), CommandMsMax: float64(90 + 4*second), LagMsMax: 2.5, MemoryMB: 41,
			},
		})
		name := fmt.Sprintf("r%d\x1b[2J", second)
		board.Room(runs.Room{Name: name, Players: 8}, false)
		if second%10 != 0 {
			board.Room(runs.Room{Name: name, Players: 8, PlayedSeconds: 4, TicksPerSecond: new(9.9)}, true)
		}
	}
	board.Finding(runs.Finding{Code: "awake-alone", Severity: runs.SeverityFail, Room: "r7", Message: "r7 was awake for 10 s with nobody connected. Stop its tick loop."})
	return board
}

func watching(board *Board, width, height int) *model {
	m := &model{board: board, command: "play"}
	m.Update(tea.WindowSizeMsg{Width: width, Height: height})
	m.Update(readBoardMsg(m.began.Add(30 * time.Second)))
	return m
}

func TestScreens(t *testing.T) {
	for name, m := range map[string]*model{
		"starting": watching(&Board{}, 80, 24), "80x24": watching(busyBoard(30), 80, 24), "160x48": watching(busyBoard(30), 160, 48),
	} {
		t.Run(name, func(t *testing.T) { golden.RequireEqual(t, ansi.Strip(m.View().Content)) })
	}
}

func TestKeys(t *testing.T) {
	for _, key := range []tea.KeyPressMsg{{Code: 'q', Text: "q"}, {Code: 'c', Mod: tea.ModCtrl}} {
		m := watching(&Board{}, 80, 24)
		if m.Update(tea.KeyPressMsg{Code: '?', Text: "?"}); m.stop || !strings.Contains(m.View().Content, "Stop cleanly") {
			t.Errorf("? shows no help:\n%s", m.View().Content)
		}
		if _, cmd := m.Update(key); !m.stop || cmd() != tea.Quit() {
			t.Errorf("%s does not stop the run", key)
		}
	}
}

func TestALongRunIsCountedInFullAndKeptInPart(t *testing.T) {
	s := busyBoard(5000).snapshot()
	if len(s.series) != keptPoints || s.series[keptPoints-1].AtSeconds != 4999 || len(s.rooms) != keptRooms || s.opened != 5000 || s.finished != 4500 {
		t.Errorf("kept %d points and %d rooms, and counted %d opened and %d finished", len(s.series), len(s.rooms), s.opened, s.finished)
	}
}
