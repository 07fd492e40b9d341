package tui

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	tea "charm.land/bubbletea/v2"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/format"
)

// finishedMsg follows a launched run. Its problem is empty if there was a verdict, good or bad.
type finishedMsg struct{ problem string }

// launch runs this program again, so that a run from the form is exactly one from the shell.
func launch(ctx context.Context, args []string) tea.Cmd {
	self, err := os.Executable()
	if err != nil {
		return send(finishedMsg{format.Text(err.Error())})
	}
	command := exec.CommandContext(ctx, self, args...)
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	return tea.Exec(&child{Cmd: command, ended: ctx.Done()}, func(err error) tea.Msg {
		if err != nil {
			return finishedMsg{"It could not run: " + format.Text(err.Error())}
		}
		return finishedMsg{}
	})
}

// child has the terminal for its live view. What it prints is dropped, since Runs shows the same report.
type child struct {
	*exec.Cmd
	ended <-chan struct{}
}

func (c *child) SetStdin(in io.Reader)   { c.Stdin = in }
func (c *child) SetStdout(io.Writer)     {}
func (c *child) SetStderr(out io.Writer) { c.Stderr = out }

func (c *child) Run() error {
	err := c.Cmd.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited {
		return err
	}
	if exit.ExitCode() != int(cli.ExitCouldNotRun) {
		return nil
	}
	// The reason is on the terminal, and the TUI would cover it.
	fmt.Fprint(c.Stderr, "\nPress Enter to go back. ")
	entered := make(chan struct{})
	go func() {
		defer close(entered)
		_, _ = bufio.NewReader(c.Stdin).ReadString('\n')
	}()
	select {
	case <-entered:
	case <-c.ended:
	}
	return errors.New("change the settings, and try again")
}
