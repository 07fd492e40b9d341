package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/roomscope/roomscope/runs"
)

func TestCtrlCClosesEveryPlayerAndSavesTheRun(t *testing.T) {
	t.Parallel()
	room := &knownRoom{}
	u, url := room.serve(t)
	playing := u.start("roomscope rates --players 20 --cps 20 --duration 2m --json --url", url)
	eventually(t, "play", func() bool { return room.commands.Load() > 40 })
	_ = playing.command.Process.Signal(os.Interrupt)

	result := playing.wait().exits(130).saved().Results[0]
	eventually(t, "clean closes", func() bool { return room.cleanEnds.Load() == 20 })
	equal(t, "partial", result.Partial, true)
	between(t, "ticks over the time that was played", result.TicksPerSecond.Median, 7, 13)
}

func TestKillLeavesNoRuntimeAndAReadableRun(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	playing := u.start("roomscope rates --units 5 --players 5 --duration 2m --out run")
	eventually(t, "a checkpoint", func() bool {
		run, err := runs.Read(filepath.Join(u.dir, "run"))
		return err == nil && run.Results[0].FramesReceived > 0
	})
	children, err := (&process.Process{Pid: int32(playing.command.Process.Pid)}).Children()
	if err != nil || len(children) == 0 {
		t.Fatalf("no runtime: %v", err)
	}
	_ = playing.command.Process.Kill()
	playing.wait()

	eventually(t, "the runtime's end", func() bool {
		status, err := children[0].Status()
		return err != nil || slices.Contains(status, process.Zombie)
	})
	u.run("roomscope report run").exits(0).says("INTERRUPTED", "5/0/5@10 (cut short)")
}

func TestKillLeavesNoProcessOfBots(t *testing.T) {
	t.Parallel()
	// One that spins cannot notice that its input has closed.
	for name, then := range map[string]string{"waits": "await player.think(100);", "spins": "for (;;);"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, url := (&knownRoom{}).serve(t)
			u.write("s.yaml", "bot: bot.js\nplayers: 1\nduration: 2m\n")
			u.write("bot.js", "import { writeFileSync } from 'node:fs';\n"+
				"export default async (player) => { player.joined(); writeFileSync('began', ''); "+then+" };")
			playing := u.start("roomscope play s.yaml --url", url)
			eventually(t, "the bot", func() bool {
				_, err := os.Stat(filepath.Join(u.dir, "began"))
				return err == nil
			})
			children, err := (&process.Process{Pid: int32(playing.command.Process.Pid)}).Children()
			if err != nil || len(children) == 0 {
				t.Fatalf("no Node: %v", err)
			}
			_ = playing.command.Process.Kill()
			playing.wait()
			for _, child := range children {
				eventually(t, "Node's end", func() bool {
					status, err := child.Status()
					return err != nil || slices.Contains(status, process.Zombie)
				})
			}
		})
	}
}

func TestTooFewOpenFilesIsSaidBeforeAnyLoad(t *testing.T) {
	u := newUser(t)
	command := exec.Command("sh", "-c", `ulimit -n 256 && exec "$0" --players 1000`, u.program("rates"))
	command.Dir = u.dir
	command.Env = u.env
	output, _ := command.CombinedOutput()
	equal(t, "exit", command.ProcessState.ExitCode(), 2)
	equal(t, string(output), strings.Contains(string(output), "the limit is 256; raise it with: ulimit -n 2048"), true)
}
