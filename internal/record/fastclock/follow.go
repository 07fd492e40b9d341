package fastclock

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// Year is how far the clock follows what goes on with nobody connected.
const Year = 365 * 24 * time.Hour

// LongestCountdown is how long timers are played for, if there is time, before the clock leaps.
const LongestCountdown = 30 * time.Minute

const (
	// Past so many steps, or so many alarms of one object, the clock leaps.
	mostSteps  = 6000
	mostAlarms = 1000
	// A rate from fewer alarms than this may be 1% out.
	fewestAlarms = 200
	// backOff is how many times longer than its mean an alarm's period must be to count as a change of pace.
	backOff = 4
	// Each mark and each leap comes so many times later than the one before.
	markGrowth = 1.5
	leapGrowth = 1.08
	// coarseLeapGrowth is enough for a verdict. What ends within a leap is priced as lasting to its end.
	coarseLeapGrowth = 1.25
	// coarseSkip lets the timers of many rooms fire in one step.
	coarseSkip = 25 * time.Millisecond
)

// Pursuit says how to follow what goes on with nobody connected.
type Pursuit struct {
	// Horizon is how far to follow it, in game time.
	Horizon time.Duration
	// PlayUntil is the real time up to which every timer and alarm is played. If Leaps is set, the clock then leaps on
	// to the horizon, and each fires once for each leap.
	PlayUntil time.Time
	Leaps     bool
	// Overtime is how much longer it may take to play enough for a verdict.
	Overtime time.Duration
	// Coarse fires timers a little late, which changes how often they come but not whether they stop.
	Coarse bool

	// These may be nil. Mark is called at intervals that grow while time is played, and Leapt after each leap.
	Mark, Leapt func()
	// Watching, which may be nil too, reports whether something may change that the clock cannot foresee, as by a
	// cron. One of the two is then called at least each LookEvery.
	Watching func() bool
	// Evicted is told when Cloudflare would have evicted an object, and when an event would have started it again.
	// The object runs on here, which shows whether it would ever have stopped by itself.
	Evicted func(id string, evicted bool)
}

// Aftermath is what came of a pursuit.
type Aftermath struct {
	// Played is how much game time went by before the first leap, or until all was at rest.
	Played time.Duration
	Fates  []Fate
	// SQLReadsClock is set if a statement has gone by SQLite's own clock, which does not skip.
	SQLReadsClock bool
}

// Fate is what became of an object that had not come to rest when the playing ended.
type Fate struct {
	workerd.ObjectRef
	// AwakeBecause is what still held it at the horizon, and empty if nothing did.
	AwakeBecause string
	// EvictedAfter is when Cloudflare would have ended that, and 0 if it never would.
	EvictedAfter time.Duration
	// AlarmEvery is the time between its last two alarms, if they went on to the horizon.
	AlarmEvery time.Duration
	// Tail is how it went on after the playing.
	Tail []Stretch
}

// Stretch is a time in which an object went on at some multiple of the pace that it had when the playing ended.
type Stretch struct {
	Until time.Time
	Pace  float64
}

// pursuit is a Pursuit under way.
type pursuit struct {
	Pursuit
	*Clock
	began, horizon time.Time
	realBegan      time.Time
	steps          int
	lastMark       time.Time
	// evicted has when Cloudflare would have evicted each object that it would have.
	evicted map[string]time.Time
}

// LookEvery is how closely what the clock cannot foresee is watched, so long after the players have left.
func LookEvery(age time.Duration) time.Duration { return max(10*time.Minute, age/8) }

// nextLook returns when that is next due, or the zero time.
func (p *pursuit) nextLook() time.Time {
	if p.Watching == nil || !p.Watching() {
		return time.Time{}
	}
	return p.lastMark.Add(LookEvery(p.lastMark.Sub(p.began)))
}

