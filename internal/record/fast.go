package record

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/pricing"
	"github.com/roomscope/roomscope/internal/record/fastclock"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

const (
	// warmUpRest is how long what a warm-up leaves is followed, in game time.
	warmUpRest = time.Hour
	// mostPlayMarks bounds the marks of a match. Past it, every other one is dropped.
	mostPlayMarks = 48
)

// Fast is a fresh runtime on a fast clock, and the evidence of the whole matches that are played on it.
// Call WarmUp, Play, Follow and FindReusedRooms in that order, and then Close.
type Fast struct {
	Site target.Site
	// Swarm is a new one for the warm-up and for the play.
	Swarm    *swarm.Swarm
	Evidence pricing.Evidence
	// Leaks is set by Follow.
	Leaks []judge.Leak
	// SQLReadsClock is set by Follow, if a statement has gone by SQLite's own clock.
	SQLReadsClock bool

	recorder *Recorder
	spec     TrialSpec
	clock    *fastclock.Clock
	marker   marker
	watch    fastWatch
	// memory is nil unless it is watched.
	memory *MemoryWatch
	// warm is the reading at the end of the warm-up.
	warm meter.Reading

	// mutex guards the marks of the play, which the plan and the clock both take.
	mutex     sync.Mutex
	markEvery time.Duration
	nextMark  time.Time
}

// OpenFast starts a runtime for a trial's game. A careful clock is slower: see fastclock.Clock.
func (r *Recorder) OpenFast(ctx context.Context, spec TrialSpec, careful bool) (*Fast, error) {
	return r.openFast(ctx, spec, target.Needs{Attribute: true, InMemory: true, Profile: spec.WeighsMemory}, careful)
}

func (r *Recorder) openFast(ctx context.Context, spec TrialSpec, needs target.Needs, careful bool) (*Fast, error) {
	site, err := r.Target.Open(ctx, needs)
	if err != nil {
		return nil, err
	}
	f := &Fast{Site: site, recorder: r, spec: spec}
	if spec.Prepare != nil {
		err = spec.Prepare(ctx, site)
	}
	if err == nil {
		f.clock, err = fastclock.Take(ctx, site.FastRuntime(), site.Meter().Latest().Objects)
	}
	if err != nil {
		return nil, errors.Join(err, site.Close())
	}
	f.clock.Careful = careful
	f.marker = newMarker(site)
	f.watch.trial = r.newTrial(spec, site)
	return f, nil
}

// Close stops the runtime.
func (f *Fast) Close() {
	f.clock.Close()
	_ = f.Site.Close()
}

// conduct moves the clock while play runs with a new swarm, and returns what the players measured.
// play must return soon after its context ends.
func (f *Fast) conduct(ctx context.Context, play func(context.Context), still func()) (total runs.Play, err error) {
	f.Swarm, err = swarm.Start(swarm.Options{
		Seed: f.recorder.Seed, JoinsPerSecond: f.spec.JoinsPerSecond, Redact: f.recorder.Secrets.Text, Fast: true,
	})
	if err != nil {
		return total, err
	}
	defer f.Swarm.Stop()
	err = f.clock.Conduct(ctx, f.Swarm, play, f.lookingAtMemory(ctx, still), func() { _ = f.Site.Close() })
	for _, group := range f.Swarm.Totals().Groups {
		total = total.Plus(group)
	}
	return total, err
}

// WarmUp plays what shows which objects all rooms share, and pays what only the first match does. What that leaves is
// then followed for so much real time.
func (f *Fast) WarmUp(ctx context.Context, play func(context.Context), rest time.Duration) error {
	if _, err := f.conduct(ctx, play, nil); err != nil {
		return err
	}
	f.resetIfOverMemory(ctx)
	marks := []pricing.Mark{f.marker.mark(ctx)}
	_, err := f.clock.Follow(ctx, fastclock.Pursuit{
		Horizon: warmUpRest, PlayUntil: time.Now().Add(rest),
		Mark: func() { marks = append(marks, f.marker.mark(ctx)) },
	})
	if err != nil {
		return err
	}
	f.Evidence.Idle = [2]pricing.Mark{markAt(marks, 0.5), marks[len(marks)-1]}
	f.clock.EvictTheAwake(ctx)
	f.warm = f.Site.Meter().Latest()
	f.Evidence.Warm = map[string]bool{}
	for _, object := range f.warm.Objects {
		f.Evidence.Warm[object.ID] = true
	}
	return f.marker.err
}

// Play plays the whole matches, which are meant to last for length. play must call Begin and End.
func (f *Fast) Play(ctx context.Context, length time.Duration, play func(context.Context)) (runs.Play, error) {
	const finestMarks = 1024
	f.markEvery = max(length/finestMarks, 100*time.Millisecond)
	f.Evidence.Play = []pricing.Mark{f.marker.mark(ctx)}
	f.beginWatch()
	played, err := f.conduct(ctx, play, func() { f.markIfDue(ctx) })
	return played, errors.Join(err, f.marker.err)
}

// Begin is for when all the players are in.
func (f *Fast) Begin(ctx context.Context) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.Evidence.Play = append(f.Evidence.Play, f.marker.mark(ctx))
	f.nextMark = f.Swarm.Now().Time().Add(f.markEvery)
}

