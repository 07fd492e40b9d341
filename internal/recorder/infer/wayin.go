package infer

import (
	"net/http"
	"slices"
	"strings"
)

// findWayIn writes the steps by which a room is made and each player gets into it. It comes after findMoves,
// since only the values that something uses are captured.
func (r *reading) findWayIn() {
	kept := map[*message]bool{}
	for _, p := range r.players {
		role := &r.roles[p.seat]
		if p.socket != nil {
			filled := r.asWritten(p.socket)
			role.path = addressOf(filled)
			r.subprotocols = filled.get("protocols")
			r.takeCookies(filled)
		}
		for _, m := range p.opening {
			step := node{}.with("sendHex", text(hexOf(m)))
			if m.form != asBytes {
				step = r.stepOf(m, r.asWritten(m))
			}
			role.onOpen = append(role.onOpen, step)
		}
	}
	// A later request may be the only one to use what an earlier one was given.
	for _, m := range slices.Backward(r.all(func(p *player) []*message { return p.entry })) {
		if r.isNeeded(m, kept) {
			kept[m] = true
			r.takeCookies(r.asWritten(m))
		}
	}
	for _, p := range r.players {
		r.captureFromSocket(p, kept)
		r.writeSetup(p, r.deferStart(p, filter(p.entry, func(m *message) bool { return kept[m] })), kept)
	}
	r.hostFirst = r.wasHostFirst()
	r.noteOneRoom()
	if r.hasAccounts {
		r.notes = append(r.notes, "Every room logs in to the recorded accounts. For more players, make accounts in setup.")
	}
}

// takeCookies sends with every request the cookies that the game did not set, such as one that its script did.
func (r *reading) takeCookies(filled node) {
	cookies := filled.get("cookies")
	for i, name := range cookies.keys {
		if placeholder.MatchString(cookies.items[i].text) {
			r.cookies = r.cookies.with(name, cookies.items[i])
		}
	}
}

func (r *reading) cookieHeader() node {
	var pairs []string
	for i, name := range r.cookies.keys {
		pairs = append(pairs, name+"="+r.cookies.items[i].text)
	}
	if pairs == nil {
		return node{}
	}
	return node{}.with("Cookie", text(strings.Join(pairs, "; ")))
}

// textOf is all that has been written for a player so far, in which placeholders are looked for.
func (r *reading) textOf(p *player, kept map[*message]bool) string {
	role := r.roles[p.seat]
	all := list(slices.Concat(role.onOpen, role.rules, role.actions, role.replay)...)
	all.items = append(all.items, text(role.path), r.subprotocols, r.cookies)
	for _, m := range p.entry {
		if kept[m] {
			all.items = append(all.items, r.asWritten(m))
		}
	}
	written := all.flow()
	for _, k := range r.keepings {
		if mentions(written, k.name) {
			written += k.path
		}
	}
	return written
}

func mentions(written, name string) bool {
	return slices.ContainsFunc([]string{"{" + name + "}", "{" + name + ".", "{pick " + name + "}", "{pick " + name + "."},
		func(use string) bool { return strings.Contains(written, use) })
}

// usedOf returns the variables that a player has to get, for itself or for its room.
func (r *reading) usedOf(p *player, kept map[*message]bool) []*variable {
	own := r.textOf(p, kept)
	everyones := own
	for _, other := range r.players {
		if other != p {
			everyones += r.textOf(other, kept)
		}
	}
	return filter(r.variables[p], func(v *variable) bool {
		return v.owner == p && v.builtIn == "" && (mentions(own, v.name) || v.ofRoom && mentions(everyones, v.name))
	})
}

// isNeeded leaves out the pages and the requests that only read, unless something comes of their answer.
func (r *reading) isNeeded(m *message, kept map[*message]bool) bool {
	isRepeat := slices.ContainsFunc(m.player.entry, func(other *message) bool {
		return kept[other] && other.event.Method == m.event.Method && r.asWritten(other).flow() == r.asWritten(m).flow()
	})
	isSource := slices.ContainsFunc(r.usedOf(m.player, kept), func(v *variable) bool { return v.from == m })
	switch {
	case isSource:
		return true
	case isRepeat && m.event.Method == http.MethodGet, m.event.Method == http.MethodHead:
		return false
	case m.event.Method != http.MethodGet:
		return true
	case r.choice.WayIn == everyRequest && (!m.event.Page || m.event.Sanitised):
		// Any page of a sanitised export may have set a cookie.
		return true
	}
	isFirstToSet := func(cookie *http.Cookie) bool {
		_, err := (&http.Request{Header: m.event.Header}).Cookie(cookie.Name)
		return err != nil
	}
	return slices.ContainsFunc(cookiesSetBy(m.event), isFirstToSet)
}

