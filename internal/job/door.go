package job

import (
	"context"
	"sync"
	"time"
)

// fillingAtOnce is how many rooms are set up and joined at one time on a local runtime. They queue for its one thread,
// so more would fill no sooner: thousands at once would each get a step further, and then all time out.
const fillingAtOnce = 32

// longestTurn keeps rooms that never let their players in from holding up the rest.
const longestTurn = 5 * time.Second

// door lets a few rooms fill at a time. A nil door lets them all.
type door chan struct{}

func (p playing) newDoor() door {
	if !p.Site.Local() {
		return nil
	}
	return make(door, fillingAtOnce)
}

// enter waits for a turn, or for ctx to end. Call what it returns once the room's players are in or refused.
func (d door) enter(ctx context.Context) (leave func()) {
	if d == nil {
		return func() {}
	}
	select {
	case d <- struct{}{}:
		free := sync.OnceFunc(func() { <-d })
		overdue := time.AfterFunc(longestTurn, free)
		return func() {
			overdue.Stop()
			free()
		}
	case <-ctx.Done():
		return func() {}
	}
}
