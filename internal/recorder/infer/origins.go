package infer

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// findOrigins works out where each value that the players sent came from, in the order in which they sent them.
func (r *reading) findOrigins() {
	rooms := r.roomValues()
	inPlay := map[*message]bool{}
	for _, m := range r.all((*player).sends) {
		inPlay[m] = true
	}
	for _, m := range r.all(func(p *player) []*message { return slices.Concat(p.wayIn(), p.sends()) }) {
		for _, l := range m.leaves {
			if l.path == m.kind.path || l.text() == "" || !l.isText() && !l.isNumber() {
				continue
			}
			if inPlay[m] && !isAddress(m, l) {
				r.explainInPlay(m, l)
			} else if v := r.explain(m, l, rooms); v != nil && v.value == l.text() {
				r.bound[binding{m, l.path}] = v
			}
		}
	}
	r.findIdentities()
	r.nameVariables()
}

func isAddress(m *message, l leaf) bool {
	return m.form == asRequest && slices.Contains([]string{"headers", "cookies"}, l.steps[0]) ||
		m.form == asRequest && l.steps[0] == "path" && (looksLikeID(l.text()) || shortCode.MatchString(l.text()))
}

func inPath(m *message, l leaf) bool { return m.form == asRequest && l.steps[0] == "path" }

// keyOf is the name under which a value is sent. In a path it is the part before.
func keyOf(m *message, l leaf) string {
	if m.form == asWords {
		return m.kind.name
	}
	if !inPath(m, l) {
		return l.key()
	}
	return m.document.Get("path." + strconv.Itoa(indexOf(l)-1)).Str
}

// indexOf is the place of a part of a path.
func indexOf(l leaf) int {
	number, _ := strconv.Atoi(l.steps[1]) // It is a place in a list.
	return number
}

// explain returns the variable that a leaf of the way in is, or has in it, or nil.
func (r *reading) explain(m *message, l leaf, rooms map[string]bool) *variable {
	whole := scheme.ReplaceAllString(l.text(), "")
	if r.constants[whole] && !credentialKey.MatchString(l.key()) {
		return nil
	}
	if v := r.trace(m, l, whole); v != nil {
		return v
	}
	var found *variable
	// A token may follow a word and a dot, as in the subprotocol "bearer.TOKEN".
	_, afterDot, _ := strings.Cut(whole, ".")
	for _, part := range append(word.FindAllString(whole, -1), afterDot) {
		if part != whole && (looksLikeID(part) || r.variableOf(m.player, part) != nil) {
			found = cmp.Or(r.trace(m, l, part), found)
		}
	}
	if found == nil {
		found = r.madeUp(m, l, whole, rooms[whole])
	}
	r.constants[whole] = found == nil && !m.event.Page
	return found
}

// trace returns the variable for a value that was known before it was sent, or nil.
func (r *reading) trace(m *message, l leaf, value string) *variable {
	p := m.player
	if v := r.variableOf(p, value); v != nil {
		return v
	}
	own := r.issuedTo(p, m, l, value)
	others := r.othersVariable(p, value)
	if others != nil && others.builtIn == "{player}" {
		return nil
	}
	for _, other := range r.players {
		if other != p && others == nil {
			others = r.issuedTo(other, m, l, value)
			if others != nil && own != nil && others.known > own.known {
				others = nil
			}
		}
	}
	// A place in a list, as of the open rooms, would be another room's next time.
	if own != nil && (others == nil || others.from != nil && !placeInList.MatchString(own.place)) {
		if others != nil && others.owner != nil {
			own.name = others.name
		}
		own.ofRoom = len(r.players) == 1 && own.from.event.Method == http.MethodPost && roomKey.MatchString(own.name)
		return r.give(p, own)
	}
	if others == nil {
		return nil
	}
	if others.owner == nil {
		r.give(others.from.player, others)
	}
	others.ofRoom = true
	return r.give(p, others)
}

var placeInList = regexp.MustCompile(`(^|\.)\d+(\.|$)`)

// issuedTo returns a new variable for a value that the game gave to a player before a message was sent, or nil.
func (r *reading) issuedTo(p *player, sent *message, l leaf, value string) *variable {
	if inPath(sent, l) && (routeWord.MatchString(value) || roomWord.MatchString(value)) {
		return nil
	}
	var best *variable
	for _, m := range slices.Concat(p.entry, p.heard()) {
		heard := cmp.Or(m.answer, m)
		if heard.at > sent.at && m.at >= sent.at || m == sent || m.sent && m.has(value) {
			continue
		}
		place, key := placeIn(m, heard, value, l.isNumber() && !sameKey(l, heard, value))
		if place != "" && (best == nil || placeInList.MatchString(best.place) && !placeInList.MatchString(place)) {
			best = &variable{value: value, name: wishFor(sent, l, key), known: min(heard.at, sent.at), from: m, place: place}
		}
	}
	return best
}

func sameKey(l leaf, heard *message, value string) bool {
	return slices.ContainsFunc(heard.leaves, func(other leaf) bool {
		return other.text() == value && strings.HasSuffix(strings.ToLower(l.key()), strings.ToLower(other.key()))
	})
}

// wishFor names a value after its use, since that is the same for a host and its guests.
func wishFor(sent *message, l leaf, sourceKey string) string {
	switch key := keyOf(sent, l); {
	case strings.EqualFold(key, "authorization") || key == "protocols":
		return "token"
	case sent.form == asWords || l.steps[0] == "body":
		return cmp.Or(sourceKey, "value")
	case !inPath(sent, l):
		return strings.TrimPrefix(key, "X-")
	case sourceKey == "" || sourceKey == "id":
		if len(key) <= len("ws") {
			return "roomId"
		}
		return cmp.Or(strings.TrimSuffix(key, "s"), "room") + "Id"
	}
	return sourceKey
}

// explainInPlay looks only at a move's names and credentials. Its other values are compared over all such moves.
func (r *reading) explainInPlay(m *message, l leaf) {
	key, value := keyOf(m, l), l.text()
	if !l.isText() || inPath(m, l) || r.variableOf(m.player, value) != nil {
		return
	}
	isFirstWord := isJoining(m)
	// In a move, a word under such a name may be a piece or a riddle's answer.
	isSecret := credentialKey.MatchString(key) && (looksLikeID(value) || isFirstWord) || password.MatchString(key)
	switch {
	case isSecret || signed.MatchString(value):
		r.explain(m, l, nil)
	case roomKey.MatchString(key) && isFirstWord:
		r.explain(m, l, map[string]bool{value: r.choice.WayIn != fixedRoom})
	case playerKey.MatchString(key) && (isFirstWord || key == "name" || key == "nickname") && !r.wasHeard(m, value):
		r.explain(m, l, nil)
	}
}

// isJoining is true of a send that makes a room or enters one, by its name.
func isJoining(m *message) bool {
	return joinKind.MatchString(m.kind.name) || strings.Contains(strings.ToLower(m.kind.name), "create")
}

// wasHeard reports whether a message's player had been told a value by then.
func (r *Recording) wasHeard(sent *message, value string) bool {
	return slices.ContainsFunc(sent.player.heard(), func(m *message) bool { return m.at <= sent.at && m.has(value) })
}
