package script

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/protocol"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// actor is one player following its part. It implements protocol.Script.
type actor struct {
	// Mutex guards scope, names and secrets, which requests also use off the loop. No two players share one.
	// It stands beside the other fields that every frame touches.
	sync.Mutex
	*room
	part            *part
	sawPlay, sawEnd bool

	number int
	seat   int
	client protocol.Client
	jar    http.CookieJar
	// poller is nil unless the player has no socket.
	poller *poller
	// trace is nil unless the player is traced.
	trace *tracer
	// isSetUp is used only by whichever goroutine is dialling.
	isSetUp bool

	scope   template.Scope
	names   values
	secrets *redact.Keeper
	// id and due are those of the send that is being filled in or answered.
	id  uint64
	due netloop.Instant

	rules   []ruleState
	replay  replayState
	turns   []int
	relayed relayState
}

// values holds what placeholders and captures stand for, by name.
type values map[string]template.Value

func whole[N int | uint64](n N) template.Value {
	return template.Value{Text: strconv.FormatUint(uint64(n), 10), IsJSON: true}
}

// Lookup gives a placeholder its value.
func (a *actor) Lookup(name string) (template.Value, bool) {
	switch name {
	case "id":
		return whole(a.id), true
	case "seat":
		return whole(a.seat), true
	case "number":
		return whole(a.number), true
	case "stamp":
		return template.Value{Text: a.stamp()}, true
	}
	value, found := a.names[name]
	if !found {
		value, found = a.roomNames[name]
	}
	if !found {
		value, found = a.invitation.lookUp(name)
	}
	if !found && a.prepared != nil {
		value, found = a.prepared.names[name]
	}
	return value, found
}

func (a *actor) Scope() *template.Scope { return &a.scope }

func (a *actor) Set(name string, value template.Value) { a.names[name] = value }

func (a *actor) SetID(id uint64) { a.id = id }

func (a *actor) MoveTo(room string) {
	a.names["room"] = template.Value{Text: room}
	a.claims.Add(room)
}

// perform takes a step on the loop. message is the one that a rule matched.
func (a *actor) perform(p *swarm.Player, step *step, due netloop.Instant, message string) (sent bool) {
	a.Lock()
	defer a.Unlock()
	a.scope.Message = message
	a.id = p.NextID()
	a.due = due
	err := a.set(step, a.names)
	switch {
	case err != nil:
	case step.request != nil:
		err = a.startRequest(p, step, due)
	case step.send != nil:
		err = a.send(p, step)
	}
	a.report(p, step, err)
	return err == nil && step.sends()
}

// move performs the step of a rule or of an action.
func (a *actor) move(p *swarm.Player, step *step, due netloop.Instant, message string) {
	if a.perform(p, step, due, message) {
		p.Moved()
	}
}

// send fills in a step's message and sends it. The caller holds the mutex.
func (a *actor) send(p *swarm.Player, step *step) error {
	data, err := step.send.Fill(&a.scope)
	if err != nil {
		return err
	}
	command := swarm.Command{Data: data, Binary: step.send.Binary, ID: a.id, Due: a.due, Kind: step.at}
	if step.send.Encode != nil {
		if err := step.send.Encode(&command); err != nil {
			return err
		}
	}
	sent := a.client.Send(p, step.send, command)
	if sent && step.stamped {
		p.Relayed()
	}
	return nil
}

func (a *actor) report(p *swarm.Player, step *step, err error) {
	if err == nil {
		return
	}
	a.Tracef("! %s: %v", step.at, err)
	switch {
	case errors.Is(err, template.ErrUnsendable):
		p.Skip()
		p.Flag(finding.Unsendable, step.at+": "+err.Error())
	case !errors.Is(err, template.ErrNothingToPick):
		p.Flag(finding.StepFailed, step.at+": "+err.Error())
	}
}

func (a *actor) set(step *step, into values) error {
	for _, setting := range step.sets {
		filled, err := setting.value.Fill(&a.scope)
		if err != nil {
			return err
		}
		into[setting.name] = template.ValueOf(gjson.ParseBytes(filled))
	}
	return nil
}

// capture takes all that it finds, even after a failure, so that no token is left to be shown in a trace.
func (a *actor) capture(step *step, body string, header http.Header, into values) (err error) {
	for _, capture := range step.captures {
		value, found := capture.find(body, header, &a.scope)
		if !found {
			err = cmp.Or(err, fmt.Errorf("nothing at %s to capture as %s", capture.place, capture.name))
			continue
		}
		value.Text = strings.Clone(value.Text)
		into[capture.name] = value
		a.secrets.Capture(capture.name, value.Text)
	}
	return err
}

func (a *actor) Rejects(message gjson.Result) bool { return a.game.rejected.Matches(message, &a.scope) }

func (a *actor) Hear(p *swarm.Player, message gjson.Result) {
	if a.sawEnd {
		return
	}
	// Last, so that a token that a rule captures from the message is hidden in what an invariant quotes.
	defer a.showToWatch(p, message)
	if !a.sawPlay && a.game.playing.Matches(message, &a.scope) {
		a.sawPlay = true
		p.SawPlay()
	}
	if a.game.until.Matches(message, &a.scope) {
		a.sawEnd = true
		p.SawEnd()
		return
	}
	a.applyRules(p, message)
	a.matchReplay(p, message)
}

func (a *actor) Open(p *swarm.Player) {
	a.relayed.since = p.HeardAt()
	for _, step := range a.part.onOpen {
		a.perform(p, step, p.Loop().Now(), "")
	}
	a.Lock()
	defer a.Unlock()
	a.continueReplay(p)
}
