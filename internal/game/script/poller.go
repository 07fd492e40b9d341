package script

import (
	"context"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/protocol"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

const notJoined = "no answer matches joined"

// poller implements swarm.Pilot for a player who has no socket, and whose messages are the answers to its requests.
type poller struct {
	*actor
	// ctx ends with the player's current try, and so drops its requests.
	ctx    context.Context
	cancel context.CancelFunc
	// asking counts the requests of this try that have no answer yet.
	asking int
	everIn bool
}

func (b *poller) Enter(p *swarm.Player) {
	b.Close(p)
	b.ctx, b.cancel = context.WithCancel(context.Background())
	b.asking = 0
	if b.everIn {
		// There is no connection to make again, so it only takes up where it left off.
		p.AdmitAt(p.Loop().Now())
		b.begin(p)
		return
	}
	p.Request(b.ctx, func(ctx context.Context) func() {
		var bodies [][]byte
		err := b.setupErr
		if err == nil {
			bodies, err = b.setUpAndKeep(ctx, b.part.setup, b.names)
		}
		return func() { b.arrive(p, bodies, err) }
	})
}

// arrive reads the answers of the player's setup.
func (b *poller) arrive(p *swarm.Player, bodies [][]byte, err error) {
	if err != nil {
		reason := err.Error()
		// The game's own words are better, since a capture also fails on an answer that says no.
		if len(bodies) > 0 {
			if own, refused := b.refusalIn(bodies[len(bodies)-1]); refused {
				reason = own
			}
		}
		p.Refuse(reason)
		return
	}
	try := b.ctx
	for _, body := range bodies {
		if len(body) > 0 && try.Err() == nil {
			p.HearAnswer(body)
		}
	}
	if try.Err() != nil {
		return
	}
	if b.game.Joined == nil {
		p.AdmitAt(p.HeardAt())
	}
	b.begin(p)
	b.review(p)
}

// refusalIn returns the reason in an answer that matches rejected.
func (b *poller) refusalIn(body []byte) (reason string, refused bool) {
	text := b.game.textOf(body)
	message := template.Message(text, gjson.Valid(text))
	b.Lock()
	defer b.Unlock()
	return protocol.ReasonOf(message), b.Rejects(message)
}

// begin takes the onOpen steps. Without any the player polls at once, as a page does when it loads.
func (b *poller) begin(p *swarm.Player) {
	b.Open(p)
	if len(b.part.onOpen) == 0 {
		for _, poll := range b.part.polls() {
			b.perform(p, poll, p.Loop().Now(), "")
		}
	}
}

// polls lists the steps of the actions that are one GET.
func (p *part) polls() (steps []*step) {
	for _, action := range p.actions {
		if first := action.steps[0]; len(action.steps) == 1 && first.request != nil && first.request.onlyLooks() {
			steps = append(steps, first)
		}
	}
	return steps
}

func (r *request) onlyLooks() bool { return r.method == http.MethodGet }

// review turns away a player who is not in, once nothing is left that could let it in.
func (b *poller) review(p *swarm.Player) {
	b.everIn = b.everIn || p.In()
	thinks := func(state ruleState) bool { return state.thinking.Pending() }
	if !b.everIn && b.ctx.Err() == nil && b.asking == 0 && !slices.ContainsFunc(b.rules, thinks) {
		p.Strand(notJoined)
	}
}

// ask makes a step's request as a command. The caller holds the mutex.
func (b *poller) ask(p *swarm.Player, step *step, prepared *http.Request, due netloop.Instant) {
	query := swarm.Query{Label: step.request.label, Due: due}
	if !step.request.onlyLooks() {
		query.Kind = step.at
	}
	query.Make = func(ctx context.Context) swarm.Response {
		body, err := b.exchange(ctx, step, prepared, b.names)
		response := swarm.Response{Came: body != nil, Body: body}
		if err != nil {
			response.Refusal = err.Error()
		}
		return response
	}
	query.Done = func() {
		b.asking--
		b.review(p)
	}
	if p.SendQuery(b.ctx, query) {
		b.asking++
	}
}

// Stop has a player who has not heard of the match's end look once more. That look is no command.
func (b *poller) Stop(p *swarm.Player, done func()) {
	defer done()
	if !p.In() || b.sawEnd || !slices.ContainsFunc(b.actors, func(a *actor) bool { return a.sawEnd }) {
		return
	}
	b.Lock()
	defer b.Unlock()
	for _, poll := range b.part.polls() {
		prepared, err := b.prepare(poll.request)
		if err != nil {
			continue
		}
		p.Request(b.ctx, func(ctx context.Context) func() {
			body, err := b.exchange(ctx, poll, prepared, b.names)
			return func() {
				if _, refused := b.refusalIn(body); err == nil && !refused && len(body) > 0 && p.In() {
					p.HearAnswer(body)
				}
			}
		})
	}
}

// Lost is never called, since there is no socket to lose.
func (*poller) Lost(*swarm.Player) {}

func (b *poller) Abandon(p *swarm.Player) string {
	b.Close(p)
	// The answer that is being read is counted first. The rest have just been dropped.
	p.Loop().At(p.Loop().Now(), func(netloop.Instant) { p.GiveUpCommands() })
	for i := range b.rules {
		b.rules[i].thinking.Stop()
	}
	if b.game.Joined == nil {
		return "its setup did not end in time"
	}
	return notJoined
}

func (b *poller) Close(*swarm.Player) {
	if b.cancel != nil {
		b.cancel()
	}
}
