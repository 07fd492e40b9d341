package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/roomscope/roomscope/runs"
)

const playStrained = "roomscope play roomscope.yaml --project . --json --out run"

func inStrained(t *testing.T) *user {
	t.Helper()
	u := newUser(t)
	if err := os.CopyFS(u.dir, os.DirFS(filepath.Join("testdata", "strained"))); err != nil {
		t.Fatal(err)
	}
	return u
}

// runtimeOnceJoined returns the workerd of a run that saves to "run", as soon as a player is in.
func (u *user) runtimeOnceJoined(playing *outcome) *process.Process {
	u.t.Helper()
	eventually(u.t, "a player", func() bool {
		run, err := runs.Read(filepath.Join(u.dir, "run"))
		return err == nil && len(run.Results) > 0 && run.Results[0].Joins.OK > 0
	})
	children, err := (&process.Process{Pid: int32(playing.command.Process.Pid)}).Children()
	if err != nil || len(children) != 1 {
		u.t.Fatalf("%d children: %v", len(children), err)
	}
	return children[0]
}

// endedBy wants a run with one cause, which says want, and nothing of what followed from it.
func (o *outcome) endedBy(code, want string) *runs.Run {
	o.t.Helper()
	run := o.findsOnly(code)
	message := findingOf(o.t, run, code).Message
	equal(o.t, "says "+want+": "+message, strings.Contains(message, want), true)
	equal(o.t, "shows a native stack", strings.Contains(o.stdout.String()+o.stderr.String(), "workerd@"), false)
	return run
}

func TestAHandlerThatNeverReturnsIsNamed(t *testing.T) {
	run := inStrained(t).run(playStrained+" --var MODE=spin").findsOnly("handler-stuck", "limit-crossed")
	contains(t, findingOf(t, run, "handler-stuck").Message, "webSocketMessage (worker.js:15) in Room ")
	contains(t, findingOf(t, run, "limit-crossed").Message, "limit of 7.5 s", "with at least 1")
	equal(t, "verdict", run.Verdict, runs.Fail)
}

func TestAStoppedRuntimeIsThisMachinesFault(t *testing.T) {
	t.Parallel()
	for _, verdict := range []runs.Verdict{runs.Inconclusive, runs.Interrupted} {
		t.Run(string(verdict), func(t *testing.T) {
			t.Parallel()
			u := inStrained(t)
			playing := u.start(playStrained)
			_ = u.runtimeOnceJoined(playing).SendSignal(syscall.SIGSTOP)
			if verdict == runs.Interrupted {
				_ = playing.command.Process.Signal(os.Interrupt)
			}
			equal(t, "verdict", playing.wait().endedBy("runtime-unresponsive", "was not running").Verdict, verdict)
		})
	}
}

func TestAWorkerThatExhaustsMemoryFails(t *testing.T) {
	run := inStrained(t).run(playStrained+" --var MODE=hoard").endedBy("out-of-memory", "128 MB")
	equal(t, "verdict", run.Verdict, runs.Fail)
}

func TestARuntimeThatIsOutOfFilesIsThisMachinesFault(t *testing.T) {
	t.Parallel()
	u := inStrained(t)
	line := `ulimit -n 256 && exec "$0"` + strings.TrimPrefix(playStrained, "roomscope") + " --var MODE=breed"
	o := &outcome{t: t, command: exec.CommandContext(t.Context(), "sh", "-c", line, u.program("roomscope"))}
	o.command.Dir = u.dir
	o.command.Env = u.env
	o.command.Stdout = &o.stdout
	o.command.Stderr = &o.stderr
	if err := o.command.Start(); err != nil {
		t.Fatal(err)
	}
	equal(t, "verdict", o.wait().endedBy("runtime-failed", "open files").Verdict, runs.Inconclusive)
}

func TestANameThatEveryRoomCapturesNamesNone(t *testing.T) {
	t.Parallel()
	for _, lanes := range []string{"1", "4"} {
		t.Run(lanes, func(t *testing.T) {
			t.Parallel()
			const soak = "roomscope soak --scenario roomscope.yaml --project . --duration 9s --json --lanes"
			result := inStrained(t).run(soak, lanes).healthy().Results[0]
			var requests float64
			for _, room := range result.RoomRows {
				if room.Usage == nil {
					t.Fatalf("%s has no usage", room.Name)
				}
				requests += room.Usage.Requests
			}
			equal(t, "the rooms' requests", requests, result.Usage.Requests)
		})
	}
}

func TestASoakOnARuntimeThatKeepsFreezingFailsOnlyForALeak(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]string{"healthy": "", "leaking": "--fault leak"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			playing := u.start("roomscope soak --duration 8s --lanes 4 --slack 1s --json --out run " + flags)
			ended := make(chan struct{})
			go func() {
				defer close(ended)
				playing.wait()
			}()
			freezeUntil(ended, playing.command.Process.Pid)
			failed := map[string]bool{}
			for _, found := range playing.saved().Findings {
				if found.Severity == runs.SeverityFail {
					failed[found.Code] = true
					equal(t, "expected: "+found.Message, flags != "" && found.Code == "awake-alone", true)
				}
			}
			equal(t, "the leak was found", failed["awake-alone"], flags != "")
		})
	}
}

// freezeUntil stops a run's workerd for two seconds in every three, across its restarts.
func freezeUntil(ended <-chan struct{}, pid int) {
	for {
		select {
		case <-ended:
			return
		case <-time.After(time.Second):
		}
		children, _ := (&process.Process{Pid: int32(pid)}).Children()
		for _, child := range children {
			_ = child.SendSignal(syscall.SIGSTOP)
			time.Sleep(2 * time.Second)
			_ = child.SendSignal(syscall.SIGCONT)
		}
	}
}