// Follow moves the clock from timer to alarm until every object is at rest, or the horizon is reached.
func (c *Clock) Follow(ctx context.Context, how Pursuit) (Aftermath, error) {
	p := &pursuit{Pursuit: how, Clock: c, began: c.Now(), lastMark: c.Now(), evicted: map[string]time.Time{}}
	p.realBegan = time.Now()
	p.horizon = p.began.Add(how.Horizon)
	for _, o := range c.objects {
		o.alarms = 0
	}
	next, err := p.play(ctx)
	if err != nil {
		return Aftermath{}, err
	}
	p.mark()
	aftermath := Aftermath{Played: c.Now().Sub(p.began)}
	aftermath.Fates, err = p.leap(ctx, next)
	for _, worker := range c.workers {
		aftermath.SQLReadsClock = aftermath.SQLReadsClock || worker.state.SQLReadsClock
	}
	return aftermath, err
}

// Leap skips some time at once, and fires once whatever has fallen due.
func (c *Clock) Leap(ctx context.Context, by time.Duration) error {
	c.time.skipTo(c.Now().Add(by))
	_, err := (&pursuit{Clock: c, evicted: map[string]time.Time{}}).settle(ctx)
	return err
}

// play returns when the next thing is due that it has not played, or the zero time.
func (p *pursuit) play(ctx context.Context) (time.Time, error) {
	for {
		next, err := p.settle(ctx)
		if err != nil || next.IsZero() || !p.Now().Before(p.horizon) || p.hasPlayedEnough() {
			return next, err
		}
		if isDue(p.nextLook(), p.Now()) {
			p.mark()
			continue
		}
		next = earlier(earlier(next, p.horizon), p.nextLook())
		if p.Coarse && next.Sub(p.Now()) < coarseSkip {
			next = p.Now().Add(coarseSkip)
		}
		markEvery := time.Second + time.Duration(float64(p.Now().Sub(p.began))*(markGrowth-1))
		if p.Mark != nil && next.Sub(p.lastMark) > markEvery {
			// A long wait gets a mark at each end, so that what ends it is not spread over it.
			p.mark()
			if next.Sub(p.Now()) > markEvery {
				p.time.skipTo(next.Add(-shortSkip))
				if _, err := p.settle(ctx); err != nil {
					return next, err
				}
				p.mark()
				continue
			}
		}
		p.time.skipTo(next)
	}
}

func (p *pursuit) mark() {
	p.lastMark = p.Now()
	if p.Mark != nil {
		p.Mark()
	}
}

// hasPlayedEnough goes on past PlayUntil, within the overtime, while too little has been played to tell a loop that
// is endless from one that counts its turns. Such a loop does not see the clock leap.
func (p *pursuit) hasPlayedEnough() bool {
	var alarms int
	var ticking bool
	for _, o := range p.objects {
		alarms = max(alarms, o.alarms)
		ticking = ticking || o.awakeBecause == meter.BecauseTimer
	}
	played := p.Now().Sub(p.began)
	lastChance := p.PlayUntil.Add(p.Overtime)
	switch {
	case time.Now().After(lastChance):
		return true
	case ticking && played < LongestCountdown:
		// It gives up early if even a quarter of that is out of reach.
		speed := float64(played) / float64(time.Since(p.realBegan))
		reach := played + time.Duration(speed*float64(time.Until(lastChance)))
		return time.Now().After(p.PlayUntil) && reach < LongestCountdown/4
	case alarms > 0 && alarms < fewestAlarms && p.steps < mostSteps:
		return false
	}
	return alarms >= mostAlarms || p.steps >= mostSteps || time.Now().After(p.PlayUntil)
}

// settle steps until time may be skipped, and returns when the next thing is due.
func (p *pursuit) settle(ctx context.Context) (time.Time, error) {
	// Objects that are never still are not waited for.
	const mostRounds = 50
	for rounds := 0; ; rounds++ {
		seen, err := p.fireTimers(ctx)
		if err != nil {
			return time.Time{}, err
		}
		evictsAt := p.noteEvictions()
		if err := p.tendObjects(ctx, &seen); err != nil {
			return time.Time{}, err
		}
		p.steps++
		seen.next = earlier(seen.next, evictsAt)
		atRest := seen.next.IsZero() && !seen.stirred && !seen.unsettled && !seen.waiting
		if atRest || p.maySkip(seen) || rounds >= mostRounds && !seen.next.IsZero() && !seen.waiting {
			return seen.next, nil
		}
		if seen.waiting {
			time.Sleep(pause)
		}
	}
}

