// Command rooms sets what Roomscope spends on a game with until against the same game without, as the rooms grow
// tenfold. It plays examples/cards with two seats, and is run from the repository: go run ./benchmarks/rooms
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/roomscope/roomscope/runs"
)

func main() {
	rooms := flag.Int("rooms", 2000, "the larger number of rooms")
	window := flag.Duration("window", 30*time.Second, "how long each case is played")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := compare(ctx, *rooms, *window)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// cost is Roomscope's own, without its runtime's.
type cost struct {
	seconds, cpuSeconds, megabytes float64
	joins                          int64
	verdict                        runs.Verdict
}

func compare(ctx context.Context, most int, window time.Duration) error {
	dir, err := os.MkdirTemp("", "roomscope-benchmarks")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if output, err := exec.Command("go", "build", "-o", dir, "./cmd/roomscope").CombinedOutput(); err != nil {
		return fmt.Errorf("building roomscope: %w\n%s", err, output)
	}
	fmt.Println("| Rooms | `until` | Seconds | CPU s | MB | Joins | Verdict |\n|--:|---|--:|--:|--:|--:|---|")
	var costs []cost
	for _, until := range []bool{false, true} {
		for _, rooms := range []int{max(1, most/10), most} {
			game := filepath.Join(dir, fmt.Sprint(rooms, until))
			if err := writeGame(game, rooms, until); err != nil {
				return err
			}
			c, err := play(ctx, filepath.Join(dir, "roomscope"), game, window)
			if err != nil {
				return fmt.Errorf("%d rooms: %w", rooms, err)
			}
			fmt.Printf("| %d | %t | %.0f | %.1f | %.0f | %d | %s |\n",
				rooms, until, c.seconds, c.cpuSeconds, c.megabytes, c.joins, c.verdict)
			costs = append(costs, c)
		}
	}
	fmt.Println()
	printRatios("With until, ten times the rooms", costs[3], costs[2])
	printRatios("With until against without, at the most rooms", costs[3], costs[1])
	return nil
}

func printRatios(what string, over, under cost) {
	fmt.Printf("%s: %.2f times the time, %.2f times the CPU, %.2f times the memory.\n",
		what, over.seconds/under.seconds, over.cpuSeconds/under.cpuSeconds, over.megabytes/under.megabytes)
}

func writeGame(dir string, rooms int, until bool) error {
	example := filepath.Join("examples", "cards")
	if err := os.CopyFS(dir, os.DirFS(example)); err != nil {
		return err
	}
	scenario := filepath.Join(dir, "roomscope.yaml")
	err := errors.Join(
		replace(filepath.Join(dir, "src", "game.ts"), `SEATS = \d+`, "SEATS = 2"),
		replace(scenario, `(?m)^players: \d+`, "players: 2"),
		replace(scenario, `(?m)^rooms: \d+`, fmt.Sprint("rooms: ", rooms)),
	)
	if err != nil || until {
		return err
	}
	return replace(scenario, `(?m)^(until|match):.*`, "")
}

func replace(path, pattern, with string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	old := regexp.MustCompile(pattern)
	if !old.Match(text) {
		return fmt.Errorf("%s has no %s", path, pattern)
	}
	return os.WriteFile(path, old.ReplaceAllLiteral(text, []byte(with)), 0o600)
}

func play(ctx context.Context, program, game string, window time.Duration) (c cost, err error) {
	command := exec.CommandContext(ctx, program,
		"play", "roomscope.yaml", "--project", ".", "--out", "run", "--duration", window.String(),
		"--match-time", "0")
	command.Dir = game
	began := time.Now()
	if err := command.Start(); err != nil {
		return c, err
	}
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	// It is sampled, since what the system reports at its exit includes workerd.
	running := process.Process{Pid: int32(command.Process.Pid)}
	for {
		select {
		case exit := <-ended:
			c.seconds = time.Since(began).Seconds()
			run, err := runs.Read(filepath.Join(game, "run"))
			if err != nil || ctx.Err() != nil {
				return c, errors.Join(exit, err, ctx.Err())
			}
			c.joins = run.Results[0].Joins.OK
			c.verdict = run.Verdict
			return c, nil
		case <-time.After(50 * time.Millisecond):
		}
		if times, err := running.Times(); err == nil {
			c.cpuSeconds = times.User + times.System
		}
		if memory, err := running.MemoryInfo(); err == nil {
			c.megabytes = max(c.megabytes, float64(memory.RSS)/1e6)
		}
	}
}
