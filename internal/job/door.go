package job

import "context"

// fillingAtOnce is how many rooms are set up and joined at one time on a local runtime. They queue for its one thread,
// so more would fill no sooner: thousands at once would each get a step further, and then all time out.
const fillingAtOnce = 32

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
		return func() { <-d }
	case <-ctx.Done():
		return func() {}
	}
}
