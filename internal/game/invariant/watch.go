package invariant

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// Options describe the room that is watched.
type Options struct {
	// Strangers is set if the game may seat these players with those of other rooms of the run.
	Strangers bool
	// SeveralKinds is set if players have more than one kind of command.
	SeveralKinds bool
	// Redact hides secrets in a value before it is cut short.
	Redact func(string) string
	// Trace, which may be nil, is given each broken rule and the messages that broke it.
	Trace func(line string)
}

// Watch holds one room to the rules. It implements swarm.Referee, and may be used only on the room's loop.
type Watch struct {
	options Options
	checks  []*check
	// players are in the order in which they first came.
	players []*player
	byID    map[string]*player
	began   netloop.Instant
	// sent counts all the commands so far.
	sent int
}

// player is what all rules know of one player.
type player struct {
	id string
	// index is its place in Watch.players.
	index int
	// slow is set if its link may hold messages back for long.
	slow bool
	// connections counts its tries at connecting.
	connections int
	// left is set while it is away on purpose, and sawEnd once it has heard that the match is over.
	left, sawEnd bool
	// refusedAt is zero unless the room has turned it away and never let it in.
	refusedAt netloop.Instant
}

// check is one rule in one room.
type check struct {
	*Rule
	*Watch
	judge  judge
	ruling swarm.Ruling
	// unread says why the last message that matched gave no value.
	unread string
	// misfit words the first value that was of the wrong sort.
	misfit string
}

// judge is the logic of one kind of rule.
type judge interface {
	// read takes a value, and returns why it is of no use, if it is not.
	read(reading) (unread string)
	// disconnected is told that a player's connection has ended.
	disconnected(*player)
	// settle is swarm.Referee's Settle.
	settle(now netloop.Instant, last bool) bool
}

// reading is a value that a player has heard. Its texts share the message's bytes.
type reading struct {
	*player
	// path is the rule's at, filled in. key tells it from the same path at another table.
	path, key      string
	value, message gjson.Result
	at             netloop.Instant
	// These are as in Heard.
	polled, mayBeStale bool
}

// NewWatch returns the watch of one room.
func NewWatch(rules []*Rule, options Options) *Watch {
	w := &Watch{options: options, byID: map[string]*player{}}
	for _, rule := range rules {
		c := &check{Rule: rule, Watch: w, ruling: swarm.Ruling{Key: rule.key, Is: rule.source.Is}}
		c.ruling.Rule = rule.source.At + " is " + rule.source.Is
		c.ruling.Outcome = runs.NotChecked
		switch rule.source.Is {
		case scenarios.Rising:
			c.judge = &rising{check: c, last: map[*player]map[string]*risen{}}
		case scenarios.Answered:
			c.judge = &answered{check: c, counters: map[string]*counter{}, ledgers: map[*player]*ledger{}}
		case scenarios.Seated:
			c.judge = seated{c}
		case scenarios.Agreed:
			c.judge = &agreed{check: c, views: map[string]map[*player]*view{}}
		}
		w.checks = append(w.checks, c)
	}
	return w
}

// Heard is a message that a player was sent.
type Heard struct {
	Player  string
	Message gjson.Result
	At      netloop.Instant
	// Scope fills in the player's placeholders.
	Scope *template.Scope
	// Table tells apart the players whom the game has sent to different rooms. It may be empty.
	Table string
	// Polled is set if the player hears only what it asks for, and so may be behind the room for any time.
	Polled bool
	// MayBeStale is set if the room may have written the message before one that the player has already heard.
	MayBeStale bool
}

// Hear holds a message to the rules. It keeps none of the message's bytes.
func (w *Watch) Hear(heard Heard) {
	p := w.byID[heard.Player]
	if p == nil || p.left {
		return
	}
	earlier := heard.Scope.Message
	heard.Scope.Message = heard.Message.Raw
	for _, c := range w.checks {
		if c.ruling.Outcome != runs.Found {
			c.hear(p, heard)
		}
	}
	heard.Scope.Message = earlier
}

