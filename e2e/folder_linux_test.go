package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/roomscope/roomscope/runs"
)

func (u *user) has(name string) bool {
	_, err := os.Stat(filepath.Join(u.dir, name))
	return err == nil
}

// awaitRun waits until the run that is being played into the folder "run" is as wanted.
func (u *user) awaitRun(what string, ready func(runs.Result) bool) {
	eventually(u.t, what, func() bool {
		run, err := runs.Read(filepath.Join(u.dir, "run"))
		return err == nil && run.Verdict == runs.Interrupted && len(run.Results) > 0 && ready(run.Results[0])
	})
}

func TestAFullDiskIsNeverAPass(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]int{"left alone": 3, "interrupted": 130} {
		t.Run(name, func(t *testing.T) {
			u, url := (&knownRoom{}).serve(t)
			playing := u.start("roomscope rates --players 2 --duration 2m --json --out run --junit j.xml --url", url)
			u.awaitRun("play", func(result runs.Result) bool { return result.FramesReceived > 0 })
			// A limit on the size of files stands in for the disk, which only root could fill.
			full := &unix.Rlimit{Cur: 10, Max: 10}
			equal(t, "the limit's error", unix.Prlimit(playing.command.Process.Pid, unix.RLIMIT_FSIZE, full, nil), nil)
			if want == 130 {
				_ = playing.command.Process.Signal(os.Interrupt)
			}
			findingOf(t, playing.wait().exits(want).says("cannot save the run", "too large").saved(), "not-saved")
			equal(t, "a part of a file is left", u.has("j.xml") || u.has("run/report.html"), false)
			u.run("roomscope report run").exits(0).says("INTERRUPTED")
		})
	}
}

func TestAFolderIsRefusedBeforeAnyLoad(t *testing.T) {
	t.Parallel()
	room := &knownRoom{}
	u, url := room.serve(t)
	u.write("mine/report.html", "<h1>Mine</h1>")
	for flags, says := range map[string]string{
		"--out mine":                     "report.html is not from a run of Roomscope",
		"--out mine --agents 1":          "report.html is not from a run of Roomscope",
		"--junit mine/report.html/j.xml": "name another file with --junit",
		"--plots mine/report.html":       "name another folder with --plots",
	} {
		u.run("roomscope rates --players 2 --cps 20 "+flags+" --url", url).exits(2).says(says)
	}
	equal(t, "commands", room.commands.Load(), 0)
}

func TestAKilledSoakHasItsEndingsAndNothingStale(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("roomscope rates --units 5 --players 2 --duration 1s --profile cpu --out run --junit j.xml")
	equal(t, "the first run's files", u.has("j.xml") && u.has("run/report.html"), true)

	soak := u.start("roomscope soak --duration 40s --lanes 2 --slack 500ms --out run --junit j.xml")
	u.awaitRun("a restart", func(result runs.Result) bool {
		return result.Soak != nil && len(result.Soak.Restarts) > 0
	})
	u.run("roomscope rates --players 2 --out run").exits(2).says("another run is using run")
	_ = soak.command.Process.Kill()
	soak.wait()

	profiles, _ := os.ReadDir(filepath.Join(u.dir, "run", "profiles"))
	equal(t, "stale files", u.has("j.xml") || u.has("run/report.html") || len(profiles) > 0, false)
	u.run("roomscope report run").exits(0).says("INTERRUPTED", "Ending", "Restart")
	u.run("roomscope rates --units 5 --players 2 --duration 1s --out run").says("Saved in run")
}

func TestARunIsSavedWhenNobodyReadsItsOutput(t *testing.T) {
	t.Parallel()
	u, url := (&knownRoom{}).serve(t)
	reader, writer, err := os.Pipe()
	equal(t, "the pipe's error", err, nil)
	defer writer.Close()
	_ = reader.Close()
	args := strings.Fields("rates --players 2 --duration 1s --out run --junit j.xml --url " + url)
	command := exec.CommandContext(t.Context(), u.program("roomscope"), args...)
	command.Dir = u.dir
	command.Env = u.env
	command.Stdout = writer
	command.Stderr = writer
	_ = command.Run()

	run, err := runs.Read(filepath.Join(u.dir, "run"))
	if err != nil || run.Verdict == runs.Interrupted || !u.has("j.xml") || !u.has("run/report.html") {
		t.Fatalf("the run was not saved whole: %v, %v", command.ProcessState, err)
	}
	equal(t, "exit", command.ProcessState.ExitCode(), exitOf[run.Verdict])
}
