package infer

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
)

// filling writes some sends of one shape as one.
type filling struct {
	*reading
	sends []*message
	// causes has the message that each send answers, or is nil.
	causes []*message
	// exact keeps each value that need not change, as a replay does.
	exact bool

	// guessed is set once a value is random, and idSlot where the send is numbered.
	guessed bool
	idSlot  string
	// sets has the picks from which several values are taken.
	sets node
	// picks counts the values that are picked from each list.
	picks map[string]int
}

// step returns the keys of a step that makes the sends.
func (f *filling) step() node {
	first := f.sends[0]
	if first.form == asBytes {
		return node{}.with("sendHex", text(hexOf(first)))
	}
	key := func(name string) string { return f.fillText(first, name) }
	// The first pass counts the picks.
	f.picks = map[string]int{}
	first.build(f.value, key)
	counted := f.picks
	f.sets = node{}
	f.picks = map[string]int{}
	for list, count := range counted {
		if count > 1 {
			f.picks[list] = -1
		}
	}
	filled := first.build(f.value, key)
	return node{}.with("set", f.sets).merged(f.stepOf(first, filled))
}

func (f *filling) value(l leaf) node {
	first := f.sends[0]
	var samples []sample
	for i, send := range f.sends {
		if own, has := send.leafAt(l.slot()); has && i > 0 {
			samples = append(samples, sample{send, own, i})
		} else if i == 0 {
			samples = append(samples, sample{send, l, i})
		}
	}
	if f.exact && f.idSlot != "" && l.slot() == f.idSlot {
		return text(counterIn(samples))
	}
	plain := f.fillLeaf(first, l)
	isFixed := every(samples, func(s sample) bool { return f.fillLeaf(s.message, s.leaf).flow() == plain.flow() })
	isVariable := plain.flow() != literal(l.value).flow()
	isKind := slices.Contains(kindKeys[:6], l.key())
	if isFixed && (isVariable || isKind) || l.path == first.kind.path || l.path == "" || !l.isText() && !l.isNumber() {
		return plain
	}
	if own := f.ownVariable(samples); own != nil && !isFixed {
		return text(own.placeholder())
	}
	if derived, found := f.derive(samples, isFixed); found {
		return derived
	}
	if counter := counterIn(samples); counter != "" && !f.exact {
		f.idSlot = l.slot()
		return text(counter)
	}
	if isFixed || f.exact {
		return plain
	}
	if l.isText() && isJoin(f.sends) && !looksLikeID(l.text()) && !f.wasHeard(first, l.text()) {
		// A word that differs from player to player as they join is a name, even with no key to say so.
		return text("{player}")
	}
	return f.guess(samples)
}

// sample is a value of the nth send.
type sample struct {
	*message
	leaf
	nth int
}

// ownVariable returns one that has each sample's value for its player, or nil.
func (f *filling) ownVariable(samples []sample) *variable {
	candidates := slices.SortedStableFunc(slices.Values(f.variables[samples[0].player]), func(a, b *variable) int {
		return cmp.Compare(isSeat(a.builtIn), isSeat(b.builtIn))
	})
	for _, candidate := range candidates {
		if every(samples, func(s sample) bool {
			return slices.ContainsFunc(f.variables[s.player], func(v *variable) bool {
				return v.placeholder() == candidate.placeholder() && v.value == s.text() && v.known <= s.at
			})
		}) && (len(samples) > len(f.players) || ownKey.MatchString(samples[0].key())) {
			return candidate
		}
	}
	return nil
}

var numbered = regexp.MustCompile(`^([A-Za-z_:-]{0,8})(\d{1,9})$`)

// counterIn returns {id}, with whatever stands before it, for a value that rises with each of a player's sends.
func counterIn(samples []sample) string {
	first := numbered.FindStringSubmatch(samples[0].text())
	if first == nil || !counterKey.MatchString(samples[0].key()) || samples[0].isText() && first[1] == "" {
		return ""
	}
	last := map[*player]int{}
	for _, s := range samples {
		found := numbered.FindStringSubmatch(s.text())
		if found == nil {
			return ""
		}
		number, _ := strconv.Atoi(found[2]) // It has at most nine digits.
		if before, has := last[s.player]; has && number <= before {
			return ""
		}
		last[s.player] = number
	}
	return first[1] + "{id}"
}
