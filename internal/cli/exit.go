// Package cli holds what the commands share: exit codes, signals, flags and output.
// The commands are in the packages below it, so that rooms-report links no player.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/version"
	"github.com/roomscope/roomscope/runs"
)

// Exit is an error that is only an exit code: what there was to say has been said.
type Exit int

// The exit codes other than 0.
const (
	ExitFail         Exit = 1
	ExitCouldNotRun  Exit = 2
	ExitInconclusive Exit = 3
	ExitInterrupted  Exit = 130
)

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// ExitFor returns the exit code of a verdict, or nil for a pass.
func ExitFor(verdict runs.Verdict) error {
	switch verdict {
	case runs.Fail:
		return ExitFail
	case runs.Inconclusive:
		return ExitInconclusive
	case runs.Interrupted:
		return ExitInterrupted
	}
	return nil
}

// Main runs a command as the whole program, and returns its exit code.
func Main(command *cobra.Command) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// The first signal ends the run cleanly; a second is left to end the program.
	context.AfterFunc(ctx, func() {
		AwaitEchoes()
		stop()
	})

	command.Version = version.String()
	command.SilenceErrors = true
	command.SilenceUsage = true
	command.SetFlagErrorFunc(ExplainFlagError)
	// Without its file, each of these would quietly play or price something else.
	command.PersistentPreRunE = func(chosen *cobra.Command, _ []string) error {
		return RefuseEmpty(chosen, "scenario", "crowd", "prices", "usage", "run", "preset", "result")
	}
	err := command.ExecuteContext(ctx)
	if exit, ok := errors.AsType[Exit](err); ok || err == nil {
		return int(exit)
	}
	if ctx.Err() != nil {
		return int(ExitInterrupted)
	}
	PrintError(command.ErrOrStderr(), command.Name(), err)
	return int(ExitCouldNotRun)
}

// AwaitEchoes is called after a signal. Under npm's launcher, it waits for the copies that each parent passes on.
func AwaitEchoes() {
	const slowestEcho = 500 * time.Millisecond
	if os.Getenv("ROOMSCOPE_LAUNCHED") != "" {
		time.Sleep(slowestEcho)
	}
}

// PrintError prints an error after the program's name, with any control characters made harmless.
func PrintError(w io.Writer, program string, err error) {
	prefix := program + ": "
	for line := range strings.Lines(strings.TrimSpace(err.Error())) {
		fmt.Fprintln(w, prefix+format.Text(strings.TrimRight(line, "\n")))
		prefix = ""
	}
}

// Parent returns a command that only holds others.
// Cobra's own would take a misspelt one for a request for help, and exit 0.
func Parent(name, short string) *cobra.Command {
	help := func(command *cobra.Command, _ []string) error { return command.Help() }
	return &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: help}
}
