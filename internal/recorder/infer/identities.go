package infer

import (
	"slices"
	"strconv"
)

// findIdentities makes variables of what the room tells each player about itself, such as its id or its colour.
func (r *reading) findIdentities() {
	for _, p := range r.players {
		r.give(p, &variable{value: strconv.Itoa(p.seat), builtIn: "{seat}", weak: true})
	}
	for _, messages := range groupBy(r.players[0].heard(), kindName) {
		first := messages[0]
		for _, l := range first.leaves {
			isOwnKey := ownKey.MatchString(l.key()) || slices.ContainsFunc(l.steps, isYou)
			if first.form != asJSON || l.inList() || !l.isText() && !l.isNumber() || !isOwnKey && !looksLikeID(l.text()) {
				continue
			}
			all := r.ownValues(first.kind, l.path)
			if len(all) < len(r.players) || isTime(l.text(), r.began) || !isOwnKey && len(r.players) == 1 {
				continue
			}
			for _, own := range all {
				if r.variableOf(own.from.player, own.value) == nil {
					r.give(own.from.player, &variable{
						value: own.value, name: identityName(l), known: own.from.at, from: own.from, place: l.path,
						weak: !looksLikeID(own.value),
					})
				}
			}
		}
	}
}

// told is a value that a player heard.
type told struct {
	from  *message
	value string
}

// constantOf returns what a player was told at a path, if that never changed.
func constantOf(p *player, kind kind, path string) (found told, ok bool) {
	for _, m := range p.heard() {
		if value := m.document.Get(path); m.kind == kind && value.Exists() && value.Raw != "null" {
			if found.from == nil {
				found = told{m, value.String()}
			} else if found.value != value.String() {
				return found, false
			}
		}
	}
	return found, found.from != nil
}

// ownValues returns each value at a path that one player was told, and that is no other's.
func (r *reading) ownValues(kind kind, path string) []told {
	var all []told
	for _, p := range r.players {
		own, ok := constantOf(p, kind, path)
		isOthers := func(other told) bool { return other.value == own.value }
		if ok && !slices.ContainsFunc(all, isOthers) && r.othersVariable(p, own.value) == nil {
			all = append(all, own)
		}
	}
	return all
}

func isYou(step string) bool { return step == "you" || step == "me" || step == "self" }

func identityName(l leaf) string {
	if isYou(l.key()) {
		return "me"
	}
	return l.key()
}
