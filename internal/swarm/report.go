package swarm

import (
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/runs"
)

// Report is what happened in one room. The swarm's Totals have the rest.
type Report struct {
	Name            string
	Players, Joined int
	// FirstJoined and LastLeft are zero if nobody got in.
	FirstJoined, LastLeft netloop.Instant

	// Completed is set if the match ended by itself.
	Completed bool

	Steady     runs.Steady
	AskedTicks float64
	// The rates are those of the median player, or nil.
	TicksPerSecond, FramesPerSecond *float64

	// Flags holds what went wrong for players, by the code of its finding.
	Flags  map[string]*Incidents
	Stalls []Stall
	// Ignored counts the commands that the room had time to answer and did not.
	Ignored int64
	// JudgedWaits is set if there were frames or answers enough to tell a stall or a starved player by.
	JudgedWaits bool
}

// The things that a player can be flagged for, which are also the codes of their findings.
const (
	BadFrame      = "bad-frame"
	Crosstalk     = "crosstalk"
	StateDiverged = "state-diverged"
	StarvedPlayer = "starved-player"
	// StepFailed is for a step of a scenario that could not be filled in.
	StepFailed = "step-failed"
	// PlayersLost is for a player whose connection the room ended, and who did not come back.
	PlayersLost = "players-lost"
)

// Incidents counts the players to whom something happened, and keeps the first case.
type Incidents struct {
	Players          map[string]bool
	Player, Evidence string
}

// Flag records that something went wrong for this player.
func (p *Player) Flag(code, evidence string) {
	flags := p.room.report.Flags
	if flags[code] == nil {
		flags[code] = &Incidents{Players: map[string]bool{}, Player: p.ID, Evidence: p.tally.redact(evidence)}
	}
	flags[code].Players[p.ID] = true
}
