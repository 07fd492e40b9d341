// Package record gathers the evidence of a run, and saves it as it goes.
//
// A Recorder is a run. It holds Trials, each one swarm on one site, and a Trial holds Rooms. They sample the players,
// read the meter and watch what rooms do once they are empty. What that means is for package judge to say.
package record

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/record/machine"
	"github.com/roomscope/roomscope/internal/record/runfolder"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/claims"
	"github.com/roomscope/roomscope/internal/target/workerd"
	"github.com/roomscope/roomscope/internal/version"
	"github.com/roomscope/roomscope/internal/view/profileview"
	"github.com/roomscope/roomscope/runs"
)

// RunsDir is where runs are saved unless a folder is named.
var RunsDir = filepath.Join(".roomscope", "runs")

// Options describe a run.
type Options struct {
	Command string
	// Dir is the run's folder; empty makes a new one in RunsDir.
	Dir    string
	Seed   uint64
	Target target.Target
	// Scenario is saved with the run as JSON.
	Scenario any
	Watcher  Watcher
	// Profile is "cpu" or "heap" to profile every trial.
	Profile string
	Prices  estimator.Prices
	// Budgets have been checked by budget.Parse.
	Budgets []string
	// Accept lists the codes of the findings that are intended.
	Accept []string
	// BudgetsSetAside are those that do not apply to this run.
	BudgetsSetAside []runs.Budget
	// Secrets are kept out of all that is recorded.
	Secrets *redact.List
	// Shard is this machine's share of the run, or nil if it plays all of it.
	Shard *runs.Shard
	// From lists local addresses for the players to connect from in turn.
	From []net.IP
	// Replay, which is nil for the bench's players, gives the command that shows a finding again.
	// It is given the trial of the finding's result, or else a zero one.
	Replay func(runs.Finding, TrialSpec) string
}

// Watcher shows a run as it goes. Its methods are called from several goroutines and must not block.
type Watcher interface {
	// Say is told of each new step.
	Say(message string)
	// Status is called about once a second.
	Status(Status)
	Finding(runs.Finding)
	// Room is told of each room when it opens, with only its name and players, and again when it has finished.
	Room(room runs.Room, finished bool)
}

// Status is where a trial has got to.
type Status struct {
	Result string
	swarm.Census
	// Point is the last second.
	Point runs.Point
	// CostUSD is the trial's list cost so far, or nil where there is no meter.
	CostUSD *float64
}

// Recorder is a run in progress.
type Recorder struct {
	Options
	// Tag is random, and sets this run's folder and rooms apart from every other's.
	Tag            string
	profilesTaken  int
	deployedClaims claims.Registry
	// trials holds the TrialSpec of each result, by its name.
	trials sync.Map

	mutex   sync.Mutex
	run     runs.Run
	journal *runs.Journal
	awaited []awaitedRoom
	// saveErr is the first failure to write the run as it went.
	saveErr error
}

// Begin starts a run. Nothing is written until a target has been reached.
// The caller must End it, which deletes a deployed bench.
func Begin(options Options) (*Recorder, error) {
	scenario, err := json.Marshal(options.Scenario)
	if err != nil {
		return nil, err
	}
	r := &Recorder{Options: options, Tag: strings.ToLower(rand.Text()[:6])}
	r.run = runs.Run{
		Format: runs.Format, Verdict: runs.Interrupted, Command: r.Command, StartedAt: time.Now(), Shard: r.Shard,
		Seed: r.Seed, Target: r.Target.Describe(), Scenario: scenario, Budgets: r.Budgets, Machine: machine.Describe(),
		Versions: runs.Versions{Roomscope: version.String(), Go: runtime.Version()},
	}
	r.run.Accept = r.Accept
	r.run.BudgetOutcomes = r.BudgetsSetAside
	r.run.PricedAt(r.Prices)
	if r.Dir == "" {
		stamp := r.run.StartedAt.UTC().Format("20060102-150405")
		r.Dir = filepath.Join(RunsDir, stamp+"-"+r.Command+"-"+r.Tag)
	}
	return r, nil
}

