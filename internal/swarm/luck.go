package swarm

import (
	"math/rand/v2"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/badlink"
)

// The streams of a player's connections are numbered past those of any action.
const (
	backoffStream = 1<<32 + iota
	dropStream
	jitterInStream
	jitterOutStream
)

// luck is the random numbers of a player's connections. They follow the seed, and are apart from
// the player's others: what it sends must not depend on how often it was dropped.
type luck struct {
	backoff *rand.Rand
	link    badlink.Chance
}

// luck is made on first use, since most players need none.
func (p *Player) luck() *luck {
	if p.joining.luck == nil {
		link := badlink.Chance{
			Drops: p.stream(dropStream), JitterIn: p.stream(jitterInStream), JitterOut: p.stream(jitterOutStream),
		}
		p.joining.luck = &luck{backoff: p.stream(backoffStream), link: link}
	}
	return p.joining.luck
}

// backoff is the wait before the player's next try at coming back.
func (p *Player) backoff() time.Duration {
	half := min(firstBackoff<<min(p.joining.failures, 8), maxBackoff) / 2
	return half + time.Duration(p.luck().backoff.Int64N(int64(half)))
}
