package swarm

import (
	"testing"
	"time"
)

func TestDropsAndBackoffFollowTheSeedWhateverTheTraffic(t *testing.T) {
	type draws struct {
		drops   [2]uint64
		backoff time.Duration
	}
	draw := func(seed uint64, packets int) (d draws) {
		p := &Player{room: &Room{swarm: &Swarm{options: Options{Seed: seed}}}}
		d.drops[0] = p.luck().link.Drops.Uint64()
		for range packets {
			p.luck().link.JitterIn.Uint64()
			p.luck().link.JitterOut.Uint64()
		}
		d.backoff = p.backoff()
		d.drops[1] = p.luck().link.Drops.Uint64()
		return d
	}
	first := draw(1, 0)
	if again := draw(1, 50); again != first || first.drops[0] == first.drops[1] {
		t.Errorf("one seed gave %v and then %v", first, again)
	}
	if other := draw(2, 0); other.drops == first.drops || other.backoff == first.backoff {
		t.Errorf("two seeds gave %v and %v", first, other)
	}
}
