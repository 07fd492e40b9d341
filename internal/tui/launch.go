package tui

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	tea "charm.land/bubbletea/v2"
	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/cli/recordcmd"
	"github.com/roomscope/roomscope/internal/cli/runcmd"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/job"
)

// finishedMsg follows a launched run. Its problem is empty if there was a verdict, good or bad.
type finishedMsg struct{ problem string }

// launch hands the terminal to a run's live view. The run is saved and not printed, since the TUI then shows it.
func launch(ctx context.Context, spec job.Spec) tea.Cmd {
	play := func(in io.Reader, out io.Writer) error {
		_, err := runcmd.Console{Out: out}.Run(ctx, spec)
		if err == nil || errors.Is(err, cli.ExitInterrupted) {
			return nil
		}
		// The reason may be long, and may follow from the lines above it, which the TUI would cover.
		cli.PrintError(out, "roomscope", err)
		fmt.Fprint(out, "\nPress Enter to go back. ")
		awaitEnter(ctx, in)
		return errors.New("change the settings, and try again")
	}
	return withTerminal(play)
}

// launchRecord hands the terminal to the record command, and leaves what it said there until Enter is pressed.
func launchRecord(ctx context.Context, flags []string) tea.Cmd {
	return withTerminal(func(in io.Reader, out io.Writer) error {
		root := &cobra.Command{Use: "roomscope", SilenceErrors: true, SilenceUsage: true}
		root.AddCommand(recordcmd.New())
		root.SetFlagErrorFunc(cli.ExplainFlagError)
		root.SetArgs(append([]string{string(kindRecord)}, flags...))
		root.SetIn(in)
		root.SetOut(out)
		root.SetErr(out)
		err := root.ExecuteContext(ctx)
		if _, hasSaidWhy := errors.AsType[cli.Exit](err); hasSaidWhy {
			err = errors.New("record gave no scenario that is proven to play")
		} else if err != nil {
			cli.PrintError(out, root.Name(), err)
		}
		fmt.Fprint(out, "\nPress Enter to go back. ")
		awaitEnter(ctx, in)
		return err
	})
}

func withTerminal(run func(in io.Reader, out io.Writer) error) tea.Cmd {
	return tea.Exec(&handOver{run: run}, func(err error) tea.Msg {
		if err != nil {
			return finishedMsg{"It could not run: " + format.Text(err.Error())}
		}
		return finishedMsg{}
	})
}

func awaitEnter(ctx context.Context, in io.Reader) {
	entered := make(chan struct{})
	go func() {
		defer close(entered)
		_, _ = bufio.NewReader(in).ReadString('\n')
	}()
	select {
	case <-entered:
	case <-ctx.Done():
	}
}

// handOver is a tea.ExecCommand that gives the terminal to a function.
type handOver struct {
	run func(in io.Reader, out io.Writer) error
	in  io.Reader
	out io.Writer
}

func (h *handOver) SetStdin(in io.Reader)   { h.in = in }
func (h *handOver) SetStdout(io.Writer)     {}
func (h *handOver) SetStderr(out io.Writer) { h.out = out }
func (h *handOver) Run() error              { return h.run(h.in, h.out) }
