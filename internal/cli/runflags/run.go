// Package runflags holds what every command that plays shares: its flags, its progress, and saving and printing its run.
package runflags

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/job/fleet"
	"github.com/roomscope/roomscope/internal/judge/budget"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// Bounds on --duration: load is always bounded in time.
const (
	shortestRun = 100 * time.Millisecond
	longestRun  = 24 * time.Hour
)

// Flags are the flags of every command that plays.
type Flags struct {
	Duration time.Duration
	Where
	Budgets []string

	*Saving
	spread         spread
	crowd, profile string
	localAddresses []string
	seed           uint64
	progress       *progress
	secrets        redact.List
}

// Add gives a command the flags of a run.
func Add(command *cobra.Command, duration time.Duration, durationHelp string) *Flags {
	f := &Flags{Duration: duration, progress: newProgress(command.ErrOrStderr())}
	flags := command.Flags()
	flags.SortFlags = false
	flags.Var(cli.Duration(&f.Duration), "duration", durationHelp)
	f.addFlags(command)
	flags.StringVar(&f.crowd, "crowd", "", "give the bench's players groups (bad links, versions, churn) and a joinRate, from a `FILE` or JSON text")
	flags.StringVar(&f.profile, "profile", "", "take a profile of this `KIND`, cpu or heap, in each steady window")
	flags.StringArrayVar(&f.Budgets, "budget", nil, "hold a figure of each result to a `BOUND`, such as 'commandMs.p99 < 150'")
	flags.StringSliceVar(&f.localAddresses, "local-addr", nil, "connect from each `IP` of this machine in turn, which lifts the limit on ports")
	flags.Uint64Var(&f.seed, "seed", 1, "the seed `N` of every random choice in the plan")
	f.Saving = AddSaving(command)
	return f
}

// Secrets is the list of what must not be shown.
func (f *Flags) Secrets() *redact.List { return &f.secrets }

// Say prints a line of progress.
func (f *Flags) Say(message string) { f.progress.Say(message) }

// Crowd is the one that --crowd gives, or an ideal one.
func (f *Flags) Crowd() (scenarios.Crowd, error) {
	if f.crowd == "" {
		return scenarios.Crowd{}, nil
	}
	return scenarios.ReadCrowd(f.crowd)
}

// RunOnBench is Run for a plan that plays the bench with the crowd that the flags give.
func (f *Flags) RunOnBench(plan func(scenarios.Crowd) (Plan, error)) error {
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
	Play(ctx context.Context, recorder *record.Recorder) error
}

func (f *Flags) check() error {
	if f.command.Flags().Changed("duration") {
		if err := cli.Between("duration", f.Duration, shortestRun, longestRun); err != nil {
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
	return f.checkSpread()
}

// begin waits for the run's start, if it has one. It returns the findings to add once the run has somewhere to keep them.
func (f *Flags) begin(where target.Target, plan Plan) (*record.Recorder, []runs.Finding, error) {
	prices, pricesErr := cli.ReadPrices(f.prices)
	from, fromErr := parseAddresses(f.localAddresses)
	shard, shardErr := f.spread.parseShard()
	if err := cmp.Or(pricesErr, fromErr, shardErr); err != nil {
		return nil, nil, err
	}
	late, err := f.spread.awaitStart(f.command.Context(), f.Say)
	if err != nil {
		return nil, nil, err
	}
	var watcher record.Watcher = f.progress
	if fleet.Tethered() && shard != nil {
		watcher = &fleet.Reporter{Out: f.command.OutOrStdout(), Shard: shard.Index}
	}
	recorder, err := record.Begin(record.Options{
		Command: f.command.Name(), Dir: f.out, Seed: f.seed, Target: where, Scenario: plan, Watcher: watcher,
		Secrets: &f.secrets, Prices: prices, Profile: f.profile, Budgets: f.Budgets,
	})
	if err == nil {
		recorder.Spread(shard, from)
	}
	return recorder, lateStart(late), err
}

// Run plays a plan, saves and prints the run, and returns its exit code as an error.
func (f *Flags) Run(where target.Target, plan Plan) error {
	if err := f.check(); err != nil {
		return err
	}
	if cli.Changed(f.command, "agents") != "" {
		return f.coordinate()
	}
	if fleet.Tethered() {
		f.command.SetContext(fleet.Tether(f.command.Context()))
	}
	recorder, findings, err := f.begin(where, plan)
	if err != nil {
		return err
	}
	ctx, hide := f.watch()
	defer hide()
	stopped := plan.Play(ctx, recorder)
	hide()
	if stopped == nil {
		for _, finding := range findings {
			recorder.Find(finding)
		}
	}
	run, err := recorder.End(ctx, stopped)
	if stopped != nil {
		stopped = errors.New(f.secrets.Text(stopped.Error()))
	}
	if run == nil && ctx.Err() != nil {
		return cli.ExitInterrupted
	} else if run == nil {
		return stopped
	}
	if err == nil {
		f.progress.Say("Saved in " + recorder.Dir)
	}
	err = errors.Join(err, f.show(run, recorder.Dir))
	if ctx.Err() == nil {
		err = errors.Join(err, stopped)
	}
	if err != nil {
		return err
	}
	return cli.ExitFor(run.Verdict)
}
