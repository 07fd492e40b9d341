package infer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// roomValues finds what names the room, among all that every player sent on its way in.
func (r *reading) roomValues() map[string]bool {
	rooms := map[string]bool{}
	var guess string
	for _, m := range r.players[0].wayIn() {
		for _, l := range m.leaves {
			value := l.text()
			sentIt := func(p *player) bool {
				return slices.ContainsFunc(p.wayIn(), func(other *message) bool { return other.has(value) })
			}
			switch {
			case !l.isText() && !l.isNumber() || value == "" || l.path == m.kind.path || m.event.Page:
			case r.choice.WayIn == fixedRoom && !looksLikeID(value) || !every(r.players, sentIt):
			case namesRoom(m, l):
				rooms[value] = true
			case r.mayNameRoom(m, l):
				guess = value
			}
		}
	}
	// The other words of a path are its route, or the folder that the game is in.
	if len(rooms) == 0 && guess != "" {
		rooms[guess] = true
	}
	return rooms
}

// usualRoom is a word that is a room's name where a room's name goes, and a route elsewhere.
var usualRoom = regexp.MustCompile(`(?i)^(lobby|main|room|game|table|arena)$`)

// namesRoom is true of a value whose form or place says that it is a room's name.
func namesRoom(m *message, l leaf) bool {
	if !inPath(m, l) {
		return roomKey.MatchString(l.key())
	}
	value := l.text()
	inParty := m.document.Get("path.0").Str == "parties" && indexOf(l) == 2
	inPlace := inParty || roomWord.MatchString(keyOf(m, l))
	switch {
	case m != m.player.socket:
		return false
	case isRoute(value):
		return inPlace && usualRoom.MatchString(value)
	}
	return inPlace || looksLikeID(value) || shortCode.MatchString(value)
}

// mayNameRoom is true of a word in the socket's path that is its last, is in the page's address, or was typed.
func (r *reading) mayNameRoom(m *message, l leaf) bool {
	value := l.text()
	if m != m.player.socket || !inPath(m, l) || isRoute(value) {
		return false
	}
	isLast := !m.document.Get("path." + strconv.Itoa(1+indexOf(l))).Exists()
	onPage := slices.ContainsFunc(m.player.entry, func(page *message) bool { return page.event.Page && page.has(value) })
	wasTyped := r.code != "" && !strings.Contains(r.code, value)
	return onPage || wasTyped || isLast && (indexOf(l) > 0 || r.choice.WayIn == shapedNames)
}

func isRoute(segment string) bool {
	return routeWord.MatchString(segment) || roomWord.MatchString(segment)
}

// noteOneRoom warns if nothing sets one room of the scenario apart from the next.
func (r *reading) noteOneRoom() {
	namesOne := func(v *variable) bool { return v.ofRoom || v.from != nil && !v.isFromSocket() }
	if !slices.ContainsFunc(r.players, func(p *player) bool { return slices.ContainsFunc(r.variables[p], namesOne) }) {
		r.notes = append(r.notes, "Nothing that the players sent names a room. Unless the game seats them by itself, "+
			"all the scenario's rooms are one: put {room} where its name goes.")
	}
}