func (c *check) hear(p *player, heard Heard) {
	matches := c.when.Matches(heard.Message, heard.Scope)
	if counting, is := c.judge.(*answered); is {
		counting.heard(p, matches)
	}
	if !matches {
		return
	}
	c.ruling.Matched++
	path, err := c.at.Fill(heard.Scope, func(_ string, value template.Value) string { return gjson.Escape(value.Text) })
	if err != nil {
		c.unread = err.Error()
		return
	}
	value := heard.Message
	if path != wholeMessage {
		value = value.Get(path)
	}
	if !value.Exists() || value.Type == gjson.Null && c.source.Is != scenarios.Agreed {
		if c.unread == "" {
			c.unread = "no message that matches its when has a value at " + path
		}
		return
	}
	unread := c.judge.read(reading{
		player: p, path: path, key: heard.Table + path, value: value, message: heard.Message, at: heard.At,
		polled: heard.Polled, mayBeStale: heard.MayBeStale,
	})
	if unread != "" {
		c.unread = unread
	}
}

// Dialled implements swarm.Referee.
func (w *Watch) Dialled(id string, slow bool, now netloop.Instant) {
	if len(w.players) == 0 {
		w.began = now
	}
	p := w.byID[id]
	if p == nil {
		p = &player{id: id, index: len(w.players), slow: slow}
		w.byID[id] = p
		w.players = append(w.players, p)
	}
	p.connections++
	p.left = false
	p.refusedAt = 0
}

// Refused implements swarm.Referee.
func (w *Watch) Refused(id string, now netloop.Instant) { w.byID[id].refusedAt = now }

// SawEnd implements swarm.Referee.
func (w *Watch) SawEnd(id string) { w.byID[id].sawEnd = true }

// Disconnected implements swarm.Referee.
func (w *Watch) Disconnected(id string, onPurpose bool) {
	p := w.byID[id]
	if p == nil {
		return
	}
	p.left = onPurpose
	for _, c := range w.checks {
		c.judge.disconnected(p)
	}
}

// Commanded implements swarm.Referee.
func (w *Watch) Commanded(id, kind string, event swarm.CommandEvent) {
	if event == swarm.CommandSent {
		w.sent++
	}
	for _, c := range w.checks {
		if counting, is := c.judge.(*answered); is {
			counting.commanded(w.byID[id], kind, event)
		}
	}
}

// Settle implements swarm.Referee.
func (w *Watch) Settle(now netloop.Instant, last bool) bool {
	settled := true
	for _, c := range w.checks {
		if c.ruling.Outcome != runs.Found && !c.judge.settle(now, last) {
			settled = false
		}
	}
	return settled
}

// Rulings implements swarm.Referee.
func (w *Watch) Rulings() (rulings []swarm.Ruling) {
	for _, c := range w.checks {
		ruling := c.ruling
		switch {
		case ruling.Outcome != runs.NotChecked:
		case ruling.Matched == 0:
			ruling.Reason = "no message matched its when"
		default:
			ruling.Reason = cmp.Or(ruling.Reason, c.unread, "play was cut short before its end")
		}
		rulings = append(rulings, ruling)
	}
	return rulings
}

func (c *check) held() {
	c.ruling.Outcome = runs.Clear
	c.ruling.Reason = ""
}

func (c *check) notChecked(reason string, args ...any) {
	c.ruling.Outcome = runs.NotChecked
	c.ruling.Reason = fmt.Sprintf(reason, args...)
}

// witness is a message as a player heard it. Its text is kept only for a trace.
type witness struct {
	*player
	message string
}

func (c *check) witnessOf(r reading) witness {
	if c.options.Trace == nil {
		return witness{player: r.player}
	}
	return witness{r.player, strings.Clone(r.message.Raw)}
}

// broken records the evidence. The last of the witnesses is the player whom it befell.
func (c *check) broken(at netloop.Instant, evidence string, witnesses ...witness) {
	c.ruling.Outcome = runs.Found
	c.ruling.Reason = evidence
	c.ruling.Player = witnesses[len(witnesses)-1].id
	c.ruling.After = at.Sub(c.began).Round(time.Millisecond)
	if c.options.Trace == nil {
		return
	}
	moment := format.Seconds(c.ruling.After.Seconds())
	c.options.Trace(fmt.Sprintf("%s (%s) is broken after %s: %s", c.key, c.ruling.Rule, moment, evidence))
	for _, heard := range witnesses {
		c.options.Trace(heard.id + " ← " + heard.message)
	}
}
