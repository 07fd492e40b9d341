package job

import (
	"context"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// Both allow for several of the players' longest back-offs.
const (
	localRecoveryTimeout    = 12 * time.Second
	deployedRecoveryTimeout = 60 * time.Second
)

// comeback is the return of the rooms that one restart struck.
type comeback struct {
	rooms int

	mutex sync.Mutex
	// latest is when a player last came back to any of them.
	latest netloop.Instant
	// recovered counts those that have all their players again.
	recovered int
}

// note takes how far one room has got, and returns how far they all have.
func (c *comeback) note(room swarm.Recovery) (latest netloop.Instant, recovered int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.latest = max(c.latest, room.At)
	if room.Missing == 0 {
		c.recovered++
	}
	return c.latest, c.recovered
}

// awaitRecovery waits for the room's players, and returns what there is to judge. Locally they queue for one thread
// with all the others, so the time allowed runs from when any last came back, and grows with the runtime's delay.
func (r *soakRoom) awaitRecovery(ctx context.Context, all *comeback) judge.Restart {
	site := r.trial.Site
	if !site.Local() {
		return judge.Restart{Recovery: r.AwaitRecovery(ctx, deployedRecoveryTimeout), Timeout: deployedRecoveryTimeout}
	}
	began := netloop.Now()
	for {
		recovery := r.AwaitRecovery(ctx, time.Second)
		latest, recovered := all.note(recovery)
		leeway := judge.Leeway(site.Meter().Delay(began.Time()))
		deadline := max(began, latest).Add(localRecoveryTimeout + leeway)
		if now := netloop.Now(); recovery.Missing == 0 || now >= deadline || ctx.Err() != nil {
			return judge.Restart{
				Recovery: recovery, Timeout: now.Sub(began),
				MayHaveEnded: r.trial.Game.Traits().Ends, Rooms: all.rooms, RoomsRecovered: recovered,
			}
		}
	}
}
