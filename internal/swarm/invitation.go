package swarm

import "github.com/roomscope/roomscope/internal/swarm/netloop"

// invitation is whether a room's first seat has let the others begin.
type invitation struct {
	given   bool
	waiting []*Player
}

// waitsForInvitation holds a guest back, for as long as its host is on the way in, and at most JoinTimeout.
func (p *Player) waitsForInvitation() bool {
	r := p.room
	if r.spec.Invited == nil || r.invitation.given || p == r.players[0] || r.players[0].state == stateOut {
		return false
	}
	r.invitation.waiting = append(r.invitation.waiting, p)
	p.joining.timer = p.Loop().At(p.Loop().Now().Add(JoinTimeout), func(due netloop.Instant) {
		r.invitation.given = true
		p.dial(due)
	})
	return true
}

// LookAtInvitation lets the room's guests begin, if RoomSpec.Invited now says so or their host has failed.
func (p *Player) LookAtInvitation() {
	r := p.room
	if r.spec.Invited == nil || r.invitation.given || p != r.players[0] || p.state != stateOut && !r.spec.Invited(p) {
		return
	}
	r.invitation.given = true
	for _, guest := range r.invitation.waiting {
		if guest.joining.timer.Pending() {
			guest.joining.timer.Set(p.Loop().Now())
		}
	}
}
