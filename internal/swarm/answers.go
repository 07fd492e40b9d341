package swarm

import (
	"context"
	"unicode/utf8"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// Response is what came of an HTTP request of a player who has no socket.
type Response struct {
	// Came is false if there was no answer at all.
	Came bool
	Body []byte
	// Refusal is why the request failed, if it did.
	Refusal string
}

// Query is a request that counts as a command, and whose answer is read as a message.
type Query struct {
	// Label says what was asked, such as GET /state.
	Label string
	// Kind is as a Command's. It is empty for a request that only looks, of which a Referee is not told.
	Kind string
	Due  netloop.Instant
	// Make runs off the loop.
	Make func(ctx context.Context) Response
	// Done runs on the loop, once the answer has been read. It is not called if the request's context has ended.
	Done func()
}

// lookKind is the kind of a Query that has none.
const lookKind = "look"

// answering is the request whose answer is being read.
type answering struct {
	id      uint64
	refusal string
	// overlapped is set if another answer came while the request was on its way.
	overlapped bool
}

// SendQuery reports whether the request was made.
func (p *Player) SendQuery(ctx context.Context, query Query) bool {
	if len(p.pending) >= mostPendingAside || p.leaving || p.state == stateOut {
		p.Skip()
		return false
	}
	id := p.NextID()
	sentAt := p.Loop().Now()
	if query.Kind == "" {
		query.Kind = lookKind
	}
	p.room.exchange.sent.keep(p, sentAt, []byte(query.Label), false)
	p.tally.commands.Sent++
	p.served.sent++
	p.seen.asked++
	p.await(pendingCommand{id: id, due: query.Due, kind: query.Kind})
	p.tellOfCommand(query.Kind, CommandSent)
	p.Request(ctx, func(ctx context.Context) func() {
		response := query.Make(ctx)
		return func() {
			p.takeResponse(id, sentAt, response)
			query.Done()
		}
	})
	return true
}

func (p *Player) takeResponse(id uint64, sentAt netloop.Instant, response Response) {
	index := p.indexOf(id)
	switch {
	case index < 0:
	case !response.Came && (p.Restarting() || sentAt < p.room.excusedUntil):
		// Roomscope itself took the room away.
		p.giveUp(p.takePending(index))
		p.room.changed()
	case len(response.Body) > 0 && !p.leaving:
		p.flight.answering = answering{id, response.Refusal, sentAt < p.flight.answeredAt}
		p.HearAnswer(response.Body)
		p.flight.answering = answering{}
		// It is still awaited only if the body could not be read.
		p.answer(id, Answer{Acked: response.Refusal == "", Reason: response.Refusal})
	default:
		p.pending[index].beside = true
		p.answer(id, Answer{Acked: response.Refusal == "", Reason: response.Refusal})
	}
}

// HearAnswer reads the body of an HTTP answer as a message, for a player who has no socket.
func (p *Player) HearAnswer(body []byte) {
	(*connection)(p).Wire(len(body))
	p.flight.answeredAt = p.heardAt
	// A body that cannot be read has no connection to end.
	_ = (*connection)(p).Message(body, !utf8.Valid(body))
}

// Answering returns the Query that the message being read answers, or 0, and why that failed, if it did.
func (p *Player) Answering() (id uint64, refusal string) {
	return p.flight.answering.id, p.flight.answering.refusal
}

// MayBeStale reports whether the room may have written the message being read before one that was read earlier.
func (p *Player) MayBeStale() bool { return p.flight.answering.overlapped }

// Polls reports whether the player hears only what it asks for.
func (p *Player) Polls() bool { return p.Pilot != nil && !p.flight.everOpen }
