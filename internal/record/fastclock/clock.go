// Package fastclock runs a local runtime and its players faster than real time, by skipping the time in which all of
// them only wait.
//
// Nothing is hurried. Code and the simulators take as long as they really do, and the clock moves on to the next timer
// or alarm only once everything is still. So a slow machine makes the run longer, and changes nothing in the game.
package fastclock

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

const (
	// shortSkip may be taken while frames are still on their way. A network would hold them back as long.
	shortSkip = 40 * time.Millisecond
	// simulatorLag is how far behind a simulator's clock may fall. Their expiry and windows are in whole seconds.
	simulatorLag = time.Second
	// pause is how long the clock rests when only real time can bring anything about.
	pause = 200 * time.Microsecond
)

// Clock is a runtime's clock. It is for one goroutine at a time, but while Play runs, others may call Now, Restart,
// Deploy, KeepInMemory, EvictTheSilent, Lives and DeadlinesPassed. The swarm's own may call only Now.
type Clock struct {
	// Careful makes it wait a moment before every skip, and skip at most a second at a time while players are there.
	Careful bool

	runtime *workerd.Runtime
	time    gameTime

	// turn guards the rest while Play runs. It is held for a whole step or restart.
	turn                sync.Mutex
	workers, simulators []*isolate
	// players is the swarm that was last given the time, if any.
	players *swarm.Swarm
	objects map[string]*object
	// refusalsInARow counts, by class, the objects that would not hibernate.
	refusalsInARow map[string]int
	// simulatorCalls is how many the Workers had made when the simulators were last asked.
	simulatorCalls int
	restarts       int
	// earlierDeadlines passed before the last restart.
	earlierDeadlines int

	queueLost                         bool
	keepsInMemory, evictsTheSilent    bool
	hibernations, evictions, refusals map[string]int
}

// Take takes over a runtime's clock for good: intervals and alarms then come only while Play or Follow runs.
// known has the objects that may have an alarm. The caller must Close it.
func Take(ctx context.Context, runtime *workerd.Runtime, known []meter.Object) (*Clock, error) {
	c := &Clock{
		runtime: runtime, objects: map[string]*object{}, refusalsInARow: map[string]int{},
		hibernations: map[string]int{}, evictions: map[string]int{}, refusals: map[string]int{},
	}
	if err := c.connect(ctx); err != nil {
		c.Close()
		return nil, err
	}
	for _, o := range known {
		if !o.AlarmAt.IsZero() {
			c.objects[o.ID] = &object{
				ObjectRef: workerd.ObjectRef{Class: o.Class, ID: o.ID, Name: o.Name},
				alarmAt:   o.AlarmAt, hibernatesAt: o.LastAwake.Add(hibernateAfter),
			}
		}
	}
	return c, nil
}

func (c *Clock) connect(ctx context.Context) error {
	c.workers = nil
	c.simulators = nil
	c.simulatorCalls = -1
	workers, simulators := c.runtime.ClockURLs()
	for i, address := range slices.Concat(workers, simulators) {
		dialled, err := dial(ctx, address)
		if err != nil {
			return err
		}
		if i < len(workers) {
			c.workers = append(c.workers, dialled)
		} else {
			c.simulators = append(c.simulators, dialled)
		}
	}
	return nil
}

// Close lets go of the runtime.
func (c *Clock) Close() {
	c.turn.Lock()
	defer c.turn.Unlock()
	c.hangUp()
}

func (c *Clock) hangUp() {
	for _, i := range slices.Concat(c.workers, c.simulators) {
		_ = i.conn.CloseNow()
	}
}

// DeadlinesPassed counts the timeouts and alarms that spoke to players, of the kinds that are usually cancelled first,
// such as a turn timer. It needs a meter that attributes.
func (c *Clock) DeadlinesPassed() int {
	c.turn.Lock()
	defer c.turn.Unlock()
	return c.deadlinesPassed()
}

func (c *Clock) deadlinesPassed() int {
	passed := c.earlierDeadlines
	for _, worker := range c.workers {
		passed += worker.state.DeadlinesPassed
	}
	return passed
}

// Now is the time in the game.
func (c *Clock) Now() time.Time { return c.time.now() }

// Play moves the clock of the runtime and of a fast swarm until done is closed. It calls still, if that is not nil,
// before each skip.
func (c *Clock) Play(ctx context.Context, players *swarm.Swarm, done <-chan struct{}, still func()) error {
	for {
		select {
		case <-done:
			return nil
		default:
		}
		seen, err := c.stepWith(ctx, players)
		if err != nil {
			return err
		}
		if c.Careful && !seen.next.IsZero() {
			seen.next = earlier(seen.next, c.Now().Add(time.Second))
		}
		if c.maySkip(seen) {
			if still != nil {
				still()
			}
			c.skipUnlessRestarted(seen)
		} else if seen.waiting || seen.next.IsZero() {
			time.Sleep(pause)
		}
	}
}

// Conduct is Play for as long as play runs, which must return soon after its context ends. If the clock fails it calls
// abandon, which must end every wait for the runtime.
func (c *Clock) Conduct(
	ctx context.Context, players *swarm.Swarm, play func(context.Context), still, abandon func(),
) error {
	c.Sync(players)
	playing, stop := context.WithCancel(ctx)
	defer stop()
	done := make(chan struct{})
	go func() {
		defer close(done)
		play(playing)
	}()
	err := c.Play(ctx, players, done, still)
	if err != nil {
		stop()
		abandon()
		<-done
	}
	return err
}

func (c *Clock) stepWith(ctx context.Context, players *swarm.Swarm) (sight, error) {
	c.turn.Lock()
	defer c.turn.Unlock()
	c.players = players
	players.SkipTo(c.time.skipped())
	seen, err := c.step(ctx)
	if err == nil {
		seen.add(players.Step(), c.Now())
	}
	return seen, err
}