// noteEvictions tells of each change, and returns when the next eviction is due.
func (p *pursuit) noteEvictions() (next time.Time) {
	now := p.Now()
	for id, o := range p.objects {
		_, was := p.evicted[id]
		is := o.isEvicted(now)
		if is != was && p.Evicted != nil {
			p.Evicted(id, is)
		}
		if is {
			p.evicted[id] = o.evictedAt
			continue
		}
		delete(p.evicted, id)
		if o.evictedAt.After(now) {
			next = earlier(next, o.evictedAt)
		}
	}
	return next
}

// leap goes on to the horizon in strides that grow, and returns the fates of the objects that were not at rest.
func (p *pursuit) leap(ctx context.Context, next time.Time) (fates []Fate, err error) {
	p.Evicted = nil
	periods := map[string]time.Duration{}
	for id, o := range p.objects {
		if o.awakeBecause != "" || !o.alarmAt.IsZero() {
			fates = append(fates, Fate{ObjectRef: o.ObjectRef})
			periods[id] = p.Now().Sub(p.began) / time.Duration(max(1, o.alarms))
		}
	}
	growth := leapGrowth
	if p.Coarse {
		growth = coarseLeapGrowth
	}
	for p.Leaps && len(fates) > 0 && p.Now().Before(p.horizon) {
		from := p.Now()
		until := earlier(p.horizon, p.nextLook())
		if !next.IsZero() {
			stride := time.Duration(float64(p.Now().Sub(p.began))*(growth-1)) + time.Second
			until = earlier(until, later(next, p.Now().Add(stride)))
		}
		before := map[string]object{}
		for _, fate := range fates {
			before[fate.ID] = *p.objects[fate.ID]
		}
		p.time.skipTo(until)
		if next, err = p.settle(ctx); err != nil {
			return nil, err
		}
		for i, fate := range fates {
			fates[i].Tail = append(fate.Tail, p.stretches(before[fate.ID], periods[fate.ID], from, until)...)
		}
		p.lastMark = p.Now()
		if p.Leapt != nil {
			p.Leapt()
		}
		// A cron may have stopped an alarm.
		if !p.nextLook().IsZero() {
			if next, err = p.settle(ctx); err != nil {
				return nil, err
			}
		}
	}
	for i := range fates {
		p.conclude(&fates[i])
	}
	return fates, nil
}

// stretches says how an object went on over a leap, from how it was before. played is the mean time between the
// alarms that were played.
func (p *pursuit) stretches(before object, played time.Duration, from, until time.Time) []Stretch {
	var alarmPace float64
	if period := before.alarmPeriod(); period > backOff*played {
		alarmPace = float64(played) / float64(period)
	} else if period > 0 {
		alarmPace = 1
	}
	evictedAt, evicted := p.evicted[before.ID]
	switch {
	case before.awakeBecause == "":
		return []Stretch{{until, alarmPace}}
	case !evicted:
		return []Stretch{{until, 1}}
	case evictedAt.After(from):
		return []Stretch{{evictedAt, 1}, {until, alarmPace}}
	}
	return []Stretch{{until, alarmPace}}
}

func (p *pursuit) conclude(fate *Fate) {
	// An alarm that is further off is a clean-up.
	const longestPeriod = Year / 4
	o := p.objects[fate.ID]
	fate.AwakeBecause = o.awakeBecause
	if at, evicted := p.evicted[fate.ID]; evicted {
		fate.EvictedAfter = max(at.Sub(p.began), time.Millisecond)
	}
	if period := o.alarmPeriod(); o.alarms > 0 && o.retries == 0 && period < longestPeriod {
		fate.AlarmEvery = period
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
