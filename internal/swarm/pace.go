package swarm

import (
	"time"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// together is how near players' timers must be to fire in one step. No network keeps messages more exactly apart.
const together = 20 * time.Millisecond

// pace is what a loop keeps for a fast clock.
type pace struct {
	// Of the rooms that are open, those are waiting whose plan is blocked until something happens to the players.
	open, waiting int
	// requests counts the dials and HTTP requests that are out.
	requests      int
	reads, writes int
	crewIsBusy    bool
}

// Pulse is what the players have done since the last step, and what they wait for.
type Pulse struct {
	Read, Wrote bool
	// Between is set while the plan is between two waits or a bot is at work, when no time may be skipped.
	Between  bool
	Requests int
	// Next is how long it is until they act again, if Acts.
	Next time.Duration
	Acts bool
}

// Now reads the swarm's clock.
func (s *Swarm) Now() netloop.Instant { return s.loops[0].Now() }

// SkipTo sets how much time a fast swarm has skipped in all. What then falls due is done by the next Step.
func (s *Swarm) SkipTo(total time.Duration) { s.loops[0].SkipTo(total) }

// Pause makes a fast swarm's clock stand still until the next SkipTo.
func (s *Swarm) Pause() { s.loops[0].Pause() }

// Step has a fast swarm's players read what has come, and do what is due.
func (s *Swarm) Step() (pulse Pulse) {
	loop := s.loops[0]
	loop.Call(func() {
		if next := loop.FireDue(); next != netloop.Never {
			pulse.Acts = true
			pulse.Next = loop.LastDueBy(next.Add(together)).Sub(loop.Now())
		}
		pulse.Read = loop.scratch.Reads != loop.pace.reads
		pulse.Wrote = loop.scratch.Writes != loop.pace.writes
		pulse.Between = loop.pace.open == 0 || loop.pace.waiting < loop.pace.open || loop.pace.crewIsBusy
		pulse.Requests = loop.pace.requests
		loop.pace.reads = loop.scratch.Reads
		loop.pace.writes = loop.scratch.Writes
	})
	return pulse
}
