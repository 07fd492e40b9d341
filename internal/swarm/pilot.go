package swarm

import (
	"context"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

// Pilot plays for a player who makes its own connections, as a bot does, or who needs none. It opens them with
// Connect, and tells the player how it fares: Admit, Strand, Finish. Its methods run on the loop.
type Pilot interface {
	// Enter is a try at getting in: the first, or one after the player has left or been stranded.
	Enter(p *Player)
	// Lost says that the room or the network has left the player without a socket. Unless it opens another and is
	// admitted, it must Strand or Finish the player.
	Lost(p *Player)
	// Abandon ends a try that has failed. It returns why the player was not let in, if the swarm does not know.
	Abandon(p *Player) (reason string)
	// Stop says that play is over. The player is still there, and done must be called once it has wound down.
	Stop(p *Player, done func())
	// Close comes last.
	Close(p *Player)
}

// lastLook is how long a player who has finished stays, for the others to finish too.
const lastLook = time.Second

// flight is what the swarm keeps for a player with a pilot.
type flight struct {
	// lines are those that are open or being dialled, and open counts the former.
	lines []*Line
	open  int
	// lastUsed is the one that was last sent on.
	lastUsed *Line
	// held is what the pilot meant to send while the player was out.
	held []func()
	// lastError is the reason in the message that was last read, if that looked like an error.
	lastError string
	// answeredAt is when the last HTTP answer was read as a message.
	answeredAt netloop.Instant
	answering  answering
	// mayReturn is whether a real client would come back after the last close.
	mayReturn bool
	// began is set once the current try has touched the network, and everOpen once any socket has opened.
	began, everOpen   bool
	finished, stopped bool
}

// takeOff is dial for a player with a pilot.
func (p *Player) takeOff(due netloop.Instant) {
	p.tellOfDial()
	p.joining.due = due
	p.joining.refusal = ""
	p.flight.began = false
	p.flight.mayReturn = true
	p.joining.timer = p.Loop().At(p.Loop().Now().Add(JoinTimeout), func(netloop.Instant) { p.Strand("") })
	p.Pilot.Enter(p)
	held := p.flight.held
	p.flight.held = nil
	for _, send := range held {
		p.whenOnline(send)
	}
}

// whenOnline calls send now, or once a player who has left or been dropped on purpose is let try again.
func (p *Player) whenOnline(send func()) {
	if p.leaving || p.state == stateOut {
		p.flight.held = append(p.flight.held, send)
		return
	}
	if !p.flight.began {
		// What came before was the pilot starting up, which is no part of a join.
		p.flight.began = true
		p.joining.due = p.Loop().Now()
	}
	send()
}

// Request does work off the loop, such as an HTTP request, and then calls what that returns on the loop.
// It counts no command. Nothing is done if ctx has ended by the time that the player is online.
func (p *Player) Request(ctx context.Context, work func(ctx context.Context) (then func())) {
	p.whenOnline(func() {
		if ctx.Err() != nil {
			return
		}
		p.room.loop.pace.requests++
		p.room.swarm.dials.Go(func() {
			working, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(p.room.ctx, cancel)()
			then := work(working)
			at := p.Loop().Now()
			p.Loop().Post(func() {
				p.room.loop.pace.requests--
				if ctx.Err() == nil && p.room.ctx.Err() == nil {
					p.heardAt = at
					then()
				}
			})
		})
	})
}

// HasHadSocket is false for a player who has played over HTTP alone.
func (p *Player) HasHadSocket() bool { return p.flight.everOpen }

// AdmitAt is Admit for a pilot that has decided by what was heard at an earlier time.
func (p *Player) AdmitAt(heard netloop.Instant) {
	if p.state == stateOut {
		return
	}
	p.heardAt = max(heard, p.joining.due, p.joining.upgradedAt)
	p.Admit()
}

// Away reports whether the player has been in, and is trying to get back.
func (p *Player) Away() bool { return p.state == stateAway }

// Restarting reports whether the room is being restarted or disturbed on purpose.
func (p *Player) Restarting() bool {
	return p.Loop().Now() < p.room.excusedUntil || p.room.steering.staysOut
}

// Steered reports whether the player must ask TakeMove before each move.
func (p *Player) Steered() bool { return p.room.steering.on }

// TurnedAway is why the player's last connection was refused or closed, since it was last in.
func (p *Player) TurnedAway() string { return p.joining.turnedAway }

// LastError is the reason in the message that was last read, if that looked like an error.
func (p *Player) LastError() string { return p.flight.lastError }

// Strand gives up the current try. The player tries again if it has been in and its role says so.
// An empty reason is taken from the last connection, or else from the pilot.
func (p *Player) Strand(reason string) {
	own := p.Pilot.Abandon(p)
	p.endLines((*wsclient.Conn).Reset)
	switch {
	case p.leaving || p.state == stateOut:
		return
	case p.state == stateIn:
		p.GiveUpCommands()
		p.tellOfDisconnection()
		p.moveTo(stateAway)
	}
	if reason == "" {
		reason = p.joining.turnedAway
	}
	if reason == "" {
		reason = own
	}
	if p.room.steering.staysOut && p.state == stateAway {
		p.joining.timer.Stop()
		p.moveTo(stateOut)
	} else {
		p.joinFailed(reason, p.flight.mayReturn && p.Role.Reconnect && !p.room.over)
	}
	p.room.changed()
}

// WasCutOff reports whether the player is away because its connection broke, and not because it was sent away.
func (p *Player) WasCutOff() bool {
	return p.state != stateIn && (p.leaving || p.loss.last == notLost || p.loss.last >= dropped)
}

// Finish ends the player's own match. The room's ends with the last, and until then each leaves after a moment.
func (p *Player) Finish() {
	p.flight.finished = true
	p.sawEnd = true
	p.GiveUpCommands()
	if referee := p.room.spec.Referee; referee != nil {
		referee.SawEnd(p.ID)
	}
	p.excuseFromRestart()
	p.joining.abandon()
	if p.state != stateIn {
		// The room's close was the end of the match.
		p.loss.last = notLost
		p.moveTo(stateOut)
	}
	p.room.endIfAllFinished()
	p.joining.timer = p.Loop().At(p.Loop().Now().Add(lastLook), func(netloop.Instant) {
		if !p.room.over {
			p.stepOut(closeCleanly)
		}
	})
	p.room.changed()
}

// endIfAllFinished waits for nobody who was refused, or lost for good.
func (r *Room) endIfAllFinished() {
	playsOn := func(p *Player) bool {
		return !p.sawEnd && (p.state != stateOut || p.leaving || r.steering.on)
	}
	finished := func(p *Player) bool { return p.sawEnd }
	if !r.matchEnded() && slices.ContainsFunc(r.players, finished) && !slices.ContainsFunc(r.players, playsOn) {
		r.endMatch()
	}
}

// stopPilots is called when play is over.
func (r *Room) stopPilots() {
	for _, p := range r.players {
		if p.Pilot != nil && !p.flight.stopped {
			p.flight.stopped = true
			r.stopping++
			p.Pilot.Stop(p, func() {
				r.stopping--
				r.changed()
			})
		}
	}
}