// captureFromSocket puts before a player's rules those that name what the room tells it.
func (r *reading) captureFromSocket(p *player, kept map[*message]bool) {
	var rules []node
	add := func(from *message, name, place string, rule node) {
		pattern := patternOf(from)
		lacksIt := func(m *message) bool { return m.kind == from.kind && !m.document.Get(place).Exists() }
		isKey := pattern.sort == mapNode && !strings.ContainsAny(place, ":{")
		if isKey && slices.ContainsFunc(r.all((*player).heard), lacksIt) {
			pattern = pattern.with(place, text("*"))
		}
		rule = node{}.with("when", pattern).merged(rule)
		for i, other := range rules {
			if other.without("capture").flow() == rule.flow() {
				rules[i] = other.with("capture", other.get("capture").with(name, text(place)))
				return
			}
		}
		rules = append(rules, rule.with("capture", node{}.with(name, text(place))))
	}
	for _, v := range r.usedOf(p, kept) {
		if !v.isFromSocket() {
			continue
		}
		var rule node
		changes := func(m *message) bool {
			value := m.document.Get(v.place)
			return m.kind == v.from.kind && value.Exists() && value.String() != v.value
		}
		if v.from.kind.path != "" && slices.ContainsFunc(p.heard(), changes) {
			rule = rule.with("oncePer", text(v.from.kind.path))
		}
		if v.ofRoom {
			rule = rule.with("share", raw("true"))
		}
		add(v.from, v.name, v.place, rule)
	}
	written := r.textOf(p, kept)
	for _, k := range r.keepings {
		if mentions(written, k.name) {
			add(k.from, k.name, k.path, node{})
		}
	}
	r.roles[p.seat].rules = append(rules, r.roles[p.seat].rules...)
}

// writeSetup divides a player's requests between the room's setup and its own.
func (r *reading) writeSetup(p *player, requests []*message, kept map[*message]bool) {
	used := r.usedOf(p, kept)
	var sets, roomSets node
	for _, v := range used {
		if v.made != "" && v.ofRoom {
			roomSets = roomSets.with(v.name, text(v.made))
		} else if v.made != "" {
			sets = sets.with(v.name, text(v.made))
		}
	}
	var steps []node
	ofRoom := 0
	for i, m := range requests {
		step := r.stepOf(m, r.asWritten(m))
		var captures node
		for _, v := range filter(used, func(v *variable) bool { return v.from == m }) {
			captures = captures.with(v.name, text(v.place))
			if v.ofRoom {
				ofRoom = i + 1
			}
		}
		if p.seat == 0 && r.makesRoom(m) {
			ofRoom = i + 1
		}
		steps = append(steps, step.with("capture", captures))
	}
	if p.seat > 0 {
		ofRoom = 0
	}
	needsSets := slices.ContainsFunc(sets.keys, func(name string) bool {
		return mentions(list(steps[:ofRoom]...).flow()+r.cookies.flow(), name)
	})
	if ofRoom > 0 && needsSets {
		roomSets, sets = roomSets.merged(sets), node{}
	}
	if roomSets.sort != absent {
		r.roomSetup = append(r.roomSetup, node{}.with("set", roomSets))
	}
	r.roomSetup = append(r.roomSetup, steps[:ofRoom]...)
	role := &r.roles[p.seat]
	if sets.sort != absent {
		role.setup = append(role.setup, node{}.with("set", sets))
	}
	role.setup = append(role.setup, steps[ofRoom:]...)
}

// makesRoom reports whether only the host made a request, and named the room in it or was told its name.
func (r *reading) makesRoom(m *message) bool {
	isGuests := func(other *message) bool { return other.player != m.player && other.kind == m.kind }
	if len(r.players) == 1 || m.event.Method == http.MethodGet ||
		slices.ContainsFunc(r.all(func(p *player) []*message { return p.entry }), isGuests) {
		return false
	}
	return slices.ContainsFunc(r.variables[m.player], func(v *variable) bool {
		return v.ofRoom && v.from == nil && m.has(v.value)
	})
}

// wasHostFirst reports whether the host was in before any guest began, where that can matter.
func (r *reading) wasHostFirst() bool {
	host := r.players[0]
	if len(r.players) == 1 || host.socket == nil {
		return false
	}
	in := host.socket.at
	for _, welcome := range r.joined {
		if welcome.player == host {
			in = welcome.at
		}
	}
	differs := slices.ContainsFunc(r.roles[1:], func(guest role) bool {
		return list(slices.Concat(guest.rules, guest.replay)...).flow() !=
			list(slices.Concat(r.roles[0].rules, r.roles[0].replay)...).flow()
	})
	return differs && every(r.players[1:], func(p *player) bool { return p.inAt() >= in })
}
