package swarm

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

const (
	normalClosure = 1000
	// churnRest is how long a seat stays empty before its player joins again.
	churnRest = time.Second
)

func closeCleanly(conn *wsclient.Conn) { conn.Close(normalClosure) }

// Connected returns how many of the players have a connection.
func (r *Room) Connected() (count int) {
	r.Do(func([]*Player) { count = r.connected })
	return count
}

// Leave closes every connection cleanly, and waits for the room's answers or their deadline.
func (r *Room) Leave() { r.leaveBy(closeCleanly) }

// Reset ends every connection with a TCP reset.
func (r *Room) Reset() { r.leaveBy((*wsclient.Conn).Reset) }

// GoSilent has the players stop sending and answering, and leave their sockets open until Reset.
func (r *Room) GoSilent() { r.allLeave((*wsclient.Conn).Mute) }

func (r *Room) allLeave(end func(*wsclient.Conn)) {
	r.Do(func(players []*Player) {
		for _, p := range players {
			p.stopActions()
			p.stepOut(end)
		}
	})
}

func (r *Room) leaveBy(end func(*wsclient.Conn)) {
	r.allLeave(end)
	r.await(context.Background(), netloop.Never, func() bool { return r.connected == 0 })
}

func (p *Player) stepOut(end func(*wsclient.Conn)) {
	if p.In() {
		p.room.report.LastLeft = p.Loop().Now()
	}
	if !p.leaving {
		p.leaving, p.leftAt = true, p.Loop().Now()
	}
	p.tellOfDisconnection()
	p.joining.abandon()
	p.keepalive.Stop()
	p.recovered()
	p.seen.absent(p.room.window, p.Loop().Now())
	if p.conn != nil {
		end(p.conn)
		return
	}
	p.endLines(end)
	if p.flight.open == 0 {
		p.moveTo(stateOut)
	}
}

// countGoodbye notes whether the room answered the close of a player who was leaving it.
func (p *Player) countGoodbye(end wsclient.End) {
	closed := p.leaving && p.state == stateIn && end.By == wsclient.ByPlayer && end.Code == normalClosure
	// A loop that was frozen may have met the deadline before it read the answer.
	if !closed || p.Role.Link != nil || p.leftAt < max(p.room.loop.frozenUntil, p.room.excusedUntil) {
		return
	}
	p.room.report.Closed++
	if end.Unanswered {
		p.room.report.ClosesUnanswered++
	}
}

// stepIn joins again, once any last connection has closed.
func (p *Player) stepIn(due netloop.Instant) {
	if p.flight.finished {
		return
	}
	p.resetConnections()
	p.joinAt(due)
}

func (p *Player) resetConnections() {
	if p.conn != nil {
		p.conn.Reset()
	}
	if len(p.flight.lines) > 0 || p.Polls() && !p.Role.Bot {
		p.endLines((*wsclient.Conn).Reset)
		p.GiveUpCommands()
		p.tellOfDisconnection()
	}
}

// startChurn has the player leave and come back through the window, after stays of random length.
func (p *Player) startChurn(start netloop.Instant) {
	random := p.stream(churnStream)
	stay := func() time.Duration { return time.Duration((0.5 + random.Float64()) * float64(p.Role.Churn)) }
	var timer *netloop.Timer
	timer = p.Loop().At(start.Add(time.Duration(random.Float64()*float64(p.Role.Churn))), func(due netloop.Instant) {
		if p.leaving {
			p.stepIn(due)
			timer.Set(due.Add(stay()))
		} else {
			p.stepOut(closeCleanly)
			timer.Set(due.Add(churnRest))
		}
	})
	p.actions = append(p.actions, timer)
}

func (p *Player) startStays(start netloop.Instant) {
	for _, stay := range p.Stays {
		p.actions = append(p.actions, p.Loop().At(start.Add(stay.From), p.stepIn))
		if until := start.Add(stay.To); until < p.room.window.end {
			p.actions = append(p.actions, p.Loop().At(until, func(netloop.Instant) { p.stepOut(closeCleanly) }))
		}
	}
}
