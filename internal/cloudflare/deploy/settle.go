package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/internal/format"
)

const (
	// padding allows for a row's time being that of its writing, and for this machine's clock.
	padding   = 2 * time.Minute
	mostLooks = 20
	// lastLooks is how many more a few missing rooms are waited for. Some rooms never appear.
	lastLooks = 3
	// LongestSettling is how long Settle goes on past the last room's allowance.
	LongestSettling = padding + mostLooks*time.Minute
)

var errUnsettled = fmt.Errorf("they had not settled after %d looks, a minute apart", mostLooks)

var errNeverAppeared = fmt.Errorf("still missing %d looks after the last change", lastLooks)

// Enough reports whether so many rooms can stand for all that were played, which nine in ten can.
func Enough(counted, played int) bool { return 10*counted >= 9*played }

// Room is a room that was played.
type Room struct {
	Name string
	// ObjectID is empty unless the Worker has told it. Without it, Owns picks the room's objects.
	ObjectID string
	Owns     func(id, name string) bool
	// Joined and Left bound the time with players, and Linger is how long it may stay awake after that.
	Joined, Left time.Time
	Linger       time.Duration
	// LeastAwake is what the players saw for themselves: a count below it is still arriving.
	LeastAwake time.Duration
	// MayKeepSockets is set if nothing bounds how long it takes players who are gone to be there. It is then alone
	// only while Cloudflare counts no connection.
	MayKeepSockets bool
}

// AllowForResets is for a room whose connections were reset. The analytics do not show whether it was told of that,
// and one that was not learns of it by its silence timeout, which is 0 if it is not known.
func (r *Room) AllowForResets(silenceTimeout time.Duration) {
	r.Linger += silenceTimeout
	r.MayKeepSockets = silenceTimeout == 0
}

// Count is what Cloudflare has counted of a room.
type Count struct {
	Objects []*Object
	Usage   estimator.Usage
	// AloneSeconds is the least that its longest-awake object can have been awake with no player.
	AloneSeconds float64
	// Settled is set when there is no more to wait for: the count has stopped
	// changing, or the room is StillAwake past its allowance and so never will.
	Settled, StillAwake bool
	// SampleInterval is 0 unless the run's invocations were scaled up from as few as one in so many.
	SampleInterval float64

	// awakeSeconds is time by the clock. That of Usage is billed time, which depends on the prices.
	awakeSeconds float64
}

func (c *Count) add(object *Object, room Room, prices estimator.Prices) {
	object.Usage = object.total.Usage(object.namespace, prices)
	object.Fetches = object.total.Fetches
	c.Objects = append(c.Objects, object)
	c.Usage = c.Usage.Plus(object.Usage)

	awake := object.total.AwakeSeconds
	c.awakeSeconds += awake
	if !room.MayKeepSockets {
		c.AloneSeconds = max(c.AloneSeconds, awake-room.Left.Sub(room.Joined).Seconds())
	}
	// An object that never had a connection, such as a lobby, was not left by anyone.
	if object.total.HadConnections() {
		c.AloneSeconds = max(c.AloneSeconds, object.awakeUnconnected(room.Left))
	}
}

// compare sets Settled and StillAwake, by how the count has changed since the look before.
func (c *Count) compare(earlier Count, room Room) {
	arrived := c.awakeSeconds >= room.LeastAwake.Seconds() &&
		slices.ContainsFunc(c.Objects, func(object *Object) bool { return object.hasArrived(c.SampleInterval > 0) })
	wasOverdue := room.Linger > 0 && earlier.AloneSeconds > room.Linger.Seconds()
	c.StillAwake = wasOverdue && c.AloneSeconds > earlier.AloneSeconds
	c.Settled = arrived && (c.agreesWith(earlier) || c.StillAwake)
}

