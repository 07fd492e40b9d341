package fastclock

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

// deployPatience is how long a deploy waits, in real time, for a game that is never still.
const deployPatience = 5 * time.Second

// Restart has restart kill the runtime in mid-flight and start it again, and takes the clock of the new one.
// Game time stands still meanwhile. Alarms survive, and one whose handler was cut off is tried again.
// After an error the clock is of no more use.
func (c *Clock) Restart(ctx context.Context, restart func(context.Context) error) error {
	c.turn.Lock()
	defer c.turn.Unlock()
	return c.restart(ctx, restart)
}

// Deploy is Restart at a still moment, when what the players have sent is handled and its writes are done.
// As on Cloudflare, timers are not waited for, and the sockets end with no close handler run.
func (c *Clock) Deploy(ctx context.Context, restart func(context.Context) error) error {
	c.turn.Lock()
	defer c.turn.Unlock()
	if err := c.awaitStillness(ctx); err != nil {
		return err
	}
	return c.restart(ctx, restart)
}

func (c *Clock) awaitStillness(ctx context.Context) error {
	for began := time.Now(); time.Since(began) < deployPatience; time.Sleep(pause) {
		seen, err := c.step(ctx)
		if err != nil {
			return err
		}
		if c.players != nil {
			pulse := c.players.Step()
			// It is the plan that has asked for the deploy.
			pulse.Between = false
			seen.add(pulse, c.Now())
		}
		if !seen.stirred && !seen.unsettled && !seen.waiting {
			break
		}
	}
	return nil
}

func (c *Clock) restart(ctx context.Context, restart func(context.Context) error) error {
	if err := c.noteQueuedMessages(ctx); err != nil {
		return err
	}
	var pausedAt time.Time
	c.runtime.KeepTime(func(alarms []workerd.Alarm) time.Time {
		if c.players != nil {
			c.players.Pause()
		}
		pausedAt = c.time.pause()
		c.loseMemory(alarms)
		return pausedAt
	})
	defer c.runtime.KeepTime(nil)
	if err := restart(ctx); err != nil {
		return err
	}
	if pausedAt.IsZero() {
		return errors.New("the runtime was not restarted")
	}
	c.restarts++
	c.earlierDeadlines = c.deadlinesPassed()
	c.hangUp()
	if err := c.connect(ctx); err != nil {
		return err
	}
	c.time.skipTo(pausedAt)
	if c.players != nil {
		c.players.SkipTo(c.time.skipped())
	}
	_, err := c.fireTimers(ctx)
	return err
}

// noteQueuedMessages goes by the Queue simulator's timers, since every message that waits has one.
func (c *Clock) noteQueuedMessages(ctx context.Context) error {
	at := slices.IndexFunc(c.simulators, func(i *isolate) bool { return i.address == c.runtime.QueueClockURL() })
	if at < 0 {
		return nil
	}
	queue := c.simulators[at]
	if err := ask(ctx, []*isolate{queue}, c.time.skipped(), true); err != nil {
		return err
	}
	delivering := slices.ContainsFunc(c.workers, func(worker *isolate) bool { return worker.state.Deliveries > 0 })
	c.queueLost = c.queueLost || delivering || queue.state.Stirred || queue.state.NextTimer != 0
	return nil
}

// loseMemory leaves of the objects only their alarms. Storage has the last word on those, since the kill may have
// come just before a write or just after one.
func (c *Clock) loseMemory(alarms []workerd.Alarm) {
	now := c.Now()
	for _, o := range c.objects {
		o.lose(now)
	}
	for _, alarm := range alarms {
		o := c.objectOf(alarm.ObjectRef)
		o.alarmAt = alarm.At
		o.retries = 0
	}
}
