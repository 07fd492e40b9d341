package swarm

import (
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/runs"
)

// Report is what happened in one room. The swarm's Totals have the rest.
type Report struct {
	Name            string
	Players, Joined int
	// FirstJoined and LastLeft are zero if nobody got in.
	FirstJoined, LastLeft netloop.Instant

	// Bots is set if a bot had any seat. BotFault is the first fault of one, which ended the play.
	Bots     bool
	BotFault string

	// Completed is set if the match ended by itself.
	Completed bool
	// Moved is set once any player has made a move, as against finding its way in.
	Moved bool
	// Attendance is by group.
	Attendance map[string]Attendance
	// LastExchange and Silence say where play stood when the window ended, if there were players and no result yet.
	LastExchange string
	Silence      time.Duration
	// Away is the time that players spent reconnecting, apart from restarts and bad links.
	Away time.Duration

	Steady     runs.Steady
	AskedTicks float64
	// The rates are those of the median player, or nil.
	TicksPerSecond, FramesPerSecond *float64

	// Flags holds what went wrong for players, by the kind of finding that it leads to.
	Flags  map[*finding.Kind]*Incidents
	Stalls []Stall
	// Invariants has a ruling on each of the game's. One that was broken is in Flags too.
	Invariants []Ruling
	// Ignored counts the commands that the room had time to answer and did not.
	Ignored int64
	// Closed counts the players on a good link who left with a close frame, of whom ClosesUnanswered got none back.
	Closed, ClosesUnanswered int
	// Connections counts all that were upgraded. Ghosts of them were closed by the room, and are still not answered.
	Connections, Ghosts int
	// JudgedWaits is set if there were frames or answers enough to tell a stall or a starved player by.
	JudgedWaits bool
}

// Incidents counts the players to whom something happened, and keeps the first case.
type Incidents struct {
	Players          map[string]bool
	Player, Evidence string
}

// Flag records that something went wrong for this player.
func (p *Player) Flag(kind *finding.Kind, evidence string) {
	if kind == finding.StepFailed {
		p.tally.commands.FailedSteps++
	}
	flags := p.room.report.Flags
	if flags[kind] == nil {
		flags[kind] = &Incidents{Players: map[string]bool{}, Player: p.ID, Evidence: p.tally.redact(evidence)}
		// A referee traces its own rulings, when they are made.
		if trace := p.room.spec.Trace; trace != nil && kind != finding.InvariantBroken {
			trace(kind.Code + " for " + p.ID + ": " + evidence)
		}
	}
	flags[kind].Players[p.ID] = true
}
