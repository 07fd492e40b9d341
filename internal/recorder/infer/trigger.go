package infer

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// trigger is the message that makes players send something.
type trigger struct {
	pattern    node
	conditions []condition
	oncePer    string
	// causes has the message that each send answered.
	causes []*message
	// forAll is set if the players who never sent it would not be made to.
	forAll bool
}

func (t trigger) isPersonal() bool {
	return slices.ContainsFunc(t.conditions, func(c condition) bool {
		return c.trust == personal || c.value.sort == mapNode
	})
}

// findTrigger returns the best pattern after which a rule would have made just these sends, which have one shape.
func (r *reading) findTrigger(sends []*message) (best trigger, found bool) {
	var candidates []trigger
	for _, ofKind := range groupBy(since(sends, 0), kindName) {
		name := ofKind[0].kind.name
		if t, ok := r.tryTrigger(sends, func(m *message) bool { return m.kind.name == name }); ok {
			candidates = append(candidates, t)
		}
	}
	if len(candidates) == 0 {
		// Whose turn it is may be told in messages of several kinds.
		t, ok := r.tryTrigger(sends, func(m *message) bool { return m.form == asJSON && m.kind.name != r.tickKind })
		t.pattern = keysOf(t.conditions)
		return t, ok && t.isPersonal()
	}
	rank := func(t trigger) int {
		return map[bool]int{true: 0, false: 2}[t.isPersonal()] + min(len(t.oncePer), 1)
	}
	return slices.MinFunc(candidates, func(a, b trigger) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.causes[0].at, a.causes[0].at))
	}), true
}

// findOwnTrigger is findTrigger for one that singles the player out, which is unlikely to be a coincidence.
func (r *reading) findOwnTrigger(sends []*message) (t trigger, found bool) {
	if len(sends) == 0 {
		return t, false
	}
	t, found = r.findTrigger(sends)
	return t, found && t.isPersonal()
}

