package swarm

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

// steering lets a plan stop and start a room's moves, in place of one steady window.
type steering struct {
	// on is false in a room that is played by Play.
	on bool
	// movesLeft is how many more the players may make before they wait again.
	movesLeft int
	// waiting has the timers of the moves that fell due meanwhile.
	waiting []*netloop.Timer
	// staysOut keeps players who lose their connection from coming back by themselves.
	staysOut bool
}

// Steer makes the players wait with their moves until Move. It is for a room in which Join and Play are not called.
func (r *Room) Steer() {
	r.Do(func([]*Player) {
		r.steering.on = true
		r.window = window{r.loop.Now(), netloop.Never}
	})
}

// Move lets the players make so many moves in all, and returns how many they made in time.
// Their actions begin afresh, so two rooms that are steered alike send the same.
func (r *Room) Move(ctx context.Context, moves int, longest time.Duration) (made int) {
	// People do not all come back to their keys at the same moment.
	const apart = 30 * time.Millisecond
	r.Do(func(players []*Player) {
		now := r.loop.Now()
		r.steering.movesLeft = moves
		for i, timer := range r.steering.waiting {
			timer.Set(now.Add(time.Duration(i+1) * apart))
		}
		r.steering.waiting = nil
		for _, p := range players {
			if p.In() {
				p.startActions(now)
			}
		}
	})
	r.await(ctx, r.loop.Now().Add(longest), func() bool { return r.steering.movesLeft == 0 || r.over })
	r.Do(func(players []*Player) {
		made = moves - r.steering.movesLeft
		r.steering.movesLeft = 0
		for _, p := range players {
			p.stopActions()
		}
	})
	return made
}

// TakeMove reports whether the player may make a move now. If not, the timer fires again when it may, unless it is nil.
func (p *Player) TakeMove(timer *netloop.Timer) bool {
	steering := &p.room.steering
	switch {
	case !steering.on:
		return true
	case steering.movesLeft > 0:
		steering.movesLeft--
		p.room.changed()
		return true
	case timer != nil:
		timer.Set(netloop.Never)
		steering.waiting = append(steering.waiting, timer)
	}
	return false
}

// Wait lets time pass, which a fast clock may skip.
func (r *Room) Wait(ctx context.Context, length time.Duration) {
	r.await(ctx, r.loop.Now().Add(length), func() bool { return false })
}

// Enter connects a seat's player, unless it is connected, and waits for a time until it is in or refused.
func (r *Room) Enter(ctx context.Context, seat int, patience time.Duration) {
	p := r.players[seat]
	r.Do(func([]*Player) {
		if p.state == stateOut && !r.matchEnded() {
			p.stepIn(r.loop.Now())
		}
	})
	r.await(ctx, r.loop.Now().Add(patience), func() bool { return p.state != stateJoining })
}

// AwaitJoins waits until nobody is on the way in.
func (r *Room) AwaitJoins(ctx context.Context) {
	r.await(ctx, r.loop.Now().Add(JoinTimeout), func() bool { return r.joining == 0 })
}

// Drop resets a seat's connection, and leaves its player out.
func (r *Room) Drop(ctx context.Context, seat int) {
	p := r.players[seat]
	r.Do(func([]*Player) { p.stepOut((*wsclient.Conn).Reset) })
	r.await(ctx, r.loop.Now().Add(Patience), func() bool { return p.state == stateOut })
}

// StayOut sets whether players who lose their connection wait for Enter.
func (r *Room) StayOut(stay bool) {
	r.Do(func([]*Player) { r.steering.staysOut = stay })
}

// SeatsIn lists the seats whose players are in, or have played their own match to its end.
func (r *Room) SeatsIn() (seats []int) {
	r.Do(func(players []*Player) {
		for seat, p := range players {
			if p.In() || p.flight.finished {
				seats = append(seats, seat)
			}
		}
	})
	return seats
}

// StopMoving ends a steered room's play, and waits for its last answers.
func (r *Room) StopMoving(ctx context.Context) {
	r.Do(func([]*Player) {
		r.over = true
		r.stopPilots()
	})
	r.AwaitAnswers(ctx)
}
