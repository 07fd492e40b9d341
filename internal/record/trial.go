package record

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/record/machine"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/claims"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

// TrialSpec describes a trial. Trials of one name make one result.
type TrialSpec struct {
	Name  string
	Shape *runs.Shape
	// Played is how much the game is played, where its month is to be priced.
	Played *estimator.Played
	// Traffic is the same where nothing is priced. Only the load on each object is judged by it.
	Traffic *estimator.Played
	// The most rooms and players that there will be at one time.
	RoomsAtOnce, PlayersAtOnce int
	JoinsPerSecond             float64
	// Rush asks a probe's players to join so many times faster than the scenario says.
	Rush int
	// Stretch multiplies the thinking times of a probe's players. 0 stands for 1.
	Stretch float64
	// Profile is "cpu" or "heap", in place of the run's own choice.
	Profile string
	// Uncompressed keeps every player from offering compression.
	Uncompressed bool
	// Class is that of a bench's rooms, and empty for its first.
	Class string
	// Checks are the detectors to report on, which are "not checked" until they have been.
	Checks []*finding.Kind
	// Linger is how long an object may stay awake with nobody connected.
	Linger time.Duration
	// LingerIsUsual says that nobody chose that. Objects are then watched for so long, and fail only if they never rest.
	LingerIsUsual bool
	// JoinsInWindow is set where players first join while the window is measured, as with stages.
	JoinsInWindow bool
	// Whole, which may be nil, plays whole matches after the window, whose result it is given.
	Whole func(context.Context, runs.Result) Whole
	// WeighsMemory opens the inspector of a fast runtime, for Fast.WatchMemory.
	WeighsMemory bool
	// Probe marks a step of a search, which may well overload the test: its doubts are only warnings.
	Probe bool
	// Decisive marks a probe of a size that is meant to be played. If its play fails, that counts in full.
	Decisive bool
	// Oversized marks a probe with more or quicker players than the scenario has. All that it finds is only a warning.
	Oversized bool
	// TickAt is where the scenario says that a message has its tick.
	TickAt string
	// Rolling marks rooms that come and go all through the window, whose usage has no phases.
	Rolling bool
	// CountsMatches marks rooms that are played until their match ends.
	CountsMatches bool
	// Prepare, which may be nil, is called before the play. What it uses is in no figure.
	Prepare func(context.Context, target.Site) error
}

// Outcome is one trial's part of a result.
type Outcome struct {
	runs.Result
	// Findings are kept only for a probe.
	Findings []runs.Finding
	// Seating is that of the first room.
	Seating judge.Seating
	// BrokeDown is the finding of an Oversized room that made its runtime unusable, or nil.
	BrokeDown *runs.Finding
}

// Trial is one swarm playing on one site.
type Trial struct {
	Spec  TrialSpec
	Site  target.Site
	Swarm *swarm.Swarm

	recorder    *Recorder
	leaks       leakCheck
	localClaims claims.Registry
	// finishing counts the rooms whose players have left, and that are still being watched.
	finishing sync.WaitGroup
	// frames counts those that the players have been sent, as of the last sample.
	frames atomic.Int64
	// matchesEnd is set by CountMatches.
	matchesEnd atomic.Bool
	// brokeDown is set once the runtime is known to be stuck or gone.
	brokeDown atomic.Bool
	// longestSpin is the watchdog's.
	longestSpin atomic.Pointer[meter.Spin]
	// opened is when the site was ready for players.
	opened time.Time
	// playedWhole is set once a whole match has been played.
	playedWhole bool
	// storedAtStart is what D1, KV and R2 held before the play.
	storedAtStart estimator.Usage
	// queuesBehind is set if consumers still had work when the trial ended.
	queuesBehind bool

	mutex      sync.Mutex
	result     runs.Result
	findings   []runs.Finding
	limits     []judge.Watched
	window     window
	captured   *captured
	askedTicks float64
	firstRoom  string
	seating    judge.Seating
	breakdown  *runs.Finding
	// lastPlayed is the report of a room that had players, by which the objects that rooms share are judged.
	lastPlayed swarm.Report
	// notHibernating holds the classes that have that finding, which is raised once for each.
	notHibernating map[string]bool
	// unclaimed counts, by class, the objects that belonged to no room.
	unclaimed map[string]int
	// stepsForTables spares a second search of the project for a table that is missing.
	stepsForTables map[string]string
}

// Trial opens the target, calls play, and records what it measured, even if play fails or ctx ends.
func (r *Recorder) Trial(
	ctx context.Context, spec TrialSpec, play func(context.Context, *Trial) error,
) (Outcome, error) {
	if err := machine.CheckRoomFor(spec.PlayersAtOnce, len(r.From)); err != nil {
		return Outcome{}, err
	}
	spec.Profile = cmp.Or(spec.Profile, r.Profile)
	r.trials.Store(spec.Name, spec)
	site, err := r.Target.Open(ctx, target.Needs{Profile: spec.Profile != "", Class: spec.Class})
	if err != nil {
		return Outcome{}, err
	}
	defer site.Close()
	trial := r.newTrial(spec, site)
	if err := trial.prepare(ctx); err != nil {
		return Outcome{}, err
	}
	if err := r.startSaving(site); err != nil {
		return Outcome{}, err
	}
	trial.Swarm, err = swarm.Start(swarm.Options{
		Seed: r.Seed, RoomsAtOnce: spec.RoomsAtOnce, JoinsPerSecond: spec.JoinsPerSecond,
		Redact: r.Secrets.Text, From: r.From, Uncompressed: spec.Uncompressed,
	})
	if err != nil {
		return Outcome{}, err
	}
	defer trial.Swarm.Stop()

	trial.opened = time.Now()
	playErr := trial.watchOver(ctx, play)
	result, meterErr := trial.finish(ctx, playErr != nil)
	r.Amend(func(run *runs.Run) { run.Results = runs.With(run.Results, result) })
	result.Derive(r.Prices)
	outcome := Outcome{result, trial.findings, trial.seating, trial.breakdown}
	if outcome.BrokeDown != nil {
		return outcome, ctx.Err()
	}
	return outcome, cmp.Or(playErr, meterErr)
}

