package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
)

// Spec describes a trial. Trials of one name make one result.
type Spec struct {
	Name  string
	Shape *runs.Shape
	// The most rooms and players that there will be at one time.
	RoomsAtOnce, PlayersAtOnce int
	JoinsPerSecond             float64
	// Profile is "cpu" or "heap", in place of the run's own choice.
	Profile string
	// Class is that of a bench's rooms, and empty for its first.
	Class string
	// Checks names the detectors to report on, which are "not checked" until they have been.
	Checks []string
	// Probe marks a step of a search, which may well overload the test: its doubts are only warnings.
	Probe bool
	// Rolling marks rooms that come and go all through the window, whose usage has no phases.
	Rolling bool
}

// Outcome is one trial's part of a result.
type Outcome struct {
	runs.Result
	Findings []runs.Finding
}

// Trial is one swarm playing on one site.
type Trial struct {
	*Recorder
	Spec  Spec
	Site  *target.Site
	Swarm *swarm.Swarm

	mutex  sync.Mutex
	result runs.Result
	marks  marks
	// steadyFor is the steady window's length, as the players had it.
	steadyFor  time.Duration
	askedTicks float64
	firstRoom  string
	captured   *captured
	// findings are kept only for a probe.
	findings []runs.Finding
	// departures are by room, from JudgeLater until Record.
	departures sync.Map
}

// Trial opens the target, calls play, and records what it measured, even if
// play fails or ctx ends.
func (r *Recorder) Trial(ctx context.Context, spec Spec, play func(context.Context, *Trial) error) (Outcome, error) {
	if err := r.CheckRoomFor(spec.PlayersAtOnce); err != nil {
		return Outcome{}, err
	}
	spec.Profile = cmp.Or(spec.Profile, r.Profile)
	site, err := r.Target.Open(ctx, target.Needs{Profile: spec.Profile != "", Class: spec.Class})
	if err != nil {
		return Outcome{}, err
	}
	defer site.Close()
	if err := r.startSaving(site); err != nil {
		return Outcome{}, err
	}
	players, err := swarm.Start(swarm.Options{Seed: r.Seed, RoomsAtOnce: spec.RoomsAtOnce, JoinsPerSecond: spec.JoinsPerSecond, Redact: r.Secrets.Text, From: r.from})
	if err != nil {
		return Outcome{}, err
	}
	defer players.Stop()

	trial := &Trial{Recorder: r, Spec: spec, Site: site, Swarm: players, result: runs.Result{Name: spec.Name, Shape: spec.Shape}}
	trial.result.Checks = map[string]runs.Check{}
	for _, code := range spec.Checks {
		trial.result.Checks[code] = runs.NotChecked
	}
	playing, stop := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { stop(trial.watch(playing)) })
	err = play(playing, trial)
	if playing.Err() != nil {
		err = context.Cause(playing)
	}
	stop(nil)
	watching.Wait()

	result, meterErr := trial.finish(err != nil)
	trial.uncheckCrosstalk(result)
	r.addResult(result)
	result.Derive(r.Prices)
	if err == nil {
		err = meterErr
	}
	return Outcome{result, trial.findings}, err
}

// Find records a finding of this result.
func (t *Trial) Find(finding runs.Finding) {
	finding.Result = t.Spec.Name
	if t.Spec.Probe && finding.Severity == runs.SeverityInconclusive {
		finding.Severity = runs.SeverityWarning
	}
	t.Update(func(*runs.Result) {
		if t.setCheck(finding.Code, runs.Found); t.Spec.Probe {
			t.findings = append(t.findings, finding)
		}
	})
	t.Recorder.Find(finding)
}

// Checked records that detectors had what they need to look at.
func (t *Trial) Checked(codes ...string) {
	t.Update(func(*runs.Result) {
		for _, code := range codes {
			t.setCheck(code, runs.Clear)
		}
	})
}

