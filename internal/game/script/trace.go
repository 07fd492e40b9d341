package script

import (
	"fmt"
	"sync"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/protocol"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/swarm"
)

// tracer prints one player's conversation, with the secrets hidden.
type tracer struct {
	print   func(line string)
	secrets *redact.List

	mutex   sync.Mutex
	holding bool
	held    []string
}

func (t *tracer) add(line string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.holding {
		t.held = append(t.held, line)
	} else {
		t.print(t.secrets.Text(line))
	}
}

// hold keeps lines back until release.
func (t *tracer) hold() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.holding = true
}

func (t *tracer) release() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, line := range t.held {
		t.print(t.secrets.Text(line))
	}
	t.holding = false
	t.held = nil
}

// startTrace has the player's conversation printed from now on.
func (a *actor) startTrace(to func(line string)) {
	a.trace = &tracer{print: to, secrets: a.game.secrets}
	a.client = tracedClient{a.client, a}
	a.secrets.Traced()
}

// faultTracer returns what prints a fault that any of the room's players met, or nil if there is no trace.
func (r *room) faultTracer() func(line string) {
	if r.game.Trace == nil {
		return nil
	}
	return func(line string) {
		line = "!! " + r.order.Name + ": " + line
		if traced := r.actors[0].trace; traced != nil {
			traced.add(line)
		} else {
			r.game.Trace(r.game.secrets.Text(line))
		}
	}
}

func (a *actor) Tracef(format string, args ...any) {
	if a.trace != nil {
		a.trace.add(fmt.Sprintf(format, args...))
	}
}

func (a *actor) traceMessage(arrow string, data []byte, binary bool) {
	if a.trace == nil {
		return
	}
	if !binary {
		a.Tracef("%s %s", arrow, data)
	} else if json, ok := a.game.decode(data); ok {
		a.Tracef("%s %s %s", arrow, a.game.codec.Name, json)
	} else {
		a.Tracef("%s %s%x", arrow, template.HexPrefix, data)
	}
}

// decode returns the JSON of bytes that are in the scenario's encoding.
func (g *Game) decode(data []byte) (json []byte, ok bool) {
	if g.codec == nil {
		return nil, false
	}
	json, err := g.codec.Decode(nil, data)
	return json, err == nil
}

// tracedClient traces each message that its client reads.
type tracedClient struct {
	protocol.Client
	actor *actor
}

// Read prints a message only once the rules have seen it, because they may capture a token from it.
func (t tracedClient) Read(p *swarm.Player, data []byte, binary bool) (string, error) {
	t.actor.trace.hold()
	defer t.actor.trace.release()
	t.actor.traceMessage("←", data, binary)
	return t.Client.Read(p, data, binary)
}
