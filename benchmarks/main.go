// Command benchmarks sets what Roomscope's players cost against a bare socket, Node's ws and k6, on one feed in one run.
// It needs Linux, a C compiler, npm and k6, and is run from the repository: go run ./benchmarks
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/roomscope/roomscope/runs"
)

const plain, deflated, secure = "plain", "deflated", "wss"

type benchCase struct {
	*client
	players, rate int
	encoding      string
}

func (c benchCase) String() string {
	return fmt.Sprintf("%s %s %d@%d", c.name, c.encoding, c.players, c.rate)
}

func casesOf(ours *client) []benchCase {
	return []benchCase{
		{floor, 2000, 10, plain}, {ours, 2000, 10, plain}, {nodeWS, 2000, 10, plain}, {k6, 2000, 10, plain},
		{ours, 2000, 10, deflated}, {nodeWS, 2000, 10, deflated}, {ours, 2000, 10, secure},
		{floor, 1000, 5, plain}, {ours, 1000, 5, plain}, {floor, 10_000, 5, plain}, {ours, 10_000, 5, plain},
		{floor, 15_000, 5, plain}, {ours, 15_000, 5, plain}, {ours, 6000, 5, deflated},
	}
}

func main() {
	window := flag.Duration("window", 8*time.Second, "how long each case is measured")
	only := flag.String("only", "", "run only the cases whose name matches this `regexp`")
	flag.Parse()
	pattern, err := regexp.Compile(*only)
	if err == nil {
		err = runAll(pattern, min(*window, time.Minute))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func runAll(only *regexp.Regexp, window time.Duration) error {
	dir, err := os.MkdirTemp("", "roomscope-benchmarks")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := errors.Join(unpackClients(dir), runIn(".", "go", "build", "-o", dir, "github.com/roomscope/roomscope/cmd/roomscope")); err != nil {
		return err
	}
	fmt.Println("| Client, players@rate | µs a frame | × floor | Core | MB | Frames sent | Lag p99 ms |\n|---|--:|--:|--:|--:|--:|--:|")
	floors := map[int]float64{}
	for _, c := range casesOf(roomscope(dir)) {
		if !only.MatchString(c.String()) {
			continue
		}
		if err := runIn(dir, c.prepare...); err != nil {
			return err
		}
		c.prepare = nil
		m, err := measure(dir, c, window)
		if err != nil {
			return fmt.Errorf("%s: %w", c, err)
		}
		if c.client == floor {
			floors[c.players] = m.microseconds
		}
		ratio := "–"
		if floors[c.players] > 0 {
			ratio = fmt.Sprintf("%.2f", m.microseconds/floors[c.players])
		}
		fmt.Printf("| %s | %.1f | %s | %.0f%% | %.0f | %.0f%% | %s |\n", c, m.microseconds, ratio, 100*m.core, m.megabytes, 100*m.sentShare, m.lag)
	}
	return nil
}

func runIn(dir string, args ...string) error {
	if len(args) == 0 {
		return nil
	}
	command := exec.Command(args[0], args[1:]...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w\n%s", args, err, output)
	}
	return nil
}

type measured struct {
	microseconds, core, megabytes, sentShare float64
	lag                                      string
}

// warmUp fills each player's history of 32 KB, and lets a JIT settle.
const warmUp = 7 * time.Second

func measure(dir string, c benchCase, window time.Duration) (m measured, err error) {
	f := startFeed(c.rate, c.encoding == secure)
	defer f.stop()
	command := c.command(c, f)
	command.Dir = dir
	if err := command.Start(); err != nil {
		return m, err
	}
	defer func() { _, _ = command.Process.Kill(), command.Wait() }()
	for deadline := time.Now().Add(time.Minute); f.players.Load() < int64(c.players); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			return m, fmt.Errorf("only %d players joined", f.players.Load())
		}
	}
	go f.send()
	time.Sleep(warmUp)

	running := &process.Process{Pid: int32(command.Process.Pid)}
	before, beforeErr := running.Times()
	sent, started := f.sent.Load(), time.Now()
	time.Sleep(window)
	after, afterErr := running.Times()
	frames, seconds := float64(f.sent.Load()-sent), time.Since(started).Seconds()
	memory, err := running.MemoryInfo()
	if err = errors.Join(beforeErr, afterErr, err); err != nil {
		return m, err
	}
	cpu := after.User + after.System - before.User - before.System
	m = measured{cpu / frames * 1e6, cpu / seconds, float64(memory.RSS) / 1e6, frames / seconds / float64(c.players*c.rate), "–"}
	if c.name == "Roomscope" {
		m.lag, err = lagOf(filepath.Join(dir, "run"), c)
	}
	return m, err
}

// lagOf also makes sure that every player was still being measured.
func lagOf(dir string, c benchCase) (string, error) {
	run, err := runs.Read(dir)
	if err != nil {
		return "", err
	}
	result := run.Results[0]
	if result.Joins.OK != int64(c.players) || len(result.Closes.ByPlayer) > 0 || result.Generator.LagMs == nil {
		return "", fmt.Errorf("%d joins, and closes %+v", result.Joins.OK, result.Closes)
	}
	return fmt.Sprintf("%.1f", result.Generator.LagMs.P99), nil
}
