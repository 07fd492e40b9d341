package infer

import (
	"fmt"
	"slices"
	"strings"
)

// asLoop writes a stream of edits, such as a drawing's, as one action that goes round the first of them. A replay would
// be over in seconds, and leave the rest of a run idle. It returns the sends that are no part of such a stream.
func (r *reading) asLoop(sends []*message) (left []*message) {
	const fewest, slowest, longestRound = 8, 1, 12
	if r.end != nil || r.choice.Moves >= replayedExactly {
		return sends
	}
	for _, ofKind := range groupBy(sends, kindName) {
		bySender := groupBy(ofKind, playerOf)
		perSecond := r.rateOver(bySender, 0)
		if len(ofKind) < fewest*len(bySender) || perSecond < slowest || ofKind[0].form != asJSON {
			left = append(left, ofKind...)
			continue
		}
		// One player's edits stand for everyone's.
		own := slices.MaxFunc(bySender, func(a, b []*message) int { return len(a) - len(b) })
		own = own[:min(len(own), longestRound)]
		if slices.ContainsFunc(own, r.namesOthers) {
			left = append(left, ofKind...)
			continue
		}
		counter, hasCounter := r.counterOf(ofKind)
		var round []node
		for i, send := range own {
			sets := r.nameMadeIDs(send)
			if i == 0 {
				// What a player's first message makes is the player's own, and lasts.
				r.makeInSetup(send.player, sets, bySender)
				sets = node{}
			}
			f := &filling{reading: r, sends: []*message{send}, exact: true}
			if hasCounter {
				f.idSlot = counter
			}
			step := f.step()
			round = append(round, node{}.with("set", sets).merged(step).with("reply", r.replyTo(ofKind, f.idSlot)))
		}
		action := node{}.with("rate", raw(rateOf(perSecond))).with("inOrder", list(round...))
		action.comment = fmt.Sprintf("the first %d that one player sent, round and round", len(round))
		for _, sent := range bySender {
			role := &r.roles[sent[0].player.seat]
			role.actions = append(role.actions, action)
		}
		r.markNoise(ofKind)
	}
	return left
}

// namesOthers reports whether a send has an id that the room told its player, which a step at a rate would not have.
func (r *reading) namesOthers(send *message) bool {
	return slices.ContainsFunc(idsIn(send), func(id madeID) bool {
		return r.variableOf(send.player, id.value) == nil && !r.madeItUp(send, id.value)
	})
}

// counterOf returns the slot at which some sends are numbered.
func (r *reading) counterOf(sends []*message) (slot string, found bool) {
	for _, l := range sends[0].leaves {
		var samples []sample
		for i, send := range sends {
			if own, has := send.leafAt(l.slot()); has {
				samples = append(samples, sample{send, own, i})
			}
		}
		if len(samples) == len(sends) && counterIn(samples) != "" {
			return l.slot(), true
		}
	}
	return "", false
}

// makeInSetup has each of some senders make the ids that one of them has made.
func (r *reading) makeInSetup(maker *player, sets node, bySender [][]*message) {
	for i, name := range sets.keys {
		for _, v := range filter(r.variables[maker], func(v *variable) bool { return v.name == name }) {
			v.builtIn = ""
			v.made = sets.items[i].text
		}
		for _, sent := range bySender {
			if other := sent[0].player; other != maker {
				r.give(other, &variable{name: name, made: sets.items[i].text})
			}
		}
	}
}

// madeID is an id in a send, without a prefix such as "shape:". wish is a name for it.
type madeID struct{ value, wish string }

// idsIn returns the long ids that a send has as keys, or at keys that say that they are ids.
func idsIn(send *message) (ids []madeID) {
	const shortest = 8
	add := func(whole, key string) {
		prefix, value, hasPrefix := strings.Cut(whole, ":")
		if hasPrefix {
			key = prefix + "Id"
		} else {
			value = whole
		}
		if len(value) >= shortest && looksLikeID(value) {
			ids = append(ids, madeID{value, nameFor(key)})
		}
	}
	for _, l := range send.leaves {
		for _, step := range l.steps {
			add(step, "itemId")
		}
		if l.isText() && strings.HasSuffix(strings.ToLower(l.key()), "id") {
			add(l.text(), l.key())
		}
	}
	return ids
}

// madeItUp reports whether an id in a send is in neither the client's code nor anything that its player had been told.
func (r *reading) madeItUp(send *message, id string) bool {
	for _, m := range slices.Concat(send.player.entry, send.player.talk) {
		hasIt := strings.Contains(string(m.event.Data), id) || strings.Contains(m.document.Raw, id)
		switch {
		case m == send || m.sent && hasIt:
			return !strings.Contains(r.code, id)
		case hasIt || strings.Contains(string(m.event.Answer), id):
			return false
		}
	}
	return false
}

// nameMadeIDs makes a variable of each id that a send is the first to have, and returns the step's set for them.
func (r *reading) nameMadeIDs(send *message) (sets node) {
	for _, id := range idsIn(send) {
		if r.variableOf(send.player, id.value) != nil || !r.madeItUp(send, id.value) {
			continue
		}
		name := r.freeName(id.wish)
		r.give(send.player, &variable{value: id.value, name: name, builtIn: "{" + name + "}", known: send.at})
		sets = sets.with(name, text(generatorOf(leaf{}, id.value)))
	}
	return sets
}
