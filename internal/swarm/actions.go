package swarm

import (
	"math/rand/v2"
	"time"

	"github.com/roomscope/roomscope/internal/netloop"
)

// Each schedule has a stream of random numbers, so that it is the same whatever else the player draws.
const (
	contentStream = iota
	churnStream
	firstActionStream
)

func (p *Player) stream(which uint64) *rand.Rand {
	// The golden ratio spreads small numbers over all 64 bits.
	const spread = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG(p.room.swarm.options.Seed*spread+which, uint64(p.Number+1)*spread))
}

// startActions schedules the player's actions from start to the end of the
// window. Each is due by the clock alone, whatever the room has answered.
func (p *Player) startActions(start netloop.Instant) {
	p.stopActions()
	if p.Role.Churn > 0 {
		p.startChurn(start)
	}
	for i, action := range p.Role.Actions {
		random := p.stream(firstActionStream + uint64(i))
		// elapsed is counted in periods, so that rounding does not add up.
		elapsed := random.Float64()
		if action.Random {
			elapsed = random.ExpFloat64()
		}
		var timer *netloop.Timer
		schedule := func() {
			if seconds := elapsed / action.PerSecond; seconds < p.room.window.end.Sub(start).Seconds() {
				timer.Set(start.Add(time.Duration(seconds * float64(time.Second))))
			}
		}
		timer = p.Loop().NewTimer(func(due netloop.Instant) {
			if action.Random {
				elapsed += random.ExpFloat64()
			} else {
				elapsed++
			}
			schedule()
			if !p.leaving {
				action.Do(p, due)
			}
		})
		schedule()
		p.actions = append(p.actions, timer)
	}
}

func (p *Player) stopActions() {
	for _, timer := range p.actions {
		timer.Stop()
	}
	p.actions = nil
}
