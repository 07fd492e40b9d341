//go:build unix

package e2e

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/roomscope/roomscope/runs"
)

const (
	enterAltScreen = "\x1b[?1049h"
	leaveAltScreen = "\x1b[?1049l"
)

// terminal is a program on a pseudo-terminal of 80 by 24.
type terminal struct {
	t        *testing.T
	command  *exec.Cmd
	keyboard *os.File
	tty      *os.File
	before   *term.State
	drained  chan struct{}

	mutex  sync.Mutex
	output strings.Builder
}

func (u *user) onTerminal(line string, env ...string) *terminal {
	keyboard, tty, err := pty.Open()
	if err != nil {
		u.t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(u.t.Context(), 4*time.Minute)
	u.t.Cleanup(func() { cancel(); tty.Close(); keyboard.Close() })
	args := strings.Fields(line)
	command := exec.CommandContext(ctx, u.program(args[0]), args[1:]...)
	s := &terminal{t: u.t, command: command, keyboard: keyboard, tty: tty, drained: make(chan struct{})}
	s.command.Dir, s.command.Env = u.dir, slices.Concat(u.env, []string{"CI=", "NO_COLOR=", "TERM=xterm-256color"}, env)
	s.command.Stdin, s.command.Stdout, s.command.Stderr = tty, tty, tty
	s.command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if s.before, err = term.GetState(int(keyboard.Fd())); err != nil {
		u.t.Fatal(err)
	}
	if err := pty.Setsize(keyboard, &pty.Winsize{Cols: 80, Rows: 24}); err != nil {
		u.t.Fatal(err)
	}
	if err := s.command.Start(); err != nil {
		u.t.Fatal(err)
	}
	go func() {
		defer close(s.drained)
		_, _ = io.Copy(s, keyboard)
	}()
	return s
}

func (s *terminal) Write(data []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.output.Write(data)
}

func (s *terminal) shown() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.output.String()
}

// waitFor takes single words, since a redraw may skip the spaces and letters that have not changed.
func (s *terminal) waitFor(word string) *terminal {
	s.t.Helper()
	eventually(s.t, word+" on the terminal", func() bool { return strings.Contains(s.shown(), word) })
	return s
}

func (s *terminal) press(keys string) *terminal {
	s.t.Helper()
	if _, err := s.keyboard.WriteString(keys); err != nil {
		s.t.Fatal(err)
	}
	return s
}

// exits also fails unless the terminal has been left as it was found.
func (s *terminal) exits(code int) *terminal {
	s.t.Helper()
	_ = s.command.Wait()
	after, err := term.GetState(int(s.keyboard.Fd()))
	if err != nil || *after != *s.before {
		s.t.Errorf("the terminal's mode was not restored (%v)", err)
	}
	s.tty.Close()
	<-s.drained
	equal(s.t, "the exit code", s.command.ProcessState.ExitCode(), code)
	if shown := s.shown(); strings.LastIndex(shown, enterAltScreen) > strings.LastIndex(shown, leaveAltScreen) {
		s.t.Error("the terminal was left on its alternate screen")
	}
	return s
}

func TestStoppingALiveRunKeepsIt(t *testing.T) {
	for name, stop := range map[string]func(*terminal){
		"q":       func(s *terminal) { s.press("q") },
		"SIGTERM": func(s *terminal) { _ = s.command.Process.Signal(syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			s := u.onTerminal("rates --players 5 --units 10 --duration 3m --out kept").waitFor("frames")
			stop(s)
			s.exits(130).waitFor("Saved in kept")
			run, err := runs.Read(filepath.Join(u.dir, "kept"))
			if err != nil {
				t.Fatal(err)
			}
			equal(t, "the verdict", run.Verdict, runs.Interrupted)
			between(t, "joins", run.Results[0].Joins.OK, 1, 5)
		})
	}
}

func TestRoomscopeAloneOpensTheTUIOnlyOnATerminal(t *testing.T) {
	u := newUser(t)
	shown := u.onTerminal("roomscope", "NO_COLOR=1").waitFor("saved").press("6").waitFor("month").press("q").exits(0).shown()
	if strings.Contains(shown, "38;5;") || strings.Contains(shown, "38;2;") {
		t.Error("colour was drawn in spite of NO_COLOR")
	}
	u.run("roomscope").exits(0).says("Available Commands")
	u.run("roomscope ratez").exits(2).says("unknown command")
}

func TestARunInCIPrintsPlainLinesOnATerminal(t *testing.T) {
	s := newUser(t).onTerminal("rates --players 5 --units 10 --duration 3m", "CI=true").waitFor("measuring for")
	if shown := s.press("\x03").exits(130).shown(); strings.Contains(shown, "\x1b") {
		t.Errorf("escapes in %q", shown)
	}
}

func TestARunFromTheFormIsStoppedAndTheTUIGoesOn(t *testing.T) {
	u := newUser(t)
	const right, down = "\x1b[C", "\x1b[B"
	s := u.onTerminal("roomscope").waitFor("saved").press("n").waitFor("Duration")
	s.press(right + down + "5" + down + down + down + down + "3m\r").waitFor("frames")
	s.press("q").waitFor("INTERRUPTED")
	_ = s.command.Process.Signal(os.Interrupt)
	s.exits(130)
	reports, _ := filepath.Glob(filepath.Join(u.dir, ".roomscope", "runs", "*", "report.html"))
	equal(t, "reports", len(reports), 1)
}
