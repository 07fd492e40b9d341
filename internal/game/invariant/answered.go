package invariant

import (
	"fmt"
	"maps"
	"slices"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// answered compares the highest value that any player heard with the commands that the room answered.
//
// An answer is due in the value once its own player has heard a value with it or after it. So a command that was in
// flight, refused or lost in a restart asks for nothing, and nor does a value that was slow to arrive.
type answered struct {
	*check
	counters map[string]*counter
	ledgers  map[*player]*ledger
	done     bool
}

// span is the lowest and the highest of some values.
type span struct{ lowest, highest float64 }

// counter is the value at one path.
type counter struct {
	span
	path string
	// start is the least that it can have been before any command.
	start float64
	// witness heard the highest value, at heardAt.
	witness witness
	heardAt netloop.Instant
}

// ledger is one player's commands, by kind, and the highest value that it has heard at key.
type ledger struct {
	highest float64
	key     string
	kinds   map[string]*commands
	// answering is the kind whose answer is the next message, and answer that of the message being read, or nil.
	answering, answer *commands
	answerMatched     bool
}

// commands counts one kind of command.
type commands struct {
	sent int
	// all counts every answer, and matching those that match the rule's when.
	all, matching answers
}

type answers struct{ heard, due int }

func (a *answers) takeBack() {
	a.heard--
	a.due = min(a.due, a.heard)
}

func (c *answered) ledgerOf(p *player) *ledger {
	if c.ledgers[p] == nil {
		c.ledgers[p] = &ledger{kinds: map[string]*commands{}}
	}
	return c.ledgers[p]
}

func (c *answered) commanded(p *player, kind string, event swarm.CommandEvent) {
	l := c.ledgerOf(p)
	if event == swarm.AnswerWasError {
		l.takeBackAnswer()
		return
	}
	if l.kinds[kind] == nil {
		l.kinds[kind] = &commands{}
	}
	counted := l.kinds[kind]
	switch event {
	case swarm.CommandSent:
		counted.sent++
	case swarm.CommandAcked:
		counted.all.heard++
		l.answering = counted
	case swarm.RequestAcked:
		counted.all.heard++
	}
}

func (l *ledger) takeBackAnswer() {
	if l.answer == nil {
		return
	}
	l.answer.all.takeBack()
	if l.answerMatched {
		l.answer.matching.takeBack()
	}
	l.answer = nil
}

// heard is told of every message, before read.
func (c *answered) heard(p *player, matches bool) {
	l := c.ledgerOf(p)
	l.answer, l.answering = l.answering, nil
	l.answerMatched = matches
	if l.answer != nil && matches {
		l.answer.matching.heard++
	}
}

func (c *answered) read(r reading) string {
	number, ok := countOf(r.value)
	if !ok {
		return c.notA("a number or a list", r)
	}
	if c.counters[r.key] == nil && len(c.counters) >= mostPaths {
		return ""
	}
	l := c.ledgerOf(r.player)
	if l.key != r.key {
		if l.key != "" {
			// Its commands so far were for another counter.
			l.kinds = map[string]*commands{}
		}
		l.key = r.key
		l.highest = number
	}
	l.highest = max(l.highest, number)
	for _, counted := range l.kinds {
		counted.all.due = counted.all.heard
		counted.matching.due = counted.matching.heard
	}
	c.count(r, number, l.answer != nil)
	return ""
}

func (c *answered) count(r reading, number float64, isAnswer bool) {
	counted := c.counters[r.key]
	if counted == nil {
		counted = &counter{span: span{number, number}, path: r.path, start: max(0, number-float64(c.sent))}
		c.counters[r.key] = counted
	}
	// Counting starts from 0 unless a value shows otherwise, as does a first answer that is numbered 0.
	if isAnswer {
		counted.start = min(counted.start, number-1)
	}
	counted.start = min(counted.start, number)
	counted.lowest = min(counted.lowest, number)
	if number >= counted.highest {
		counted.highest = number
		counted.witness = c.witnessOf(r)
	}
	counted.heardAt = r.at
}

func (*answered) disconnected(*player) {}

func (c *answered) settle(_ netloop.Instant, last bool) bool {
	if c.done || len(c.counters) == 0 {
		return true
	}
	c.notChecked("no player heard the value with or after the answer to a command; a send needs a reply to be answered")
	readers := map[string][]*ledger{}
	for _, l := range c.ledgers {
		readers[l.key] = append(readers[l.key], l)
	}
	for _, key := range slices.Sorted(maps.Keys(c.counters)) {
		counted := c.counters[key]
		due := c.dueOf(readers[key])
		switch {
		case due.total() == 0:
		case counted.highest >= counted.start+due.total():
			c.held()
		case counted.highest == counted.lowest && c.options.SeveralKinds:
			c.notChecked("%s never moved from %s, and none of the commands that count may have been sent",
				counted.path, figure(counted.lowest))
		case due.explains(counted.highest-counted.start, counted.highest-counted.lowest):
			c.held()
		case c.eachHasItsOwn(readers[key], counted):
			c.notChecked("%s followed each player's own commands, and not the room's. If it is the room's, commands "+
				"that overlap are lost; if it is each player's own, name it by player, like bets.{player}", counted.path)
		case !last:
			return false
		default:
			c.fallsShort(counted, due.total())
			return true
		}
	}
	c.done = true
	return true
}

func (c *answered) fallsShort(counted *counter, due float64) {
	evidence := fmt.Sprintf("the room answered %s, and %s reached only %s",
		format.Plural(due, "command"), counted.path, figure(counted.highest))
	if counted.start > 0 {
		evidence += ", from at least " + figure(counted.start)
	}
	c.broken(counted.heardAt, evidence, counted.witness)
}

// shares holds, for each kind of command, the least and the most that it can have added to a counter.
type shares map[string]span

// dueOf sums up players' commands. If any answer matches the rule's when, only those that do are counted.
func (c *answered) dueOf(readers []*ledger) shares {
	all, matching := shares{}, shares{}
	for _, l := range readers {
		for kind, counted := range l.kinds {
			sent := float64(counted.sent)
			all[kind] = span{all[kind].lowest + float64(counted.all.due), all[kind].highest + sent}
			matching[kind] = span{matching[kind].lowest + float64(counted.matching.due), matching[kind].highest + sent}
		}
	}
	if matching.total() > 0 {
		return matching
	}
	return all
}

func (s shares) total() (due float64) {
	for _, share := range s {
		due += share.lowest
	}
	return due
}

// explains reports whether counting only some kinds of command gives a growth that may be as much as most,
// and is at least least. That is how a pot that counts bets and not chat is told from one that loses bets.
func (s shares) explains(most, least float64) bool {
	// With more sums than this, some sum would explain anything.
	const mostSums = 1 << 12
	sums := []span{{}}
	for _, kind := range slices.Sorted(maps.Keys(s)) {
		if s[kind].lowest == 0 || len(sums) >= mostSums {
			continue
		}
		for _, sum := range sums {
			sums = append(sums, span{sum.lowest + s[kind].lowest, sum.highest + s[kind].highest})
		}
	}
	return slices.ContainsFunc(sums[1:], func(sum span) bool { return sum.lowest <= most && least <= sum.highest })
}

// eachHasItsOwn reports whether what each player heard is the count of its own commands.
func (c *answered) eachHasItsOwn(readers []*ledger, counted *counter) bool {
	return len(readers) > 1 && !slices.ContainsFunc(readers, func(l *ledger) bool {
		due := c.dueOf([]*ledger{l})
		return due.total() > 0 && !due.explains(l.highest-counted.start, l.highest-counted.lowest)
	})
}
