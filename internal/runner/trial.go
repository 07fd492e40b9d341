package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/netloop"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
)

// DefaultJoinsPerSecond is gentle enough not to be the test by itself.
const DefaultJoinsPerSecond = 200

// Spec describes a trial. Trials of one name make one result.
type Spec struct {
	Name  string
	Shape *runs.Shape
	// The most rooms and players that there will be at one time.
	RoomsAtOnce, PlayersAtOnce int
	JoinsPerSecond             float64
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
}

// Trial opens the target, calls play, and records what it measured, even if
// play fails or ctx ends. It returns this trial's part of the result.
func (r *Recorder) Trial(ctx context.Context, spec Spec, play func(context.Context, *Trial) error) (runs.Result, error) {
	if err := CheckRoomFor(spec.PlayersAtOnce); err != nil {
		return runs.Result{}, err
	}
	site, err := r.Target.Open(ctx)
	if err != nil {
		return runs.Result{}, err
	}
	defer site.Close()
	if err := r.startSaving(site); err != nil {
		return runs.Result{}, err
	}
	players, err := swarm.Start(swarm.Options{Seed: r.Seed, RoomsAtOnce: spec.RoomsAtOnce, JoinsPerSecond: spec.JoinsPerSecond})
	if err != nil {
		return runs.Result{}, err
	}
	defer players.Stop()

	trial := &Trial{Recorder: r, Spec: spec, Site: site, Swarm: players, result: runs.Result{Name: spec.Name, Shape: spec.Shape}}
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
	r.addResult(result)
	result.Derive(r.Prices)
	if err == nil {
		err = meterErr
	}
	return result, err
}

// Find records a finding of this result.
func (t *Trial) Find(finding runs.Finding) {
	finding.Result = t.Spec.Name
	t.Recorder.Find(finding)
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
		result.Rooms++
		result.Players += len(spec.Seats)
	})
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
	play()
	stop()
	marking.Wait()
}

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