// Since gives a time in seconds from the start of the run.
func (r *Recorder) Since(t time.Time) float64 {
	return t.Sub(r.run.StartedAt).Round(time.Millisecond).Seconds()
}

// Amend changes the run itself.
func (r *Recorder) Amend(change func(*runs.Run)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change(&r.run)
}

// Find records findings, with any secret in them hidden. It must not come before the first trial.
func (r *Recorder) Find(findings ...runs.Finding) {
	for _, found := range findings {
		found.Room = r.Secrets.Text(found.Room)
		found.Message = r.Secrets.Text(found.Message)
		found.Cause = r.Secrets.Text(found.Cause)
		found = r.withReplay(found)
		r.journal.AddFinding(found)
		r.Watcher.Finding(found)
	}
}

func (r *Recorder) startSaving(site target.Site) (err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.run.Target = r.Target.Describe()
	if site.Local() {
		r.run.Versions.Workerd = workerd.Describe()
	}
	if r.journal != nil {
		return nil
	}
	if err := runfolder.Clear(r.Dir); err != nil {
		return err
	}
	if r.journal, err = runs.StartJournal(r.Dir); err != nil {
		return fmt.Errorf("cannot save the run: %w", err)
	}
	return nil
}

// IsSaving reports whether a target has been reached, so that there is a run to record findings in.
func (r *Recorder) IsSaving() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.journal != nil
}

// checkpoint saves the run as it would be if it were killed now.
func (r *Recorder) checkpoint(unfinished ...runs.Result) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	run := r.run
	run.Seconds = r.Since(time.Now())
	run.Results = slices.Clone(run.Results)
	for _, result := range unfinished {
		run.Results = runs.With(run.Results, result)
	}
	run.Derive()
	err := runs.Write(r.Dir, &run)
	r.saveErr = cmp.Or(r.saveErr, err)
	return err
}

// SaveErr is why a run that has ended could not be written as it went, or nil.
func (r *Recorder) SaveErr() error { return r.saveErr }

// End judges the run, given the error that stopped it, if any. It returns nil if nothing was played.
// The folder holds the run as interrupted until the caller saves it.
func (r *Recorder) End(ctx context.Context, stopped error) (*runs.Run, error) {
	// In this order, because a Worker's analytics are deleted with it.
	r.count(ctx)
	releaseErr := r.Target.Release()
	if r.journal == nil {
		return nil, releaseErr
	}
	if releaseErr != nil {
		r.Find(judge.New(finding.BenchLeft, "%v", releaseErr))
	}
	// A failure to save gets a finding of its own.
	if stopped != nil && ctx.Err() == nil && !errors.Is(stopped, errBrokeDown) && !errors.Is(stopped, r.saveErr) {
		r.Find(judge.New(finding.RunStopped, "%v", stopped))
	}
	for _, sweep := range profileview.Sweeps(r.Dir, r.run.Results) {
		r.Find(judge.Growth(sweep.Taken, sweep.Largest, r.Prices).Findings...)
	}
	_ = r.checkpoint() // SaveErr reports a failure.
	run := &r.run
	run.Seconds = r.Since(time.Now())
	run.StartedAt = run.StartedAt.UTC().Round(time.Millisecond)
	r.saveErr = cmp.Or(r.saveErr, r.journal.Replay(run), r.journal.Close())
	r.addCountsToRows()
	run.Derive()
	if ctx.Err() != nil {
		judge.Tidy(run)
		return run, releaseErr
	}
	err := judge.Conclude(run)
	// That has added the findings of budgets.
	for i, found := range run.Findings {
		run.Findings[i] = r.withReplay(found)
	}
	return run, errors.Join(err, releaseErr)
}
