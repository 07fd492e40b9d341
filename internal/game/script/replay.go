package script

import (
	"errors"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/scenarios"
)

// turn is one step of a replay. when is nil if it waits for no message.
type turn struct {
	rule
	times int
}

func (c *compiler) turn(at string, source scenarios.Turn) *turn {
	if source.Times < 0 || source.Times > 0 && source.When == nil {
		c.Fail(at+".times", errors.New("times is how many messages that match when to wait for, from 1"))
	}
	made := &turn{times: max(1, source.Times)}
	made.step = c.anyStep(at, source.Step)
	made.when = c.Pattern(at+".when", source.When)
	made.least = time.Duration(source.After.Least)
	made.most = time.Duration(source.After.Most)
	return made
}

// replayState is how far a player is. Messages are matched as they come, which may be ahead of its own sends.
type replayState struct {
	// ready has the message of each step that has had its own and has yet to be taken.
	ready []string
	// taken counts the steps that have been, and seen the matches so far of the first that is not ready.
	taken, seen int
	thinking    *netloop.Timer
	last        string
}

func (a *actor) awaitedTurn() *turn {
	if next := a.replay.taken + len(a.replay.ready); next < len(a.part.replay) {
		return a.part.replay[next]
	}
	return nil
}

// matchReplay is shown each message. The caller holds the mutex.
func (a *actor) matchReplay(p *swarm.Player, message gjson.Result) {
	if len(a.part.replay) == 0 {
		return
	}
	a.continueReplay(p)
	awaited := a.awaitedTurn()
	if awaited == nil || !awaited.when.Matches(message, &a.scope) {
		return
	}
	if a.replay.seen++; a.replay.seen < awaited.times {
		return
	}
	a.replay.seen = 0
	a.replay.last = strings.Clone(template.ValueOf(message).Text)
	if awaited.request == nil {
		a.report(p, awaited.step, a.capture(awaited.step, a.replay.last, nil, a.names))
	}
	a.replay.ready = append(a.replay.ready, a.replay.last)
	a.continueReplay(p)
}

// continueReplay starts the thinking time of the next step that is ready. The caller holds the mutex.
func (a *actor) continueReplay(p *swarm.Player) {
	state := &a.replay
	for next := a.awaitedTurn(); next != nil && next.when == nil; next = a.awaitedTurn() {
		state.ready = append(state.ready, state.last)
	}
	if len(state.ready) == 0 || state.thinking != nil {
		return
	}
	next := a.part.replay[state.taken]
	due := p.Loop().Now().Add(a.thinkingTime(&next.rule))
	p.Thinks(due)
	state.thinking = p.Loop().At(due, func(due netloop.Instant) { a.takeTurn(p, next, due) })
}

func (a *actor) takeTurn(p *swarm.Player, next *turn, due netloop.Instant) {
	const lookAgain = 250 * time.Millisecond
	state := &a.replay
	if p.Away() {
		// No step may be left out.
		state.thinking.Set(due.Add(lookAgain))
		return
	}
	if !p.Playing() {
		state.thinking = nil
		return
	}
	if p.In() && !p.TakeMove(state.thinking) {
		return
	}
	a.move(p, next.step, due, state.ready[0])
	a.Lock()
	defer a.Unlock()
	state.ready = state.ready[1:]
	state.taken++
	state.thinking = nil
	if state.taken == len(a.part.replay) && a.game.until == nil {
		// The silence from here on is no deadlock.
		p.Thinks(netloop.Never)
	}
	a.continueReplay(p)
}
