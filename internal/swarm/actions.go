package swarm

import (
	"math/rand/v2"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// Each schedule has a stream of random numbers, so that it is the same whatever else the player draws.
const (
	contentStream = iota
	churnStream
	firstActionStream
)

// Content returns the random numbers from which a player's messages are made.
func Content(seed uint64, number int) *rand.Rand { return stream(seed, number, contentStream) }

func (p *Player) stream(which uint64) *rand.Rand {
	return stream(p.room.swarm.options.Seed, p.Number, which)
}

func stream(seed uint64, number int, which uint64) *rand.Rand {
	// The golden ratio spreads small numbers over all 64 bits.
	const spread = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG(seed*spread+which, uint64(number+1)*spread))
}

// startActions schedules the player's actions from start to the end of the
// window. Each is due by the clock alone, whatever the room has answered.
func (p *Player) startActions(start netloop.Instant) {
	p.stopActions()
	p.startStays(start)
	if p.Role.Churn > 0 {
		p.startChurn(start)
	}
	p.scheduleActions(start)
}

func (p *Player) scheduleActions(start netloop.Instant) {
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
			if p.Playing() && !p.room.awaitsAnnouncement() && p.TakeMove(nil) {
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
