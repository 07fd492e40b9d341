package swarm

import (
	"context"
	"slices"
	"time"
)

const (
	// A player who has come back is watched until it is seen to be served, and otherwise for usualWatch.
	// One who seems not to be is watched for longestWatch.
	usualWatch   = 3 * time.Second
	longestWatch = 7 * time.Second
	// overdue is the age from which a command of that watch counts as unanswered.
	overdue = 2 * time.Second
)

// Return is what a player who came back met, with no restart.
type Return struct {
	// Player is empty if the room had nobody to send, or its match ended first.
	Player string
	// Early is set if its old socket was still open.
	Early bool
	// Refusal is why it was not let in. If there is one, the rest is not set.
	Refusal string
	// Before is how it was served until it left, Since from when it came back, and After in the last Watched of that.
	Before, Since, After Service
	Watched              time.Duration
	// Others is how each of the other players was served in that watch. Peers of them are in the player's group.
	Others []Service
	Peers  int
}

// Service is what a player sent and was sent in some time, keepalives aside.
type Service struct {
	Sent int
	// Heard counts all messages. Answered of them answered a command, and Errors were errors or refusals.
	Heard, Answered, Errors int
	// Unanswered counts the commands that had waited for seconds when the time was up.
	Unanswered int
}

// Unprompted counts the messages that answered no command, such as broadcasts.
func (s Service) Unprompted() int { return s.Heard - s.Answered }

// service is a player's running counts for a Service.
type service struct{ heard, sent, answered, errors int32 }

func (s service) minus(earlier service) service {
	return service{
		heard: s.heard - earlier.heard, sent: s.sent - earlier.sent,
		answered: s.answered - earlier.answered, errors: s.errors - earlier.errors,
	}
}

func (s service) export() Service {
	return Service{Sent: int(s.sent), Heard: int(s.heard), Answered: int(s.answered), Errors: int(s.errors)}
}

// visit follows one player who leaves and comes back. Its fields are used on the room's loop.
type visit struct {
	room   *Room
	player *Player
	before Service
	// left is the player's counts when it left.
	left service
}

// beginVisit picks a player, sees how it is served, and then calls leave on the loop. It returns nil if there is none.
// The last seat is taken, since the first is often a host, whose leaving ends the match.
func (r *Room) beginVisit(ctx context.Context, leave func(*Player)) *visit {
	v := &visit{room: r}
	var first service
	r.Do(func(players []*Player) {
		for _, p := range players {
			if p.isSteady() {
				v.player = p
				first = p.served
			}
		}
	})
	p := v.player
	if p == nil {
		return nil
	}
	// A match can be over in a second, so this is no longer than it takes to see some play.
	const enough = 4
	r.poll(ctx, time.Second, func() bool { return p.served.minus(first).heard >= enough })
	var left bool
	r.Do(func([]*Player) {
		if left = p.isSteady() && !r.over && ctx.Err() == nil; left {
			v.before = p.served.minus(first).export()
			v.left = p.served
			leave(p)
		}
	})
	if !left {
		return nil
	}
	return v
}

// isSteady reports whether the player is in, and has nothing of its own that would take it away or hold it up.
func (p *Player) isSteady() bool {
	return p.In() && p.isConnected() && !p.flight.finished && p.Role.Link == nil && p.Role.Churn == 0
}

func (v *visit) sinceReturn() service { return v.player.served.minus(v.left) }

// awaitWelcome waits until the player is in, or has been refused for good or twice.
func (v *visit) awaitWelcome(ctx context.Context) {
	p := v.player
	patience := Patience
	if p.Role.Bot {
		patience += OwnReturn
	}
	v.room.poll(ctx, patience, func() bool { return p.state != stateAway || p.joining.failures >= 2 })
}

// watch compares how the player is served from now on with how the others are.
func (v *visit) watch(ctx context.Context) (seen Return) {
	r, p := v.room, v.player
	r.pause(ctx, commotion)
	var look func() Return
	r.Do(func([]*Player) { look = v.lookFromNow() })
	r.pause(ctx, commotion)
	r.poll(ctx, usualWatch, func() bool { return !p.In() || look().isServed(p.seen.asked > 0) })
	r.poll(ctx, longestWatch-usualWatch, func() bool { return !p.In() || !look().isInDoubt(len(p.pending) > 0) })
	r.Do(func([]*Player) {
		switch {
		case r.matchEnded() || ctx.Err() != nil:
		case p.In():
			seen = look()
		default:
			seen = Return{Player: p.ID, Refusal: p.refusalOfReturn()}
		}
	})
	return seen
}

// lookFromNow returns a function that says what has happened since. Both run on the loop.
func (v *visit) lookFromNow() func() Return {
	r := v.room
	began := r.loop.Now()
	counts := map[*Player]service{}
	for _, p := range r.players {
		counts[p] = p.served
	}
	serviceOf := func(p *Player) Service {
		served := p.served.minus(counts[p]).export()
		for _, command := range p.pending {
			if command.kind != requestKind && command.due >= began && r.loop.Now().Sub(command.due) >= overdue {
				served.Unanswered++
			}
		}
		return served
	}
	return func() Return {
		seen := Return{
			Player: v.player.ID, Before: v.before, Since: v.sinceReturn().export(), After: serviceOf(v.player),
			Watched: r.loop.Now().Sub(began),
		}
		for _, other := range r.players {
			if other == v.player || !other.isSteady() {
				continue
			}
			seen.Others = append(seen.Others, serviceOf(other))
			if other.Role.Group == v.player.Role.Group {
				seen.Peers++
			}
		}
		return seen
	}
}

// isServed reports whether the player has been seen to get all that there is to get.
func (r Return) isServed(asks bool) bool {
	broadcasts := r.Before.Unprompted() > 0 || slices.ContainsFunc(r.Others, hearsUnprompted)
	answered := r.After.Answered > 0
	return (answered || !asks) && (hearsUnprompted(r.After) || answered && !broadcasts)
}

// isInDoubt reports whether the player lacks something that more time may yet bring.
func (r Return) isInDoubt(waits bool) bool {
	leftOut := !hearsUnprompted(r.After) && slices.ContainsFunc(r.Others, hearsUnprompted)
	return leftOut || waits && r.After.Answered == 0
}

func hearsUnprompted(s Service) bool { return s.Unprompted() > 0 }
