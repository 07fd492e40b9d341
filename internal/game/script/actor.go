package script

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// actor is one player following its part.
type actor struct {
	*Table
	part    *part
	number  int
	seat    int
	dialect dialect
	jar     http.CookieJar
	trace   func(string)
	// isSetUp is used only by whichever goroutine is dialling.
	isSetUp bool

	// mutex guards scope and names, which requests also use off the loop. No two players share one.
	mutex sync.Mutex
	scope template.Scope
	names map[string]template.Value
	// id and due are those of the send that is being filled in or answered.
	id  uint64
	due netloop.Instant

	rules   []ruleState
	turns   []int
	sawEnd  bool
	relayed relayState
}

// dialect is what differs between the protocols.
type dialect interface {
	swarm.Protocol
	// send sends a filled-in message, and reports whether it left.
	send(p *swarm.Player, step *step, command swarm.Command) bool
}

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
	return value, found
}

// perform takes a step on the loop. message is the one that a rule matched.
func (a *actor) perform(p *swarm.Player, step *step, due netloop.Instant, message string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.scope.Message, a.id, a.due = message, p.NextID(), due
	err := a.set(step, a.names)
	switch {
	case err != nil:
	case step.request != nil:
		err = a.startRequest(p, step, due)
	case step.message != nil:
		var data []byte
		if data, err = step.message(&a.scope); err != nil {
			break
		}
		if a.dialect.send(p, step, swarm.Command{Data: data, Binary: step.binary, ID: a.id, Due: due}) && step.stamped {
			p.Relayed()
		}
	}
	a.report(p, step, err)
}

func (a *actor) report(p *swarm.Player, step *step, err error) {
	if err == nil {
		return
	}
	a.tracef("! %s: %v", step.at, err)
	if !errors.Is(err, template.ErrNothingToPick) {
		p.Flag(swarm.StepFailed, step.at+": "+err.Error())
	}
}

func (a *actor) set(step *step, into map[string]template.Value) error {
	for _, setting := range step.sets {
		filled, err := setting.value.Fill(&a.scope)
		if err != nil {
			return err
		}
		into[setting.name] = template.ValueOf(gjson.ParseBytes(filled))
	}
	return nil
}

func (a *actor) capture(step *step, body string, header http.Header, into map[string]template.Value) error {
	for _, capture := range step.captures {
		value, found := capture.find(body, header, &a.scope)
		if !found {
			return fmt.Errorf("nothing at %s to capture as %s", capture.place, capture.name)
		}
		value.Text = strings.Clone(value.Text)
		into[capture.name] = value
		if a.trace != nil && redact.LooksSecret(capture.name) {
			a.game.secrets.Add(value.Text)
		}
	}
	return nil
}

// heard applies the rules and until to a message. The caller holds the mutex.
func (a *actor) heard(p *swarm.Player, message gjson.Result) {
	if a.sawEnd {
		return
	}
	if a.sawEnd = a.game.until.Matches(message, &a.scope); a.sawEnd {
		p.SawEnd()
		return
	}
	a.applyRules(p, message)
}

func (a *actor) opened(p *swarm.Player) {
	for _, step := range a.part.onOpen {
		a.perform(p, step, netloop.Now(), "")
	}
}

func (a *actor) tracef(format string, args ...any) {
	if a.trace != nil {
		a.trace(a.game.secrets.Text(fmt.Sprintf(format, args...)))
	}
}

func (a *actor) traceMessage(arrow string, data []byte, binary bool) {
	switch {
	case a.trace == nil:
	case binary:
		a.tracef("%s %s%x", arrow, hexPrefix, data)
	default:
		a.tracef("%s %s", arrow, data)
	}
}
