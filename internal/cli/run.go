package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/budget"

	"github.com/roomscope/roomscope/internal/redact"

	"github.com/roomscope/roomscope/internal/bench"
	"github.com/roomscope/roomscope/internal/quantity"
	"github.com/roomscope/roomscope/internal/suggest"
	"github.com/roomscope/roomscope/scenarios"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/runner"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/reports"
)

// Bounds on --duration: load is always bounded in time.
const (
	shortestRun = 100 * time.Millisecond
	longestRun  = 24 * time.Hour
)

// RunFlags are the flags of every command that plays.
type RunFlags struct {
	Duration time.Duration
	URL      string
	Budgets  []string

	command                              *cobra.Command
	out                                  string
	fault, crowd, prices, profile, junit string
	json                                 bool
	seed                                 uint64
	progress                             *progress
	secrets                              redact.List
}

// AddRunFlags gives a command the flags of a run.
func AddRunFlags(command *cobra.Command, duration time.Duration, durationHelp string) *RunFlags {
	f := &RunFlags{Duration: duration, command: command, progress: newProgress(command.ErrOrStderr())}
	flags := command.Flags()
	flags.SortFlags = false
	flags.Var(Duration(&f.Duration), "duration", durationHelp)
	flags.StringVar(&f.URL, "url", "", "play rooms that already run at this `URL`; a bench's key comes from "+target.KeyVariable)
	flags.StringVar(&f.fault, "fault", "", "make the bench misbehave in the way with this `NAME`: "+strings.Join(bench.Faults, ", "))
	flags.StringVar(&f.crowd, "crowd", "", "give the bench's players groups (bad links, versions, churn) and a joinRate, from a `FILE` or JSON text")
	flags.StringVar(&f.profile, "profile", "", "take a profile of this `KIND`, cpu or heap, in each steady window")
	flags.StringArrayVar(&f.Budgets, "budget", nil, "hold a figure of each result to a `BOUND`, such as 'commandMs.p99 < 150'")
	flags.StringVar(&f.junit, "junit", "", "write the outcome as JUnit XML to `FILE`")
	AddPricesFlag(command, &f.prices)
	flags.StringVar(&f.out, "out", "", "save the run in `DIR` (default: a new folder in .roomscope/runs)")
	flags.BoolVar(&f.json, "json", false, "print run.json, and nothing else, on standard output")
	flags.Uint64Var(&f.seed, "seed", 1, "the seed `N` of every random choice in the plan")
	return f
}

// BenchTarget is the bench that the flags name.
func (f *RunFlags) BenchTarget() (target.Target, error) {
	switch {
	case f.fault != "" && !slices.Contains(bench.Faults, f.fault):
		return nil, fmt.Errorf("--fault %s is unknown; %s", quantity.Quote(f.fault), suggest.Hint(f.fault, bench.Faults))
	case !f.Deployed():
		return target.Bench{Say: f.progress.Say, Fault: f.fault}, nil
	case f.fault != "":
		return nil, errors.New("--fault needs a bench that Roomscope starts, so it does not go with --url")
	}
	f.secrets.Add(os.Getenv(target.KeyVariable))
	return target.RemoteBench(f.URL, os.Getenv(target.KeyVariable))
}

// Secrets is the list of what must not be shown.
func (f *RunFlags) Secrets() *redact.List { return &f.secrets }

// Say prints a line of progress.
func (f *RunFlags) Say(message string) { f.progress.Say(message) }

// Deployed reports whether the rooms run somewhere else than on a runtime of ours.
func (f *RunFlags) Deployed() bool { return f.command.Flags().Changed("url") }

// Crowd is the one that --crowd gives, or an ideal one.
func (f *RunFlags) Crowd() (scenarios.Crowd, error) {
	if f.crowd == "" {
		return scenarios.Crowd{}, nil
	}
	return scenarios.ReadCrowd(f.crowd)
}

// RunOnBench is Run for a plan that plays the bench with the crowd that the flags give.
func (f *RunFlags) RunOnBench(plan func(scenarios.Crowd) (Plan, error)) error {
	crowd, err := f.Crowd()
	if err != nil {
		return err
	}
	made, err := plan(crowd)
	if err != nil {
		return err
	}
	where, err := f.BenchTarget()
	if err != nil {
		return err
	}
	return f.Run(where, made)
}

// Plan is something to play. It is saved with the run as JSON.
type Plan interface {
	Play(ctx context.Context, recorder *runner.Recorder) error
}

// Run plays a plan, saves and prints the run, and returns its exit code as an error.
func (f *RunFlags) Run(where target.Target, plan Plan) error {
	if f.command.Flags().Changed("duration") {
		if err := Between("duration", f.Duration, shortestRun, longestRun); err != nil {
			return err
		}
	}
	if f.profile != "" && f.profile != "cpu" && f.profile != "heap" {
		return fmt.Errorf("--profile %s is unknown; choose from cpu, heap", quantity.Quote(f.profile))
	}
	for _, text := range f.Budgets {
		if _, err := budget.Parse(text); err != nil {
			return err
		}
	}
	prices, err := ReadPrices(f.prices)
	if err != nil {
		return err
	}
	ctx := f.command.Context()
	recorder, err := runner.Begin(runner.Options{
		Command: f.command.Name(), Dir: f.out, Seed: f.seed, Target: where, Scenario: plan, Watcher: f.progress, Secrets: &f.secrets, Prices: prices, Profile: f.profile, Budgets: f.Budgets,
	})
	if err != nil {
		return err
	}
	stopped := plan.Play(ctx, recorder)
	run, err := recorder.End(ctx, stopped)
	if stopped != nil {
		stopped = errors.New(f.secrets.Text(stopped.Error()))
	}
	if run == nil {
		return stopped
	}
	if err == nil {
		f.progress.Say("Saved in " + recorder.Dir)
	}
	annotate(f.command.ErrOrStderr(), run.Findings)
	if f.junit != "" {
		err = errors.Join(err, WriteFile(f.junit, func(w io.Writer) error { return reports.JUnit(w, run) }))
	}
	if f.json {
		err = errors.Join(err, run.Encode(f.command.OutOrStdout()))
	} else {
		err = errors.Join(err, reports.Run(run).WriteText(f.command.OutOrStdout()))
	}
	if ctx.Err() == nil {
		err = errors.Join(err, stopped)
	}
	if err != nil {
		return err
	}
	return ExitFor(run.Verdict)
}