func (c *Clock) skipUnlessRestarted(seen sight) {
	c.turn.Lock()
	defer c.turn.Unlock()
	if seen.restarts == c.restarts {
		c.time.skipTo(seen.next)
	}
}

// Sync gives the time to a swarm, which must have it before its rooms are set up.
func (c *Clock) Sync(players *swarm.Swarm) {
	c.turn.Lock()
	defer c.turn.Unlock()
	c.players = players
	players.SkipTo(c.time.skipped())
}

// sight is what one step has shown.
type sight struct {
	// stirred says that something has happened, and unsettled that more is sure to follow from it at once.
	stirred, unsettled bool
	// waiting says that something is under way that takes real time.
	waiting bool
	serving int
	// next is when the next thing is due, or zero if nothing is.
	next time.Time
	// restarts is how many there had been.
	restarts int
}

func (s *sight) add(pulse swarm.Pulse, now time.Time) {
	s.stirred = s.stirred || pulse.Read
	s.unsettled = s.unsettled || pulse.Wrote
	s.waiting = s.waiting || pulse.Between || pulse.Requests > s.serving
	if pulse.Acts {
		s.next = earlier(s.next, now.Add(pulse.Next))
	}
}

func (c *Clock) maySkip(seen sight) bool {
	if seen.waiting || seen.unsettled || seen.next.IsZero() {
		return false
	}
	return !seen.stirred || !c.Careful && seen.next.Sub(c.Now()) <= shortSkip
}

// step gives the runtime the time, and has it do all that is due.
func (c *Clock) step(ctx context.Context) (sight, error) {
	seen, err := c.fireTimers(ctx)
	if err != nil {
		return seen, err
	}
	return seen, c.tendObjects(ctx, &seen)
}

func (c *Clock) fireTimers(ctx context.Context) (seen sight, err error) {
	seen.restarts = c.restarts
	skipped := c.time.skipped()
	asked := slices.Concat(c.workers, c.simulatorsToAsk())
	// One isolate's timer may call another, which must have the time by then.
	if len(asked) > 1 && slices.ContainsFunc(asked, func(i *isolate) bool { return i.skipped != skipped }) {
		if err := ask(ctx, asked, skipped, false); err != nil {
			return seen, err
		}
	}
	if err := ask(ctx, asked, skipped, true); err != nil {
		return seen, err
	}
	now := c.Now()
	for _, i := range asked {
		seen.stirred = seen.stirred || i.state.Stirred
		// It may have called another that had answered already.
		seen.unsettled = seen.unsettled || i.state.Unsettled || i.state.Stirred && len(asked) > 1
		seen.waiting = seen.waiting || i.state.Busy
		seen.serving += i.state.Serving
		for _, state := range i.state.Objects {
			c.objectOf(state.ObjectRef).update(state, now)
			// A handler that is under way may be about to end, and a skip would be counted as time awake.
			inHandler := state.AwakeBecause == meter.BecauseHandler || state.AwakeBecause == meter.BecauseOutboundRequest
			seen.unsettled = seen.unsettled || inHandler
		}
	}
	if len(c.simulators) > 0 && c.callsToSimulators() != c.simulatorCalls {
		seen.unsettled = true
	}
	for _, i := range slices.Concat(c.workers, c.simulators) {
		seen.next = earlier(seen.next, fromMillis(i.state.NextTimer))
	}
	return seen, nil
}

// simulatorsToAsk leaves out those that have nothing new to say, and are near enough to the time.
func (c *Clock) simulatorsToAsk() (due []*isolate) {
	called := c.callsToSimulators() != c.simulatorCalls
	c.simulatorCalls = c.callsToSimulators()
	for _, i := range c.simulators {
		behind := c.time.skipped()-i.skipped >= simulatorLag
		if called || behind || i.state.Stirred || isDue(fromMillis(i.state.NextTimer), c.Now()) {
			due = append(due, i)
		}
	}
	return due
}

func (c *Clock) callsToSimulators() (calls int) {
	for _, worker := range c.workers {
		calls += worker.state.SimulatorCalls
	}
	return calls
}

func (c *Clock) objectOf(ref workerd.ObjectRef) *object {
	if c.objects[ref.ID] == nil {
		c.objects[ref.ID] = &object{ObjectRef: ref}
	}
	return c.objects[ref.ID]
}

// tendObjects hibernates or evicts those whose time has come, and begins the alarms that are due.
func (c *Clock) tendObjects(ctx context.Context, seen *sight) error {
	now := c.Now()
	for _, o := range c.objects {
		// An alarm that is set for 10 s ahead is set before its object falls asleep, so it comes first.
		if at := c.leavesAt(o); isDue(at, now) && !isDue(o.alarmAt, at) {
			if o.awakeBecause != "" {
				c.evict(ctx, o)
				seen.unsettled = true
			} else if err := c.hibernate(ctx, o); err != nil {
				return err
			}
		}
		if isDue(o.alarmAt, now) {
			c.beginAlarm(ctx, o)
			seen.unsettled = true
		}
		seen.next = earlier(seen.next, earlier(o.alarmAt, c.leavesAt(o)))
	}
	return ctx.Err()
}

func (c *Clock) beginAlarm(ctx context.Context, o *object) {
	o.alarmAt = time.Time{}
	o.hibernatesAt = time.Time{}
	o.evictedAt = time.Time{}
	if o.retries == 0 {
		o.alarms++
		o.lastAlarm = c.Now()
	}
	// It fails if the constructor throws.
	if c.runtime.Tell(ctx, o.ObjectRef, "alarm/"+strconv.Itoa(o.retries)) != nil {
		o.retry(c.Now())
	}
}
