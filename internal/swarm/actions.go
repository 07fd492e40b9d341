package swarm

import (
	"math/rand/v2"
	"time"

	"github.com/roomscope/roomscope/internal/netloop"
)

// startActions schedules the player's actions from start to the end of the
// window. Each is due by the clock alone, whatever the room has answered.
func (p *Player) startActions(start netloop.Instant) {
	p.stopActions()
	for i, action := range p.Role.Actions {
		// A stream of its own keeps the schedule the same whatever else the player draws.
		random := rand.New(rand.NewPCG(p.room.swarm.options.Seed+uint64(i)+1, uint64(p.Number)))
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
			action.Do(p, due)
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