// agreesWith allows for sums that are added up in another order, and for a sample that is drawn anew for each query.
func (c *Count) agreesWith(earlier Count) bool {
	near := func(now, before, sampleInterval float64) bool {
		const rounding, deviations = 1e-6, 3
		most := max(now, before)
		return math.Abs(now-before) <= rounding*most+deviations*math.Sqrt(most*sampleInterval)
	}
	now, before := c.Usage, earlier.Usage
	return len(c.Objects) == len(earlier.Objects) &&
		near(now.AwakeSeconds, before.AwakeSeconds, 0) &&
		near(now.RowsRead+now.KVReadUnits, before.RowsRead+before.KVReadUnits, 0) &&
		near(now.RowsWritten, before.RowsWritten, 0) &&
		near(now.KVWriteUnits+now.KVDeletes, before.KVWriteUnits+before.KVDeletes, 0) &&
		near(now.Requests, before.Requests, c.SampleInterval) &&
		near(now.MessagesIn, before.MessagesIn, c.SampleInterval)
}

// Settle looks at a Worker's analytics until every room is there and two looks agree, or nearly every
// room is and the rest do not follow. It returns a count for each room, and an error if any has not settled.
// With an error, the counts are those of the last look that succeeded.
func (a *Account) Settle(ctx context.Context, worker string, rooms []Room, prices estimator.Prices) ([]Count, error) {
	since, until := time.Now(), time.Now()
	for _, room := range rooms {
		if room.Joined.Before(since) {
			since = room.Joined
		}
		if end := room.Left.Add(room.Linger); end.After(until) {
			until = end
		}
	}
	a.say("Waiting for Cloudflare's analytics of " + format.Plural(len(rooms), "room") + ", which lag by minutes")
	counts := make([]Count, len(rooms))
	select {
	case <-time.After(time.Until(until) + a.paced(padding)):
	case <-ctx.Done():
		return counts, ctx.Err()
	}
	hasHope := func(err error) bool {
		return !errors.Is(err, cloudflare.ErrDenied) && !errors.Is(err, errNeverAppeared)
	}
	// idleLooks counts the looks in a row at which no room's count changed.
	idleLooks := 0
	err := a.Poll(ctx, Polling{Every: time.Minute, Tries: mostLooks, While: hasHope}, func() error {
		objects, err := a.lookAtWorker(ctx, worker, since.Add(-padding), until.Add(padding))
		if err != nil {
			return err
		}
		latest := countsOf(rooms, objects, prices)
		settled := 0
		idleLooks++
		for i := range latest {
			latest[i].compare(counts[i], rooms[i])
			if latest[i].Settled {
				settled++
			}
			if !latest[i].StillAwake && !latest[i].agreesWith(counts[i]) {
				idleLooks = 0
			}
		}
		counts = latest
		counted := format.Count(settled) + " of " + format.Plural(len(rooms), "room") + " counted"
		switch {
		case settled == len(rooms):
			a.say(counted)
			return nil
		case Enough(settled, len(rooms)) && idleLooks > lastLooks:
			a.say(counted)
			return errNeverAppeared
		}
		a.say(counted + " so far")
		return errUnsettled
	})
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return counts, err
}

func (a *Account) lookAtWorker(ctx context.Context, worker string, since, until time.Time) (map[string]*Object, error) {
	namespaces, err := a.Namespaces(ctx, worker)
	if err != nil {
		return nil, err
	}
	return a.look(ctx, namespaces, since, until)
}

// countsOf gives each object to at most one room, and adds them in a fixed order, so that equal looks give equal sums.
func countsOf(rooms []Room, objects map[string]*Object, prices estimator.Prices) []Count {
	counts := make([]Count, len(rooms))
	byID := map[string]int{}
	for i, room := range rooms {
		byID[room.ObjectID] = i
	}
	var widest float64
	for _, id := range slices.Sorted(maps.Keys(objects)) {
		i, known := byID[id]
		if !known || id == "" {
			i = slices.IndexFunc(rooms, func(room Room) bool {
				return room.ObjectID == "" && room.Owns(id, objects[id].Name)
			})
		}
		if i >= 0 {
			counts[i].add(objects[id], rooms[i], prices)
			widest = max(widest, objects[id].sampleInterval)
		}
	}
	for i := range counts {
		if widest > 1 {
			counts[i].SampleInterval = widest
		}
	}
	return counts
}
