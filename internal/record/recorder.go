// Package record records a run: it opens the target for each result, watches
// the generator and the runtime, reads the meter and saves as it goes.
package record

import (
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
	"github.com/roomscope/roomscope/internal/judge/budget"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/workerd"
	"github.com/roomscope/roomscope/internal/version"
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
	// Profile is "cpu" or "heap" to profile every result.
	Profile string
	Prices  estimator.Prices
	// Budgets have been checked by budget.Parse.
	Budgets []string
	// Secrets are kept out of all that is recorded.
	Secrets *redact.List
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

// Status is where a result has got to.
type Status struct {
	Result string
	swarm.Census
	// Point is the last second.
	Point runs.Point
	// CostUSD is the result's list cost so far, or nil where there is no meter.
	CostUSD *float64
}

// Recorder is a run in progress.
type Recorder struct {
	Options

	from                   []net.IP
	tag                    string
	series, rooms          int
	players, profilesTaken int

	mutex   sync.Mutex
	run     runs.Run
	journal *runs.Journal
	awaited []awaitedRoom
}

// Begin starts a run. Nothing is written until a target has been reached. The caller must End it, which deletes a deployed bench.
func Begin(options Options) (*Recorder, error) {
	scenario, err := json.Marshal(options.Scenario)
	if err != nil {
		return nil, err
	}
	r := &Recorder{Options: options, tag: strings.ToLower(rand.Text()[:6])}
	if err := r.approveCost(); err != nil {
		return nil, err
	}
	r.run = runs.Run{
		Format: runs.Format, Verdict: runs.Interrupted, Command: options.Command, StartedAt: time.Now(),
		Seed: options.Seed, Target: options.Target.Describe(), Scenario: scenario, Budgets: options.Budgets, Machine: describeMachine(),
		Versions: runs.Versions{Roomscope: version.String(), Go: runtime.Version()},
	}
	r.run.PricedAt(r.Prices)
	if r.Dir == "" {
		r.Dir = filepath.Join(RunsDir, fmt.Sprintf("%s-%s-%s", r.run.StartedAt.UTC().Format("20060102-150405"), options.Command, r.tag))
	}
	return r, nil
}

// RoomName names a room that no other run has used.
func (r *Recorder) RoomName(series string, number int) string {
	return fmt.Sprintf("%s-%s%d", r.tag, series, number)
}

// NextSeries returns a series for RoomName that the run has not used.
func (r *Recorder) NextSeries() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.series++; r.series == 1 {
		return "g"
	}
	return fmt.Sprintf("g%dx", r.series)
}

// NextRoom names a fresh room, and numbers its players on from the last room's.
func (r *Recorder) NextRoom(players int) (name string, firstPlayer int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.rooms++
	r.players += players
	return r.RoomName("r", r.rooms), r.players - players
}

// Since gives a time in seconds from the start of the run.
func (r *Recorder) Since(t time.Time) float64 {
	return t.Sub(r.run.StartedAt).Round(time.Millisecond).Seconds()
}

// AwakeCost is the list cost of a room's time awake.
func (r *Recorder) AwakeCost(seconds float64) float64 {
	return r.Prices.ListCost(estimator.Usage{AwakeSeconds: seconds})
}

func (r *Recorder) startSaving(site *target.Site) (err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.run.Target = r.Target.Describe()
	if site.Runtime != nil {
		r.run.Versions.Workerd = workerd.Describe()
	}
	if r.journal == nil {
		if r.journal, err = runs.StartJournal(r.Dir); err != nil {
			return fmt.Errorf("cannot save the run: %w", err)
		}
	}
	return nil
}

// Find records a finding.
func (r *Recorder) Find(finding runs.Finding) {
	r.journal.AddFinding(finding)
	r.Watcher.Finding(finding)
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
	for i := range run.Results {
		run.Results[i].Derive(r.Prices)
	}
	return runs.Write(r.Dir, &run)
}

func (r *Recorder) addResult(result runs.Result) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.run.Results = runs.With(r.run.Results, result)
}

// End judges and saves the run, given the error that stopped it, if any. It
// returns nil if nothing was played.
func (r *Recorder) End(ctx context.Context, stopped error) (*runs.Run, error) {
	// In this order, because a Worker's analytics are deleted with it.
	r.count(ctx)
	releaseErr := r.release()
	if r.journal == nil {
		return nil, releaseErr
	}
	if stopped != nil && ctx.Err() == nil {
		r.journal.AddFinding(runs.Finding{Code: "run-stopped", Severity: runs.SeverityInconclusive, Message: r.Secrets.Text(stopped.Error())})
	}
	r.judgeGrowth()
	run := &r.run
	run.Seconds = r.Since(time.Now())
	run.StartedAt = run.StartedAt.UTC().Round(time.Millisecond)
	journalErr := r.journal.Replay(run)
	r.fillRows()
	for i := range run.Results {
		run.Results[i].Derive(r.Prices)
	}
	if ctx.Err() == nil {
		journalErr = errors.Join(journalErr, budget.Apply(run))
		run.Verdict = runs.Judge(run.Findings)
	}
	if err := errors.Join(journalErr, runs.Write(r.Dir, run)); err != nil {
		return run, errors.Join(err, releaseErr)
	}
	return run, errors.Join(r.journal.Discard(), releaseErr)
}

// Amend changes the run itself.
func (r *Recorder) Amend(change func(*runs.Run)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change(&r.run)
}
