package infer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// trust says how likely a condition is to hold in another match. Lower is better.
type trust int

const (
	// personal has the player's own name or id in it.
	personal trust = iota
	// telling is a flag or a phase, and counting the number of people in a list.
	telling
	counting
	// chancy is any other value.
	chancy
)

// condition is one key of a pattern.
type condition struct {
	steps []string
	value node
	trust trust
}

// conditionsOf returns all that a pattern could say of a message, by a text that is the same for all players.
func (r *reading) conditionsOf(m *message) map[string]condition {
	if found, known := r.conditions[m]; known {
		return found
	}
	found := map[string]condition{}
	for _, l := range m.leaves {
		if l.path == m.kind.path || len(l.steps) == 0 {
			continue
		}
		steps, isPersonal := r.fillSteps(m, l.steps)
		if slices.ContainsFunc(l.steps, looksLikeID) && !isPersonal {
			continue
		}
		for _, c := range r.conditionsAt(m, l, steps) {
			if isPersonal {
				c.trust = personal
			}
			found[strings.Join(c.steps, ".")+"="+c.value.flow()] = c
		}
	}
	r.conditions[m] = found
	return found
}

// fillSteps writes a path with the player's own variables in it, and reports whether it has any.
func (r *reading) fillSteps(m *message, steps []string) (filled []string, isPersonal bool) {
	for _, step := range steps {
		if v := r.variableOf(m.player, step); v != nil {
			filled = append(filled, v.placeholder())
			isPersonal = true
		} else {
			filled = append(filled, pathOf([]string{step}))
		}
	}
	return filled, isPersonal
}

func (r *reading) conditionsAt(m *message, l leaf, steps []string) (found []condition) {
	if l.isSize {
		if end := len(steps) - 2; !l.inList() {
			sizeAt := append(slices.Clone(steps[:end]), steps[end]+".#")
			trusted := trustOf(peopleKey.MatchString(l.key()), counting)
			found = append(found, condition{sizeAt, literal(l.value), trusted})
		}
		return found
	}
	isMember := l.firstList == len(steps)-1
	if l.inList() && !isMember || l.value.Type == gjson.Null {
		return nil
	}
	for _, v := range r.variables[m.player] {
		if r.hasElder(v) {
			continue
		}
		isOwn := v.value == l.text() && v.known <= m.at && (v.from == nil || v.from.kind != m.kind || v.place != l.path)
		mayBeChance := isMember || !turnKey.MatchString(l.key()) && !ownKey.MatchString(l.key()) && !v.isWord()
		switch {
		case v.ofRoom || v.weak && mayBeChance:
		case isOwn && isMember:
			found = append(found, condition{steps[:len(steps)-1], list(text(v.placeholder())), personal})
		case isOwn:
			found = append(found, condition{steps, text(v.placeholder()), personal})
		case !isMember && v.known <= m.at && r.isOthersAlike(m.player, v, l.text()):
			found = append(found, condition{steps, node{}.with("$not", text(v.placeholder())), telling})
		}
	}
	isFlag := l.value.Type == gjson.True || l.value.Type == gjson.False
	switch {
	case isMember || strings.Contains(l.text(), " "):
	case r.isForeign(m, l.text()) || r.variableOf(m.player, l.text()) != nil:
	case isFlag && (turnKey.MatchString(l.key()) || ownKey.MatchString(l.key())):
		found = append(found, condition{steps, literal(l.value), personal})
	case isFlag || l.isText() && turnKey.MatchString(l.key()):
		found = append(found, condition{steps, literal(l.value), telling})
	case !looksLikeID(l.text()):
		isCount := l.isNumber() && peopleKey.MatchString(l.key()) && !turnKey.MatchString(l.key())
		found = append(found, condition{steps, literal(l.value), trustOf(isCount, counting)})
	}
	return found
}

// hasElder reports whether every player was told a captured value earlier under another name, which then serves alone.
func (r *reading) hasElder(v *variable) bool {
	if v.from == nil || !v.weak || len(r.players) == 1 {
		return false
	}
	return slices.ContainsFunc(r.variables[v.owner], func(elder *variable) bool {
		return elder.from != nil && elder.known < v.known && every(r.players, func(p *player) bool {
			return r.valueOf(p, elder.name) == r.valueOf(p, v.name)
		})
	})
}

