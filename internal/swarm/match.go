package swarm

import (
	"context"
	"slices"
	"time"
)

// Moved records that the player has made a move.
func (p *Player) Moved() {
	p.room.report.Moved = true
	p.effort.moves++
	p.room.changed()
}

// SawEnd records that the player was told that the match is over.
func (p *Player) SawEnd() {
	p.sawEnd = true
	if referee := p.room.spec.Referee; referee != nil {
		referee.SawEnd(p.ID)
	}
	if !p.room.matchEnded() {
		p.room.endMatch()
	}
	p.room.changed()
}

// endMatch stops players from coming back, since a game may delete a room whose match is over.
func (r *Room) endMatch() {
	r.endedAt = r.loop.Now()
	if !r.over {
		r.over = true
		r.report.Completed = true
	}
	for _, p := range r.players {
		p.excuseFromRestart()
		if p.state == stateAway && p.conn == nil {
			p.joining.abandon()
			p.endLines(closeCleanly)
			p.moveTo(stateOut)
		}
	}
}

func (r *Room) matchEnded() bool { return r.endedAt != 0 }

// MatchEnded reports whether any player has been told that the match is over.
func (r *Room) MatchEnded() (ended bool) {
	r.Do(func([]*Player) { ended = r.matchEnded() })
	return ended
}

// AwaitEnd gives the players of a match that has ended a moment to hear of it, and of their last commands.
func (r *Room) AwaitEnd(ctx context.Context) {
	r.await(ctx, r.loop.Now().Add(time.Second), func() bool {
		untold := slices.ContainsFunc(r.players, func(p *Player) bool { return p.state == stateIn && !p.sawEnd })
		return !r.matchEnded() || !untold && r.unanswered == 0
	})
}

// Completed reports whether the match ended by itself, before its window did.
func (r *Room) Completed() (completed bool) {
	r.Do(func([]*Player) { completed = r.report.Completed })
	return completed
}
