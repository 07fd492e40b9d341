// Package tui is the terminal UI that roomscope opens when it is given no command.
// Its screens format figures that other packages have worked out.
package tui

import (
	"context"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/roomscope/roomscope/analytics"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/record"
)

// outside is what the screens reach beyond themselves.
type outside struct {
	runsDir  string
	now      func() time.Time
	findGame func() gameHere
	// launch plays a job on the terminal, and record runs that command there. Each then sends a finishedMsg.
	record    func(flags []string) tea.Cmd
	launch    func(spec job.Spec) tea.Cmd
	readRooms func(analytics.Query) (*analytics.Report, error)
	readSpans func(room analytics.Room, day time.Time) ([]analytics.Span, error)
}

func realOutside(ctx context.Context) outside {
	return outside{
		runsDir:   record.RunsDir,
		now:       time.Now,
		findGame:  findGame,
		record:    func(flags []string) tea.Cmd { return launchRecord(ctx, flags) },
		launch:    func(spec job.Spec) tea.Cmd { return launch(ctx, spec) },
		readRooms: func(query analytics.Query) (*analytics.Report, error) { return analytics.Read(ctx, query) },
		readSpans: func(room analytics.Room, day time.Time) ([]analytics.Span, error) {
			return analytics.RoomSpans(ctx, analytics.Query{}, room, day)
		},
	}
}

// Run shows the TUI until the user quits or ctx ends. The terminal has been restored when it returns.
func Run(ctx context.Context, terminal *os.File) error {
	program := tea.NewProgram(newApp(realOutside(ctx)), tea.WithOutput(terminal), tea.WithoutSignalHandler())
	defer context.AfterFunc(ctx, program.Quit)()
	if _, err := program.Run(); err != nil {
		return err
	}
	return ctx.Err()
}