func (r *reading) valueOf(p *player, name string) string {
	for _, v := range r.variables[p] {
		if v.name == name {
			return v.value
		}
	}
	return ""
}

func (v *variable) isWord() bool { return !plainJSON.MatchString(v.value) }

func trustOf(holds bool, then trust) trust {
	if holds {
		return then
	}
	return chancy
}

// isOthersAlike reports whether a value is what the same variable is for another player.
func (r *reading) isOthersAlike(p *player, own *variable, value string) bool {
	return own.value != value && slices.ContainsFunc(r.players, func(other *player) bool {
		return other != p && slices.ContainsFunc(r.variables[other], func(v *variable) bool {
			return v.value == value && v.placeholder() == own.placeholder()
		})
	})
}

// isForeign reports whether a value is another player's, and so will be different next time.
func (r *reading) isForeign(m *message, value string) bool {
	return r.othersVariable(m.player, value) != nil && r.variableOf(m.player, value) == nil
}

// narrow chooses the conditions that all of some messages meet, and that leave out the most of some others.
// It returns them, and the others that are left.
func (r *reading) narrow(wanted, unwanted []*message, least trust) (chosen []condition, left []*message) {
	common := maps.Clone(r.conditionsOf(wanted[0]))
	for _, m := range wanted[1:] {
		maps.DeleteFunc(common, func(id string, _ condition) bool { return r.conditionsOf(m)[id].steps == nil })
	}
	meeting := func(id string, messages []*message) []*message {
		return filter(messages, func(m *message) bool { return r.conditionsOf(m)[id].steps != nil })
	}
	left = unwanted
	for level := personal; level <= least; level++ {
		ids := filter(slices.Sorted(maps.Keys(common)), func(id string) bool { return common[id].trust == level })
		for len(ids) > 0 && len(left) > 0 {
			best := slices.MinFunc(ids, func(a, b string) int {
				return cmp.Or(
					cmp.Compare(len(meeting(a, left)), len(meeting(b, left))),
					cmp.Compare(isSeat(a), isSeat(b)),
					// A flag such as isYourTurn needs no capture.
					cmp.Compare(strings.Count(a, "{"), strings.Count(b, "{")),
				)
			})
			if len(meeting(best, left)) == len(left) {
				break
			}
			chosen = append(chosen, common[best])
			left = meeting(best, left)
		}
	}
	return chosen, left
}

// isSeat is 1 for a condition on {seat}, which holds only if the game seats players in the same order.
func isSeat(id string) int { return strings.Count(id, "{seat}") }

// patternOf matches messages of one's kind that meet some conditions.
func patternOf(m *message, conditions ...condition) node {
	var pattern node
	switch {
	case m.form == asBytes:
		return text(m.kind.name + "*")
	case m.form == asWords:
		return wordPattern(m, conditions)
	case m.kind.path != "":
		pattern = pattern.with(m.kind.path, literal(m.document.Get(m.kind.path)))
	case m.prefix != "" && len(conditions) == 0:
		return text(m.kind.name + "*")
	case len(conditions) == 0 && m.document.IsObject() && m.kind.name != "json":
		return pattern.with(pathOf([]string{m.kind.name}), text("*"))
	case len(conditions) == 0:
		return text("*")
	}
	return pattern.merged(keysOf(conditions))
}

func keysOf(conditions []condition) (pattern node) {
	for _, c := range conditions {
		pattern = pattern.withAt(c.steps, c.value)
	}
	return pattern
}

func wordPattern(m *message, conditions []condition) node {
	words := make([]string, len(m.leaves))
	last := -1
	for i, l := range m.leaves {
		words[i] = "*"
		if l.path == m.kind.path {
			words[i], last = l.text(), i
		}
		for _, c := range conditions {
			if c.steps[0] == l.path && c.value.sort != mapNode {
				words[i], last = c.value.text, i
			}
		}
	}
	var pattern strings.Builder
	for i := range last + 1 {
		pattern.WriteString(escaped(m.gaps[i]) + words[i])
	}
	if last < len(words)-1 || m.gaps[len(m.gaps)-1] != "" {
		pattern.WriteString(escaped(m.gaps[last+1]) + "*")
	}
	return text(pattern.String())
}