func (t *Trial) setCheck(code string, outcome runs.Check) {
	if so, reported := t.result.Checks[code]; reported {
		t.result.Checks[code] = so.Plus(outcome)
	}
}

// Say tells the user of a new step.
func (t *Trial) Say(format string, args ...any) {
	t.Watcher.Say(t.Spec.Name + ": " + fmt.Sprintf(format, args...))
}

// Update changes the result under the trial's lock.
func (t *Trial) Update(change func(*runs.Result)) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	change(&t.result)
}

// Open seats a room's players. The caller must Finish it, and Record its report.
func (t *Trial) Open(spec swarm.RoomSpec) *swarm.Room {
	t.Update(func(result *runs.Result) {
		t.firstRoom = cmp.Or(t.firstRoom, spec.Name)
		result.Rooms++
		result.Players += len(spec.Seats)
	})
	t.Watcher.Room(runs.Room{Name: spec.Name, Players: len(spec.Seats)}, false)
	return t.Swarm.Open(spec)
}

// Steady reads the meter and the CPU at start and after length, while play runs the rooms' windows.
func (t *Trial) Steady(ctx context.Context, start netloop.Instant, length time.Duration, play func()) {
	playing, stop := context.WithCancel(ctx)
	var marking sync.WaitGroup
	marking.Go(func() {
		if !SleepUntil(playing, start) {
			return
		}
		first := t.mark()
		SleepUntil(playing, start.Add(length))
		lasted := min(length, netloop.Now().Sub(start))
		last := t.mark()
		t.mutex.Lock()
		defer t.mutex.Unlock()
		t.marks, t.steadyFor = marks{first, last}, lasted
	})
	if t.Spec.Profile != "" {
		marking.Go(func() {
			if SleepUntil(playing, start) {
				// Not cut short by the window's end, which comes at the same moment.
				t.capture(ctx, length)
			}
		})
	}
	play()
	stop()
	marking.Wait()
}

// Seconds converts a plan's length of time.
func Seconds(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// SleepUntil reports whether the instant came before ctx ended.
func SleepUntil(ctx context.Context, until netloop.Instant) bool {
	timer := time.NewTimer(until.Sub(netloop.Now()))
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}

// Sleep reports whether the time passed before ctx ended.
func Sleep(ctx context.Context, d time.Duration) bool { return SleepUntil(ctx, netloop.Now().Add(d)) }

// watch samples each second and saves every other, until ctx ends or something fails.
func (t *Trial) watch(ctx context.Context) error {
	var exited <-chan struct{}
	if t.Site.Runtime != nil {
		exited = t.Site.Runtime.Exited()
	}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	sampled := time.Now()
	defer func() { t.sample(sampled) }()
	for turn := 0; ; turn++ {
		if turn%2 == 0 {
			if err := t.checkpoint(t.snapshot()); err != nil {
				return fmt.Errorf("cannot save the run: %w", err)
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-exited:
			return errors.Join(errors.New("the local runtime ended by itself"), t.Site.Runtime.Err())
		case <-ticker.C:
			sampled = t.sample(sampled)
			fitHeadroom()
		}
	}
}

func (t *Trial) sample(since time.Time) time.Time {
	point, census := t.Swarm.Sample()
	now := time.Now()
	point.AtSeconds, point.Seconds = t.Since(since), now.Sub(since).Round(time.Millisecond).Seconds()
	point.MemoryMB = ownMemoryMB()
	t.Update(func(result *runs.Result) {
		result.Series = result.Series.Append(point)
		result.Generator.MemoryMB = max(result.Generator.MemoryMB, point.MemoryMB)
	})
	status := Status{Result: t.Spec.Name, Census: census, Point: point}
	if t.Site.Meter != nil {
		status.CostUSD = new(t.Prices.ListCost(t.Site.Meter.Latest().Total))
	}
	t.Watcher.Status(status)
	return now
}
