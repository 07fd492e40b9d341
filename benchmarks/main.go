// Command benchmarks sets what Roomscope's players cost against a bare socket, Node's ws and k6, on one feed in one run.
// It needs Linux, two cores, a C compiler, npm and k6, and is run from the repository: go run ./benchmarks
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
	"regexp"
	"slices"
	"time"
)

func main() {
	window := flag.Duration("window", 4*time.Second, "how long each case is measured in each round, up to a minute")
	rounds := flag.Int("rounds", 5, "how many times each case is run")
	only := flag.String("only", "", "run only the cases whose name matches this `regexp`")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	pattern, err := regexp.Compile(*only)
	if err == nil {
		cases := slices.DeleteFunc(allCases(), func(c benchCase) bool { return !pattern.MatchString(c.String()) })
		err = runAll(ctx, cases, *rounds, min(*window, time.Minute))
	}
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func runAll(ctx context.Context, cases []benchCase, rounds int, window time.Duration) error {
	if len(cases) == 0 || rounds < 1 {
		return errors.New("-only and -rounds leave nothing to run")
	}
	dir, err := os.MkdirTemp("", "roomscope-benchmarks")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := prepare(dir, cases); err != nil {
		return err
	}
	results := map[benchCase][]measured{}
	// Round by round, so that a slow minute of the machine's falls on every client.
	for round := range rounds {
		for _, c := range cases {
			m, err := measure(ctx, dir, c, window)
			if err != nil {
				return fmt.Errorf("%s: %w", c, err)
			}
			log.Printf("round %d: %s: %.1f µs, %.0f MB, lag %.1f ms", round+1, c, m.microseconds, m.megabytes, m.lagMs)
			results[c] = append(results[c], m)
		}
	}
	printTable(os.Stdout, cases, results)
	return nil
}

func prepare(dir string, cases []benchCase) error {
	if err := errors.Join(unpackClients(dir), runIn(".", "go", "build", "-o", dir, "github.com/roomscope/roomscope/cmd/roomscope")); err != nil {
		return err
	}
	prepared := map[*client]bool{}
	for _, c := range cases {
		if c.prepare != nil && !prepared[c.client] {
			if err := runIn(dir, c.prepare...); err != nil {
				return err
			}
		}
		prepared[c.client] = true
	}
	return nil
}

func runIn(dir string, args ...string) error {
	command := exec.Command(args[0], args[1:]...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w\n%s", args, err, output)
	}
	return nil
}
