// Command agree plays each example's match in real time and on the fast clock, and prints how far the two differ on
// every meter that is at least 1% of the match's cost. The examples play side by side, for as long as the longest
// match lasts. Run it from the repository's root, after npm ci.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

func main() {
	longest := flag.Duration("longest", time.Hour, "cut every match to this length")
	manyFor := flag.Duration("many-for", 10*time.Minute, "how long to play a game whose matches end by themselves")
	flag.Parse()
	files, _ := filepath.Glob("examples/*/" + job.UsualScenarioFile)
	tables := make([]string, len(files))
	var all errgroup.Group
	for i, file := range files {
		all.Go(func() error {
			result, err := play(file, *longest, *manyFor)
			if err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
			tables[i] = compare(result)
			return nil
		})
	}
	err := all.Wait()
	fmt.Println("| Example | Match | Meter | Share of cost | Real time | Fast clock | Difference |")
	fmt.Print("|---|---|---|--:|--:|--:|--:|\n", strings.Join(tables, ""))
	if err != nil {
		log.Fatal(err)
	}
}

// play makes the window as long as a match, so that one run has both figures.
func play(file string, longest, manyFor time.Duration) (runs.Result, error) {
	scenario, err := scenarios.Read(file)
	if err != nil {
		return runs.Result{}, err
	}
	scenario.Budgets = nil
	if scenario.Until == nil && scenario.Match.Length > 0 {
		scenario.Match.Length = min(scenario.Match.Length, scenarios.Duration(longest))
		scenario.Duration = scenario.Match.Length
		scenario.Rooms = 1
	} else {
		scenario.Duration = scenarios.Duration(min(manyFor, longest))
	}
	spec := job.New(job.KindPlay)
	spec.Scenario = scenario
	spec.Project = &project.Options{Dir: filepath.Dir(file)}
	// Nothing is to be fitted.
	spec.MatchTime = 10 * time.Minute
	if spec.Out, err = os.MkdirTemp("", "roomscope-agree-"); err != nil {
		return runs.Result{}, err
	}
	defer os.RemoveAll(spec.Out)
	saved, err := job.Run(context.Background(), spec, job.Hooks{
		LookupEnv: func(string) (string, bool) { return "a secret for the lockstep example", true },
	})
	if err != nil {
		return runs.Result{}, err
	}
	result := saved.Run.Results[0]
	if result.PerMatch == nil || result.PerMatch.Whole == nil {
		return result, fmt.Errorf("no whole match was played: %+v", saved.Run.Findings)
	}
	return result, nil
}

// compare allows for Cloudflare's slower wakes on both sides, as a bill does.
func compare(result runs.Result) (rows string) {
	matches := 1.0
	if counted := result.Matches; counted != nil {
		matches = float64(counted.Completed) + float64(counted.CutShort)/2
	}
	window := *result.Usage
	window.AwakeSeconds += result.Wakes * estimator.DefaultWakeSeconds
	window = window.Times(1 / matches)
	prices := estimator.ListPrices()
	fast := prices.Charges(result.PerMatch.Match(*result.Played))
	for i, real := range prices.Charges(window) {
		share := real.ListUSD / prices.ListCost(window)
		if share >= 0.01 && real.Unit != "GB-months" {
			rows += fmt.Sprintf("| %s | %s | %s | %.0f%% | %.5g | %.5g | %+.1f%% |\n", result.Name,
				format.Seconds(result.PerMatch.Seconds), real.Label, 100*share, real.Quantity, fast[i].Quantity,
				100*(fast[i].Quantity/real.Quantity-1))
		}
	}
	return rows
}
