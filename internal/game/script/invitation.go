package script

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/scenarios"
)

// invitation is what a room's first seat has learnt over its socket, and the others need to get in.
type invitation struct {
	mutex sync.RWMutex
	names values
}

func (c *compiler) checkShare(at string, source scenarios.Rule) {
	if source.Share && (len(source.Capture) == 0 || source.Get+source.Post+source.Put+source.Patch+source.Delete != "") {
		c.Fail(at+".share", errors.New("share needs a capture from the rule's message"))
	}
}

func (i *invitation) lookUp(name string) (template.Value, bool) {
	i.mutex.RLock()
	defer i.mutex.RUnlock()
	value, found := i.names[name]
	return value, found
}

// share gives a rule's captures to the room. The caller holds the actor's mutex.
func (a *actor) share(p *swarm.Player, shared *rule) {
	if a.seat != 0 {
		return
	}
	a.invitation.mutex.Lock()
	names := values{}
	maps.Copy(names, a.invitation.names)
	for _, capture := range shared.captures {
		if value, found := a.names[capture.name]; found {
			names[capture.name] = value
			a.claims.Add(value.Text)
		}
	}
	a.invitation.names = names
	a.invitation.mutex.Unlock()
	p.LookAtInvitation()
}

// invited returns what tells the swarm that the other players may begin, or nil if they need not wait.
func (r *room) invited() func(host *swarm.Player) bool {
	var awaited []capture
	for _, shared := range r.actors[0].part.rules {
		if shared.shares {
			awaited = append(awaited, shared.captures...)
		}
	}
	if len(awaited) == 0 && !r.game.HostFirst {
		return nil
	}
	isMissing := func(c capture) bool {
		_, found := r.invitation.lookUp(c.name)
		return !found
	}
	return func(host *swarm.Player) bool {
		return (host.In() || !r.game.HostFirst) && !slices.ContainsFunc(awaited, isMissing)
	}
}
