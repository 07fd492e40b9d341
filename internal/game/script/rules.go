package script

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/scenarios"
)

type rule struct {
	*step
	when        *template.Pattern
	least, most time.Duration
	oncePer     *template.Text
	shares      bool
	// isPong is set if it answers Socket.IO's ping, which is no move in the game.
	isPong bool
}

func (r *rule) moves() bool { return r.sends() && !r.isPong }

func (c *compiler) rule(at string, source scenarios.Rule) *rule {
	if source.When == nil {
		c.Fail(at, errors.New("a rule needs when, the pattern of the message that it answers"))
	}
	c.checkShare(at, source)
	return &rule{
		shares:  source.Share,
		step:    c.anyStep(at, source.Step),
		when:    c.Pattern(at+".when", source.When),
		least:   time.Duration(source.After.Least),
		most:    time.Duration(source.After.Most),
		oncePer: c.oncePer(at+".oncePer", source.OncePer),
		isPong:  gjson.ParseBytes(source.When).String() == "2" && gjson.ParseBytes(source.Send).String() == "3",
	}
}

// wrappedPath is a path written as a placeholder: {turn}, or {msg.turns.{player}}.
var wrappedPath = regexp.MustCompile(`^\{(msg\..*|[^{}]*)\}$`)

func (c *compiler) oncePer(at, path string) *template.Text {
	if path == "" {
		return nil
	}
	path = wrappedPath.ReplaceAllString(path, "$1")
	return c.Text(at, template.JSONPath(strings.TrimPrefix(path, "msg.")))
}

// ruleState is one player's memory of one rule.
type ruleState struct {
	thinking *netloop.Timer
	message  string
	answered map[string]bool
}

// rememberedValues bounds what oncePer keeps, so that memory does not grow with a long match.
const rememberedValues = 1000

func (a *actor) applyRules(p *swarm.Player, message gjson.Result) {
	for i, rule := range a.part.rules {
		state := &a.rules[i]
		if !rule.when.Matches(message, &a.scope) {
			continue
		}
		var repeated bool
		if rule.oncePer != nil {
			path, err := rule.oncePer.Value(&a.scope)
			a.report(p, rule.step, err)
			repeated = !state.isNew(message.Get(path.Text).Raw)
		}
		if repeated && !state.thinking.Pending() {
			continue
		}
		state.message = strings.Clone(template.ValueOf(message).Text)
		if rule.request == nil {
			a.report(p, rule.step, a.capture(rule.step, state.message, nil, a.names))
		}
		if rule.shares {
			a.share(p, rule)
		}
		if state.thinking.Pending() {
			continue
		}
		if state.thinking == nil {
			state.thinking = p.Loop().NewTimer(func(due netloop.Instant) {
				if p.Playing() && rule.isPong {
					a.perform(p, rule.step, due, state.message)
				} else if p.Playing() && (a.isReflex(p, rule) || p.TakeMove(state.thinking)) {
					a.move(p, rule.step, due, state.message)
				}
			})
		}
		delay := a.thinkingTime(rule)
		state.thinking.Set(p.HeardAt().Add(delay))
		p.Thinks(p.HeardAt().Add(delay))
	}
}

func (a *actor) thinkingTime(rule *rule) time.Duration {
	delay := rule.least + time.Duration(a.scope.Rand.Int64N(int64(rule.most-rule.least)+1))
	return time.Duration(float64(delay) * cmp.Or(a.order.Stretch, 1))
}

// isReflex reports whether a rule is what a game's client does by itself, such as answering a ping, and so goes on
// while its player is not moving. In a game that has nothing else, every send after the way in is a move.
func (a *actor) isReflex(p *swarm.Player, rule *rule) bool {
	return !rule.sends() || rule.most == 0 && (!p.In() || a.game.hasPacedMoves())
}

func (s *ruleState) isNew(value string) bool {
	if s.answered[value] {
		return false
	}
	if s.answered == nil || len(s.answered) >= rememberedValues {
		s.answered = map[string]bool{}
	}
	s.answered[strings.Clone(value)] = true
	return true
}

type action struct {
	perSecond float64
	random    bool
	steps     []*step
	// weights is nil for steps that are taken in order.
	weights []float64
	total   float64
}

const mostActionsPerSecond = 1000

func (c *compiler) action(at string, source scenarios.Action) *action {
	made := &action{perSecond: float64(source.Rate), random: source.Random}
	if source.Rate <= 0 || source.Rate > mostActionsPerSecond {
		err := fmt.Errorf("an action needs a rate such as 2/s, above 0 and up to %d/s", mostActionsPerSecond)
		c.Fail(at+".rate", err)
	}
	made.steps = each(at+".inOrder", source.InOrder, c.step)
	for i, choice := range source.OneOf {
		place := fmt.Sprint(at, ".oneOf.", i)
		weight := 1.0
		if choice.Weight != nil {
			weight = *choice.Weight
		}
		if weight <= 0 {
			c.Fail(place+".weight", errors.New("weight must be above 0"))
		}
		made.steps = append(made.steps, c.step(place, choice.Step))
		made.weights = append(made.weights, weight)
		made.total += weight
	}
	requests := source.Get+source.Post+source.Put+source.Patch+source.Delete != ""
	hasOwnStep := source.Send != nil || source.SendHex != "" || requests
	switch {
	case len(made.steps) == 0:
		made.steps = []*step{c.step(at, source.Step)}
	case hasOwnStep || len(source.OneOf) > 0 && len(source.InOrder) > 0:
		c.Fail(at, errors.New("an action is one step, or oneOf, or inOrder; keep one"))
	case source.Reply != nil:
		c.Fail(at+".reply", errors.New("put reply on each step of the list, or at the top of the file"))
	case !reflect.ValueOf(source.Step).IsZero():
		c.Fail(at, errors.New("put set, capture, headers, json, form and body on the steps of the list that need them"))
	}
	return made
}

func (a *actor) act(p *swarm.Player, index int, due netloop.Instant) {
	action := a.part.actions[index]
	choice := a.turns[index] % len(action.steps)
	a.turns[index]++
	if action.weights != nil {
		a.Lock()
		left := a.scope.Rand.Float64() * action.total
		a.Unlock()
		for choice = 0; choice < len(action.steps)-1 && left >= action.weights[choice]; choice++ {
			left -= action.weights[choice]
		}
	}
	if p.In() {
		a.move(p, action.steps[choice], due, "")
	} else {
		p.Skip()
	}
}
