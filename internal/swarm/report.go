package swarm

import (
	"github.com/roomscope/roomscope/internal/netloop"
	"github.com/roomscope/roomscope/runs"
)

// Report is what happened in one room. The swarm's Totals have the rest.
type Report struct {
	Name            string
	Players, Joined int
	// FirstJoined and LastLeft are zero if nobody got in.
	FirstJoined, LastLeft netloop.Instant

	Steady     runs.Steady
	AskedTicks float64
	// The rates are those of the median player, or nil.
	TicksPerSecond, FramesPerSecond *float64

	Refused, BadFrames Incidents
	// Lost is players whose connection the room ended, and who did not come back.
	Lost Incidents
}

// Incidents counts something that happened to players, and keeps the first case.
type Incidents struct {
	Count          int
	Player, Reason string
}

func (i *Incidents) add(player, reason string) {
	if i.Count++; i.Count == 1 {
		i.Player, i.Reason = player, reason
	}
}