// withoutStrays leaves out of some equal sends those that nothing prompted and the room ignored, as after a double
// click or a client's timer. It returns nil if the others have no prompt in common.
func (r *reading) withoutStrays(sends []*message) (prompted []*message) {
	const fewest, leastShare = 3, 4
	if !every(sends, func(m *message) bool { return string(m.event.Data) == string(sends[0].event.Data) }) {
		return nil
	}
	byCondition := map[string][]*message{}
	for i, send := range sends {
		heard := since(sends, i)
		if len(heard) == 0 || len(r.heardAfter(send)) == 0 {
			continue
		}
		for id, c := range r.conditionsOf(heard[len(heard)-1]) {
			if c.trust == personal {
				byCondition[id] = append(byCondition[id], send)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(byCondition)) {
		meeting := byCondition[id]
		if len(meeting) < max(fewest, len(sends)/leastShare, len(prompted)+1) {
			continue
		}
		if _, found := r.findOwnTrigger(meeting); found {
			prompted = meeting
		}
	}
	return prompted
}

// firstToSay returns the message at which a player began to think about one of some sends. A state that is polled, or
// sent again, says the same several times.
func (r *reading) firstToSay(t trigger, index int, sends []*message) *message {
	first := t.causes[index]
	for _, m := range slices.Backward(since(sends, index)) {
		if m.kind != first.kind || m.at >= first.at {
			continue
		}
		isSameRound := t.oncePer == "" || m.document.Get(t.oncePer).Raw == first.document.Get(t.oncePer).Raw
		if !r.meets(m, t.conditions) || !isSameRound {
			break
		}
		first = m
	}
	return first
}

// since returns what the player of one of some sends heard before it, and after its last one.
func since(sends []*message, index int) (heard []*message) {
	send := sends[index]
	for _, m := range send.player.talk {
		switch {
		case m == send:
			return heard
		case !m.sent:
			heard = append(heard, m)
		case slices.Contains(sends[:index], m):
			heard = nil
		}
	}
	return heard
}

func (r *reading) tryTrigger(sends []*message, isOfKind func(*message) bool) (t trigger, ok bool) {
	senders := map[*player]bool{}
	for i, send := range sends {
		heard := filter(since(sends, i), isOfKind)
		if len(heard) == 0 {
			return t, false
		}
		t.causes = append(t.causes, heard[len(heard)-1])
		senders[send.player] = true
	}
	unwanted := filter(r.all((*player).heard), func(m *message) bool {
		return senders[m.player] && isOfKind(m) && !slices.Contains(t.causes, m) && !r.wasCutShort(m, sends)
	})
	const enoughForChance = 6
	least := trustOf(len(sends) < enoughForChance, counting)
	var left []*message
	t.conditions, left = r.narrow(t.causes, unwanted, least)
	if len(left) > 0 && least == chancy {
		// What only thins them out is a coincidence.
		t.conditions, left = r.narrow(t.causes, unwanted, counting)
	}
	t.pattern = patternOf(t.causes[0], t.conditions...)
	ofOthers := filter(r.all((*player).heard), func(m *message) bool { return isOfKind(m) && !senders[m.player] })
	t.forAll = !slices.ContainsFunc(ofOthers, func(m *message) bool { return r.meets(m, t.conditions) })
	isRepeated := len(sends) > len(senders)
	switch {
	case len(left) == 0:
		return t, true
	case t.isPersonal() && every(left, func(m *message) bool { return r.leadsTo(m, t, isOfKind) }):
		return t, true
	case isRepeated:
		t.oncePer = roundOf(t.causes, left)
	case isJoin(sends) && every(left, func(m *message) bool { return m.at > firstOf(m.player, t.causes).at }):
		// The room may greet a player again once it has joined.
		t.oncePer = t.causes[0].kind.path
	}
	return t, t.oncePer != ""
}

// isJoin reports whether some sends are each player's one request to join.
func isJoin(sends []*message) bool {
	return joinKind.MatchString(sends[0].kind.name) && !plainJSON.MatchString(sends[0].kind.name) &&
		len(groupBy(sends, playerOf)) == len(sends)
}

// firstOf returns a player's first among some messages, which must have one.
func firstOf(p *player, messages []*message) *message {
	return messages[slices.IndexFunc(messages, func(m *message) bool { return m.player == p })]
}

func (r *reading) meets(m *message, conditions []condition) bool {
	return every(conditions, func(c condition) bool {
		return r.conditionsOf(m)[strings.Join(c.steps, ".")+"="+c.value.flow()].steps != nil
	})
}

// wasCutShort reports whether the recording may have ended before a message was answered.
func (r *reading) wasCutShort(m *message, sends []*message) bool {
	talk := m.player.talk
	later := talk[slices.Index(talk, m)+1:]
	isFollowed := slices.ContainsFunc(later, func(other *message) bool { return other.sent || other.kind == m.kind })
	return r.end == nil && !isFollowed && len(sends) > len(r.players)
}

// leadsTo reports whether a message only came before a cause, and said the same.
func (r *reading) leadsTo(m *message, t trigger, isOfKind func(*message) bool) bool {
	talk := m.player.talk
	for _, next := range talk[slices.Index(talk, m)+1:] {
		if slices.Contains(t.causes, next) {
			return true
		}
		if !next.sent && isOfKind(next) && !r.meets(next, t.conditions) {
			return false
		}
	}
	return false
}

// roundOf returns a path whose value is new for each cause, and in each other message that of some cause.
func roundOf(causes, others []*message) string {
	type round struct {
		*player
		value string
	}
	for _, l := range causes[0].leaves {
		rounds := map[round]bool{}
		for _, cause := range causes {
			rounds[round{cause.player, cause.document.Get(l.path).Raw}] = true
		}
		isKnown := func(m *message) bool { return rounds[round{m.player, m.document.Get(l.path).Raw}] }
		if causes[0].form == asJSON && !l.inList() && len(rounds) == len(causes) && every(others, isKnown) {
			return l.path
		}
	}
	return ""
}
