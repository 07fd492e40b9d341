package swarm

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

// mostPendingAside bounds one player's requests in flight, as a browser's connections do.
const mostPendingAside = 64

// SendAside counts and times work beside the socket, such as an HTTP request, as a command. An error is its refusal.
func (p *Player) SendAside(due netloop.Instant, work func(ctx context.Context) error) {
	if len(p.pending) >= mostPendingAside {
		p.Skip()
		return
	}
	id := p.NextID()
	p.Thinks(p.Loop().Now())
	p.tally.commands.Sent++
	p.seen.asked++
	p.pending = append(p.pending, pendingCommand{id: id, due: due, kind: requestKind, beside: true})
	p.tellOfCommand(requestKind, CommandSent)
	p.room.unanswered++
	p.room.loop.pace.requests++
	p.room.swarm.dials.Go(func() {
		answer := Answer{Acked: true}
		if err := work(p.room.ctx); err != nil {
			answer = Answer{Reason: err.Error()}
		}
		at := p.Loop().Now()
		p.Loop().Post(func() {
			p.room.loop.pace.requests--
			p.heardAt = at
			p.answer(id, answer)
		})
	})
}

// Visit opens a second, unmeasured connection. Neither it nor the leave that it returns may run on the loop.
func (p *Player) Visit(ctx context.Context, to wsclient.Address, handler wsclient.Handler) (leave func(), err error) {
	handshake, err := p.dialAddress(ctx, to)
	if err != nil {
		return nil, err
	}
	var conn *wsclient.Conn
	p.Loop().Call(func() {
		if conn, err = handshake.Attach(&p.room.loop.scratch, handler, nil); err == nil {
			conn.ReadEarly()
		}
	})
	if conn == nil {
		handshake.Discard()
		return func() {}, err
	}
	return func() { p.Loop().Post(func() { closeCleanly(conn) }) }, nil
}

// Matched records how long the player waited in a matchmaking queue.
func (p *Player) Matched(waited time.Duration) {
	p.tally.histograms[matchMs].Record(milliseconds(waited))
}
