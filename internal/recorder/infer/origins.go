package infer

import (
	"cmp"
	"maps"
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

// roomValues finds what names the room, among all that every player sent on its way in.
func (r *reading) roomValues() map[string]bool {
	rooms := map[string]bool{}
	host := r.players[0]
	for _, m := range host.wayIn() {
		for _, l := range m.leaves {
			value := l.text()
			sentIt := func(p *player) bool {
				return slices.ContainsFunc(p.wayIn(), func(other *message) bool { return other.has(value) })
			}
			if (l.isText() || l.isNumber()) && l.path != m.kind.path && every(r.players, sentIt) && r.namesRoom(m, l) {
				rooms[value] = true
			}
		}
	}
	return rooms
}

func (r *reading) namesRoom(m *message, l leaf) bool {
	value := l.text()
	if r.choice.WayIn == fixedRoom && !looksLikeID(value) || m.event.Page {
		return false
	}
	if !inPath(m, l) {
		return roomKey.MatchString(l.key()) && value != ""
	}
	if m != m.player.socket || routeWord.MatchString(value) || roomWord.MatchString(value) {
		return false
	}
	isLast := !m.document.Get("path." + strconv.Itoa(1+indexOf(l))).Exists()
	inParty := m.document.Get("path.0").Str == "parties" && l.steps[1] == "2"
	onPage := slices.ContainsFunc(m.player.entry, func(page *message) bool { return page.event.Page && page.has(value) })
	return looksLikeID(value) || shortCode.MatchString(value) || roomWord.MatchString(keyOf(m, l)) || inParty ||
		onPage || r.code != "" && !strings.Contains(r.code, value) || isLast && r.choice.WayIn == shapedNames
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
	for _, part := range word.FindAllString(whole, -1) {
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
		return cmp.Or(strings.TrimSuffix(key, "s"), "room") + "Id"
	}
	return sourceKey
}

// placeIn returns where a capture finds a value in what was heard in answer to m, and the key there.
func placeIn(m, heard *message, value string, onlyIfID bool) (place, key string) {
	isID := looksLikeID(value)
	if heard.form == asJSON {
		for _, l := range heard.leaves {
			fits := isID || !onlyIfID && (issuedKey.MatchString(l.key()) || shortCode.MatchString(value))
			if l.text() == value && !l.isSize && l.path != heard.kind.path && fits && (place == "" || !l.inList()) {
				place, key = cmp.Or(l.path, "."), l.key()
				if !l.inList() {
					return place, key
				}
			}
		}
	}
	body := string(heard.event.Answer)
	if m.form != asRequest {
		body = string(m.event.Data)
	}
	const shortestPart = 4
	if place != "" || len(value) < shortestPart || m.event.Binary {
		return place, key
	}
	if strings.TrimSpace(body) == value {
		return ".", ""
	}
	for _, name := range slices.Sorted(maps.Keys(m.event.AnswerHeader)) {
		header := m.event.AnswerHeader.Get(name)
		if header == value && isID {
			return "header:" + name, strings.TrimPrefix(name, "X-")
		}
		if pattern := patternFor(header, value); pattern != "" && (name == "Location" || isID) {
			return "header:" + name + " " + pattern, ""
		}
	}
	if isID || shortCode.MatchString(value) && !m.event.Page || strings.Contains(body, "/"+value) && heard.document.Exists() {
		return patternFor(body, value), ""
	}
	return "", ""
}

var lastWords = regexp.MustCompile(`[A-Za-z_]{0,24}[^A-Za-z0-9_{}]{1,6}$`)

// patternFor returns a capture that finds a value in a text by what stands before it, or "".
func patternFor(within, value string) string {
	letters := `([\w-]+)`
	if strings.Trim(word.ReplaceAllString(value, ""), " ") != "" || strings.Contains(value, ".") {
		letters = `([\w.+/=~-]+)`
	}
	for at := 0; ; at += len(value) {
		next := strings.Index(within[at:], value)
		if next < 0 {
			return ""
		}
		at += next
		before := lastWords.FindString(within[max(0, at-32):at])
		for _, pattern := range []string{regexp.QuoteMeta(before) + letters, letters + "$"} {
			expression, err := regexp.Compile(pattern)
			if err != nil {
				continue
			}
			if found := expression.FindStringSubmatch(within); found != nil && found[1] == value {
				return "regex:" + pattern
			}
		}
	}
}

// madeUp returns the variable for a value that a player or its client chose, or nil for a constant.
func (r *reading) madeUp(m *message, l leaf, value string, isRoom bool) *variable {
	const longSecret = 20
	key := keyOf(m, l)
	v := &variable{value: value, name: wishFor(m, l, ""), known: m.at}
	shaped := r.choice.WayIn == shapedNames
	inCode := strings.Contains(r.code, value)
	isOwn := !r.othersSend(m.player, value)
	isID := looksLikeID(value) && !inCode && !isTime(value, m.event.At) && (l.isText() || playerKey.MatchString(key))
	isCredential := credentialKey.MatchString(key) && !inPath(m, l) && (l.isText() || isID) || signed.MatchString(value) ||
		l.steps[0] == "cookies" && isID && !playerKey.MatchString(key) || strings.EqualFold(key, "key") && looksLikeID(value)
	mayBeMade := isID && isOwn && !signed.MatchString(value) && r.choice.WayIn != credentialsGiven &&
		(len(r.players) > 1 || uuid.MatchString(value)) && l.steps[0] != "headers"
	switch {
	case isRoom && (shaped || shortCode.MatchString(value) || l.isNumber()):
		v.made, v.ofRoom, v.name = generatorOf(l, value), true, "code"
	case isRoom:
		v.builtIn, v.ofRoom = "{room}", true
	case isCredential && mayBeMade:
		v.made = generatorOf(l, value)
	case isCredential, isID && len(value) >= longSecret && (!isOwn || r.choice.WayIn == credentialsGiven):
		v.builtIn = r.fromEnv(v.name, value)
	case !isOwn || m.event.Page || inPath(m, l) && !isID:
		return nil
	case isID && (shaped || l.isNumber() || !playerKey.MatchString(key) || uuid.MatchString(value)):
		v.made = generatorOf(l, value)
	case !l.isText() || !isID && !playerKey.MatchString(key) && !(m.form == asWords && joinKind.MatchString(key)):
		return nil
	case strings.Contains(value, "@"):
		v.builtIn = "{player}@example.com"
	case shaped:
		v.made = "{letters 8}"
	default:
		v.builtIn = "{player}"
	}
	return r.give(m.player, v)
}

func (r *reading) othersSend(p *player, value string) bool {
	return slices.ContainsFunc(r.players, func(other *player) bool {
		return other != p && slices.ContainsFunc(slices.Concat(other.wayIn(), other.sends()), func(m *message) bool {
			return slices.ContainsFunc(m.leaves, func(l leaf) bool { return scheme.ReplaceAllString(l.text(), "") == value })
		})
	})
}

// explainInPlay looks only at a move's names and credentials. Its other values are compared over all such moves.
func (r *reading) explainInPlay(m *message, l leaf) {
	key, value := keyOf(m, l), l.text()
	if !l.isText() || inPath(m, l) || r.variableOf(m.player, value) != nil {
		return
	}
	isFirstWord := joinKind.MatchString(m.kind.name) || strings.Contains(strings.ToLower(m.kind.name), "create")
	isCredential := credentialKey.MatchString(key) && looksLikeID(value) || strings.Contains(strings.ToLower(key), "passw")
	switch {
	case isCredential || signed.MatchString(value):
		r.explain(m, l, nil)
	case roomKey.MatchString(key) && isFirstWord:
		r.explain(m, l, map[string]bool{value: r.choice.WayIn != fixedRoom})
	case playerKey.MatchString(key) && (isFirstWord || key == "name" || key == "nickname") && !r.wasHeard(m, value):
		r.explain(m, l, nil)
	}
}

// wasHeard reports whether a message's player had been told a value by then.
func (r *Recording) wasHeard(sent *message, value string) bool {
	return slices.ContainsFunc(sent.player.talk, func(m *message) bool { return !m.sent && m.at <= sent.at && m.has(value) })
}

// findIdentities makes variables of what the room tells each player about itself, such as its id or its colour.
func (r *reading) findIdentities() {
	for _, p := range r.players {
		r.give(p, &variable{value: strconv.Itoa(p.seat), builtIn: "{seat}", weak: true})
	}
	type told struct {
		from  *message
		value string
	}
	constantOf := func(p *player, kind kind, path string) (found told, ok bool) {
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
	for _, messages := range groupBy(r.players[0].heard(), kindName) {
		first := messages[0]
		for _, l := range first.leaves {
			isOwnKey := ownKey.MatchString(l.key()) || slices.ContainsFunc(l.steps, isYou)
			if first.form != asJSON || l.inList() || !l.isText() && !l.isNumber() || !isOwnKey && !looksLikeID(l.text()) {
				continue
			}
			var all []told
			for _, p := range r.players {
				own, ok := constantOf(p, first.kind, l.path)
				isOthers := func(other told) bool { return other.value == own.value }
				if ok && !slices.ContainsFunc(all, isOthers) && r.othersVariable(p, own.value) == nil {
					all = append(all, own)
				}
			}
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

func isYou(step string) bool { return step == "you" || step == "me" || step == "self" }

func identityName(l leaf) string {
	if isYou(l.key()) {
		return "me"
	}
	return l.key()
}
