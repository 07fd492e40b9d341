package swarm

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// Sign is what shows that a room's play has begun, after a lobby or a countdown.
type Sign int

// The signs of play.
const (
	// Announced is a message that says so, of which a player tells with SawPlay. Nobody acts before it.
	Announced Sign = iota
	// Ticking is a tick number that rises.
	Ticking
	// Moving is a second player who has made a move that the room took. The first may only have pressed start.
	Moving
)

// firstTickWait is how long players keep still for a tick, before they act in case the room is waiting for that.
const firstTickWait = 2 * time.Second

// beginning is what a room has shown of its play.
type beginning struct {
	announced, ticked bool
	// at is when AwaitPlay saw it begin. A room owes no answer to what was sent earlier.
	at netloop.Instant
}

// SawPlay records that the player was told that play has begun.
func (p *Player) SawPlay() {
	if !p.room.beginning.announced {
		p.room.beginning.announced = true
		p.room.changed()
	}
}

// AwaitPlay comes between Join and Play. It reports whether the sign came within patience, or the match ended first.
func (r *Room) AwaitPlay(ctx context.Context, sign Sign, patience time.Duration) (begun bool) {
	done := func() bool { return r.shows(sign) || r.over || r.in == 0 }
	began := r.loop.Now()
	deadline := began.Add(patience)
	switch sign {
	case Announced:
		r.await(ctx, deadline, done)
	case Ticking:
		r.await(ctx, min(deadline, began.Add(firstTickWait)), done)
	}
	r.Do(func(players []*Player) {
		if done() || sign == Announced {
			return
		}
		// This window holds no instant, and only says when the actions end.
		r.window = window{deadline, deadline}
		for _, p := range players {
			if p.In() {
				p.scheduleActions(r.loop.Now())
			}
		}
	})
	r.await(ctx, deadline, done)
	r.Do(func(players []*Player) {
		for _, p := range players {
			p.stopActions()
		}
		r.window = window{}
		begun = r.shows(sign) || r.over
		if begun {
			r.beginning.at = r.loop.Now()
		}
	})
	return begun
}

func (r *Room) shows(sign Sign) bool {
	switch sign {
	case Announced:
		return r.beginning.announced
	case Ticking:
		return r.beginning.ticked
	}
	const enough = 2
	var movers, moved int
	for _, p := range r.players {
		if p.In() && p.Role.Moves {
			movers++
		}
		if p.movesTaken() > len(p.pending) {
			moved++
		}
		if moved == enough {
			break
		}
	}
	return moved >= min(movers, enough)
}

func (r *Room) awaitsAnnouncement() bool { return r.spec.AnnouncesPlay && !r.beginning.announced }

// AwaitsAnnouncement reports whether the room has yet to say that play has begun, if it is meant to.
func (r *Room) AwaitsAnnouncement() (awaits bool) {
	r.Do(func([]*Player) { awaits = r.awaitsAnnouncement() })
	return awaits
}

// HasTicked reports whether any player has seen the tick number rise.
func (r *Room) HasTicked() (ticked bool) {
	r.Do(func([]*Player) { ticked = r.beginning.ticked })
	return ticked
}
