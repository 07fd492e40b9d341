package fastclock

import (
	"context"
	"maps"
	"time"
)

// After mostRefusals in a row, a class's objects are hibernated only while they have a socket. Each takes real time.
const mostRefusals = 3

// Lives is what has become of the objects that had an open socket, by class.
type Lives struct {
	// Hibernated and Evicted count the times that each has happened.
	Hibernated, Evicted map[string]int
	// Refused counts the times that Cloudflare's rules had one hibernate, and workerd would not.
	Refused map[string]int
	// Held says what holds one awake now.
	Held map[string]string
	// MayEvict is set if one that is held will be evicted unless an event comes.
	MayEvict bool
	// QueueLost is set if a restart has dropped a Queue's messages. Only the simulator does that, and not Cloudflare.
	QueueLost bool
}

// Lives returns a copy, which counts from Take.
func (c *Clock) Lives() Lives {
	c.turn.Lock()
	defer c.turn.Unlock()
	lives := Lives{
		Hibernated: maps.Clone(c.hibernations), Evicted: maps.Clone(c.evictions), Refused: maps.Clone(c.refusals),
		Held: map[string]string{}, QueueLost: c.queueLost,
	}
	for _, o := range c.objects {
		if o.hasPlayers() && o.awakeBecause != "" {
			lives.Held[o.Class] = max(lives.Held[o.Class], o.awakeBecause)
			lives.MayEvict = lives.MayEvict || o.mayBeEvicted()
		}
	}
	return lives
}

// KeepInMemory stops the clock from hibernating any object, or lets it again.
// The runtime still does so by itself, after 10 s of real time.
func (c *Clock) KeepInMemory(keep bool) {
	c.turn.Lock()
	defer c.turn.Unlock()
	c.keepsInMemory = keep
}

// EvictTheSilent has a held object evicted when Cloudflare would for want of any event, which drops its sockets.
func (c *Clock) EvictTheSilent(evict bool) {
	c.turn.Lock()
	defer c.turn.Unlock()
	c.evictsTheSilent = evict
}

// EvictTheAwake ends every object that something holds awake, as Cloudflare would in a few minutes.
func (c *Clock) EvictTheAwake(ctx context.Context) {
	for _, o := range c.objects {
		if o.awakeBecause != "" && !isDue(o.alarmAt, o.evictedAt) {
			c.evict(ctx, o)
		}
	}
}

// MarkPolled takes the objects that had the latest event for the room of players who have no socket.
// Lives then counts them as it does those with a socket.
func (c *Clock) MarkPolled() {
	c.turn.Lock()
	defer c.turn.Unlock()
	var latest int64
	for _, o := range c.objects {
		latest = max(latest, o.lastEvent)
	}
	for _, o := range c.objects {
		o.isPolled = o.lastEvent == latest
	}
}

// leavesAt returns when the clock is to take an object out of memory, or the zero time.
func (c *Clock) leavesAt(o *object) time.Time {
	switch {
	case o.awakeBecause == "" && !c.keepsInMemory:
		return o.hibernatesAt
	case o.awakeBecause != "" && c.evictsTheSilent:
		return o.evictedAt
	}
	return time.Time{}
}

func (c *Clock) evict(ctx context.Context, o *object) {
	// The request fails with the object.
	_ = c.runtime.Tell(ctx, o.ObjectRef, "evict")
	if o.hasPlayers() {
		c.evictions[o.Class]++
	}
	o.evictedAt = time.Time{}
}

func (c *Clock) hibernate(ctx context.Context, o *object) error {
	o.hibernatesAt = time.Time{}
	if !o.hasPlayers() && c.refusalsInARow[o.Class] >= mostRefusals {
		return nil
	}
	hibernated, err := c.runtime.Hibernate(ctx, o.ObjectRef)
	if err != nil {
		return err
	}
	outcome := c.hibernations
	if hibernated {
		c.refusalsInARow[o.Class] = 0
	} else {
		c.refusalsInARow[o.Class]++
		outcome = c.refusals
	}
	if o.hasPlayers() {
		outcome[o.Class]++
	}
	return nil
}