// End is for just before the last of them leave.
func (f *Fast) End(ctx context.Context) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	last := f.marker.mark(ctx)
	f.Evidence.Play = append(f.Evidence.Play, last)
	f.Evidence.After = []pricing.Mark{last}
	f.nextMark = time.Time{}
	f.noteThrown()
	f.watch.ended = f.Site.Meter().Totals().At
}

func (f *Fast) markIfDue(ctx context.Context) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	now := f.Swarm.Now().Time()
	if f.nextMark.IsZero() || now.Before(f.nextMark) {
		return
	}
	marks := append(f.Evidence.Play, f.marker.mark(ctx))
	f.noteThrown()
	if len(marks) > mostPlayMarks {
		kept := marks[:2]
		for i := 3; i < len(marks); i += 2 {
			kept = append(kept, marks[i])
		}
		marks = kept
		f.markEvery *= 2
	}
	f.Evidence.Play = marks
	f.nextMark = now.Add(f.markEvery)
}

// DeadlinesPassed counts the times so far that a room's own timer, such as for a turn, did not wait for its players.
func (f *Fast) DeadlinesPassed() int { return f.clock.DeadlinesPassed() }

// Worker is what the Worker has thrown or lacked so far, the warm-up's included.
func (f *Fast) Worker() *runs.Worker {
	return f.recorder.newTrial(f.spec, f.Site).workerOutput(f.Site.Meter().Totals())
}

// Follow plays what the matches have left until a real time, and then leaps on to a year.
func (f *Fast) Follow(ctx context.Context, playUntil time.Time) error {
	const overtime = 2 * time.Second
	f.resetIfOverMemory(ctx)
	evidence := &f.Evidence
	crons := cronKeeper{platform: f.Site.Platform(), last: f.clock.Now()}
	evidence.After = append(evidence.After, f.marker.mark(ctx))
	left := f.Site.Meter().Latest()
	var played meter.Reading
	leapt := func() {
		crons.catchUp(ctx, f.clock.Now())
		evidence.Late = append(evidence.Late, f.marker.storedAt(f.clock.Now()))
	}
	// What the matches have stored may expire, or a cron may delete it. It is billed until the look that shows this.
	mayShrink := func() bool { return crons.any() || f.marker.awaitsExpiry(f.clock.Now()) }
	aftermath, err := f.clock.Follow(ctx, fastclock.Pursuit{
		Horizon: fastclock.Year, PlayUntil: playUntil, Overtime: overtime, Leaps: true, Leapt: leapt,
		Watching: mayShrink,
		Mark: func() {
			crons.catchUp(ctx, f.clock.Now())
			evidence.After = append(evidence.After, f.marker.mark(ctx))
			played = f.Site.Meter().Latest()
		},
		Evicted: func(id string, evicted bool) { f.marker.setEvicted(ctx, id, evicted) },
	})
	for err == nil && mayShrink() && f.clock.Now().Sub(left.At) < fastclock.Year {
		err = f.clock.Leap(ctx, fastclock.LookEvery(f.clock.Now().Sub(left.At)))
		leapt()
	}
	evidence.Tails = map[string]pricing.Tail{}
	for _, fate := range aftermath.Fates {
		evidence.Tails[fate.ID] = f.tailOf(fate)
	}
	f.SQLReadsClock = aftermath.SQLReadsClock
	f.Leaks = f.withoutTheWarmUps(leaksOf(aftermath, left, played), left)
	f.nameHolders()
	return errors.Join(err, f.marker.err)
}

// nameHolders gives each leak that stays awake the line that holds it.
func (f *Fast) nameHolders() {
	if len(f.Leaks) == 0 {
		return
	}
	holders := f.Evidence.Holders()
	for i, leak := range f.Leaks {
		if leak.AwakeBecause != "" {
			f.Leaks[i].HeldBy = holders[leak.ID]
		}
	}
}

func (f *Fast) tailOf(fate fastclock.Fate) (tail pricing.Tail) {
	for _, stretch := range fate.Tail {
		tail = append(tail, pricing.Stretch{Until: f.marker.seconds(stretch.Until), Pace: stretch.Pace})
	}
	return tail
}

// withoutTheWarmUps drops the leaks of the warm-up's own objects, and marks those of the objects that rooms share.
func (f *Fast) withoutTheWarmUps(leaks []judge.Leak, left meter.Reading) []judge.Leak {
	for i, leak := range leaks {
		leaks[i].Shared = f.Evidence.Warm[leak.ID]
	}
	return slices.DeleteFunc(leaks, func(leak judge.Leak) bool {
		return leak.Shared && visitsTo(objectIn(left, leak.ID)) == visitsTo(objectIn(f.warm, leak.ID))
	})
}

// cronKeeper fires crons on a fast clock: once, however often each has been due since it last did.
type cronKeeper struct {
	platform *target.Platform
	last     time.Time
}

func (k *cronKeeper) any() bool { return k.platform != nil && len(k.platform.Crons) > 0 }

func (k *cronKeeper) catchUp(ctx context.Context, now time.Time) {
	// A handler that takes longer is waiting for the clock, which is waiting for it.
	const patience = 200 * time.Millisecond
	if !k.any() {
		return
	}
	for _, cron := range k.platform.Crons {
		if due, ok := cron.Next(k.last); ok && !due.After(now) {
			firing, cancel := context.WithTimeout(ctx, patience)
			_ = k.platform.FireCron(firing, cron, now) // The window has reported a handler that fails.
			cancel()
		}
	}
	k.last = now
}
