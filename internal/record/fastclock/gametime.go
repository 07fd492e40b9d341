package fastclock

import (
	"sync"
	"time"
)

// gameTime is real time plus all that has been skipped. Its methods may be called at the same time.
type gameTime struct {
	mutex sync.Mutex
	ahead time.Duration
	// pausedAt is where it last stood still. It never goes back behind that.
	pausedAt time.Time
}

func (g *gameTime) now() time.Time {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return later(g.pausedAt, time.Now().Round(0).Add(g.ahead))
}

func (g *gameTime) skipped() time.Duration {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.ahead
}

// skipTo goes by whole milliseconds, as the runtime's clock does.
func (g *gameTime) skipTo(at time.Time) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if gap := at.Sub(time.Now().Round(0).Add(g.ahead)); gap > 0 {
		g.ahead += (gap + time.Millisecond - 1).Truncate(time.Millisecond)
	}
}

// pause makes it stand still until skipTo is given the time that it returns.
// It still keeps up with real time, by which the runtime would otherwise fire alarms early.
func (g *gameTime) pause() time.Time {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.pausedAt = time.Now().Add(g.ahead + time.Millisecond).Truncate(time.Millisecond)
	g.ahead = 0
	return g.pausedAt
}