func (r *Recorder) newTrial(spec TrialSpec, site target.Site) *Trial {
	trial := &Trial{Spec: spec, Site: site, recorder: r, notHibernating: map[string]bool{}}
	trial.stepsForTables = map[string]string{}
	trial.leaks = leakCheck{trial: trial, followed: map[string]followed{}, interrupted: map[string]bool{}}
	trial.leaks.haunted = judge.Haunted{}
	trial.unclaimed = map[string]int{}
	trial.result = runs.Result{Name: spec.Name, Shape: spec.Shape, Played: spec.Played, Checks: map[string]runs.Check{}}
	trial.result.Turnout = runs.Turnout{RoomsPlanned: spec.RoomsAtOnce, TickAt: spec.TickAt}
	trial.result.Crons = trial.cronRows()
	for _, kind := range spec.Checks {
		trial.result.Checks[kind.Code] = runs.NotChecked
	}
	return trial
}

// watchOver calls play, and ends its context early if the site dies or hangs, or the run cannot be saved.
func (t *Trial) watchOver(ctx context.Context, play func(context.Context, *Trial) error) error {
	playing, stop := context.WithCancelCause(ctx)
	// The site is watched past an interruption too, since ending the play waits for it.
	guarding, stopGuarding := context.WithCancel(context.WithoutCancel(ctx))
	defer stopGuarding()
	giveUp := func(cause error) {
		if cause != nil {
			stop(cause)
			// This ends every wait for the site.
			_ = t.Site.Close()
			stopGuarding()
		}
	}
	interrupted := func() bool { return ctx.Err() != nil }
	var watching sync.WaitGroup
	watching.Go(func() { giveUp(t.awaitFailure(guarding)) })
	watching.Go(func() { giveUp(t.breakDown(t.awaitSilence(guarding, interrupted))) })
	watching.Go(func() { stop(t.sampleUntilDone(playing)) })
	watching.Go(func() { t.keepCrons(playing) })
	err := play(playing, t)
	t.finishing.Wait()
	t.awaitQueues(playing)
	if t.drainMeter() != nil {
		// A runtime that is dying drops its connections before its death is known.
		clock.Sleep(guarding, usualSilence)
	}
	if playing.Err() != nil {
		err = context.Cause(playing)
	}
	stop(nil)
	stopGuarding()
	watching.Wait()
	return err
}

// CountMatches makes it a trial that is Rolling and CountsMatches. It must come before any room's Finish.
func (t *Trial) CountMatches() { t.matchesEnd.Store(true) }

func (t *Trial) rolls() bool         { return t.Spec.Rolling || t.matchesEnd.Load() }
func (t *Trial) countsMatches() bool { return t.Spec.CountsMatches || t.matchesEnd.Load() }

// Say tells the user of a new step.
func (t *Trial) Say(format string, args ...any) {
	t.recorder.Watcher.Say(t.Spec.Name + ": " + fmt.Sprintf(format, args...))
}

// Update changes the result under the trial's lock.
func (t *Trial) Update(change func(*runs.Result)) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	change(&t.result)
}

// keep records what detectors made of this trial's evidence.
func (t *Trial) keep(judgement judge.Judgement) {
	if t.brokeDown.Load() {
		judgement = despiteBreakdown(judgement)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, kind := range judgement.Checked {
		t.setCheck(kind.Code, runs.Clear)
	}
	judgement.Accept(t.recorder.Accept)
	for _, found := range judgement.Findings {
		found.Result = t.Spec.Name
		if t.Spec.Probe {
			if t.isOnlyAStep(found) {
				found.Severity = runs.SeverityWarning
			}
			t.findings = append(t.findings, found)
		}
		t.setCheck(found.Code, runs.Found)
		t.recorder.Find(found)
	}
}

func (t *Trial) setCheck(code string, outcome runs.Check) {
	if sofar, reported := t.result.Checks[code]; reported {
		t.result.Checks[code] = sofar.Plus(outcome)
	}
}

// uncheck takes back a clear check, and reports whether there was one.
func (t *Trial) uncheck(kind *finding.Kind) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	wasClear := t.result.Checks[kind.Code] == runs.Clear
	if wasClear {
		t.result.Checks[kind.Code] = runs.NotChecked
	}
	return wasClear
}

// drainMeter brings the meter up to now. An interrupted run still does, since it keeps what it measured.
// An overloaded runtime answers late, so the wait is for watchOver to end.
func (t *Trial) drainMeter() error {
	return t.Site.Meter().Drain(context.Background())
}
