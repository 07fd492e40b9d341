package infer

import (
	"cmp"
	"slices"
	"strings"
	"time"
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
	return slices.ContainsFunc(t.conditions, func(c condition) bool { return c.trust == personal || c.value.sort == mapNode })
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
		return isOfKind(m) && !slices.Contains(t.causes, m) && !r.wasCutShort(m, sends)
	})
	const enoughForChance = 6
	least := trustOf(len(sends) < enoughForChance, counting)
	var left []*message
	t.conditions, left = r.narrow(t.causes, filter(unwanted, func(m *message) bool { return senders[m.player] }), least)
	if len(left) > 0 && least == chancy {
		// What only thins them out is a coincidence.
		t.conditions, left = r.narrow(t.causes, filter(unwanted, func(m *message) bool { return senders[m.player] }), counting)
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
	}
	return t, t.oncePer != ""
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

// thinkingTime writes the range of some waits, and is absent for an answer that a program gave at once.
func thinkingTime(waits ...time.Duration) node {
	const atOnce = 30 * time.Millisecond
	least, most := lengthOf(slices.Min(waits)), lengthOf(slices.Max(waits))
	switch {
	case slices.Max(waits) < atOnce:
		return node{}
	case least == most:
		return raw(most)
	}
	return raw(least + ".." + most)
}

// lengthOf writes a time with two digits.
func lengthOf(length time.Duration) string {
	if length >= time.Minute {
		return strings.TrimSuffix(length.Round(time.Minute).String(), "0s")
	}
	return (time.Duration(roundTo(float64(max(length.Milliseconds(), 1)), 2)) * time.Millisecond).String()
}
