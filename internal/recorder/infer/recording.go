// Package infer turns a recording into the scenario that a person would have written.
//
// A recording can be read in several ways: a move may be random or a script, and a name may be free or have a form.
// Read gives one Draft for each Choice, and Compare says whether the play of one went as the recording did.
package infer

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/recorder/tape"
)

// Recording is a tape, taken apart.
type Recording struct {
	// players has the host first.
	players []*player
	began   time.Time
	code    string
	decoder decoder
	// Notes says what was left out.
	Notes []string

	landmarks
}

// player is what one browser did.
type player struct {
	seat int
	// number is its place on the tape, from 1.
	number int
	// entry is its requests before it played, pages included. socket is nil if it played over HTTP.
	entry  []*message
	socket *message
	// firstPoll is when one with no socket began to play.
	firstPoll time.Duration
	// opening is what it sent as soon as its socket was open, and talk all else in both directions.
	opening, talk []*message
}

// ErrNothingPlayed is for a tape with no player.
var ErrNothingPlayed = errors.New("nothing was recorded: no player opened a WebSocket or kept calling the game")

// Study takes a tape apart.
func Study(recorded *tape.Tape) (*Recording, error) {
	events := recorded.Events()
	if len(events) == 0 {
		return nil, ErrNothingPlayed
	}
	r := &Recording{began: events[0].At, code: recorded.Code(), decoder: decoderFor(events)}
	byPlayer := map[int][]tape.Event{}
	for _, event := range events {
		byPlayer[event.Player] = append(byPlayer[event.Player], event)
	}
	for _, number := range slices.Sorted(maps.Keys(byPlayer)) {
		if p := r.readPlayer(number+1, byPlayer[number]); p != nil {
			r.players = append(r.players, p)
		}
	}
	if len(r.players) == 0 {
		return nil, ErrNothingPlayed
	}
	if hasSocket := func(p *player) bool { return p.socket != nil }; slices.ContainsFunc(r.players, hasSocket) {
		// The others only looked at the game's pages.
		r.players = slices.DeleteFunc(r.players, func(p *player) bool { return !hasSocket(p) })
	}
	slices.SortStableFunc(r.players, func(a, b *player) int { return cmp.Compare(a.inAt(), b.inAt()) })
	r.seat(0)
	r.findLandmarks()
	if len(r.all(func(p *player) []*message { return slices.Concat(p.opening, p.sends()) })) == 0 {
		r.Notes = append(r.Notes, "No player made a move, so the scenario only connects.")
	}
	if host := r.read(Choice{}).host(); host != nil {
		r.seat(host.seat)
	}
	return r, nil
}

// seat puts one player first.
func (r *Recording) seat(host int) {
	first := r.players[host]
	r.players = slices.Insert(slices.Delete(r.players, host, host+1), 0, first)
	for seat, p := range r.players {
		p.seat = seat
	}
}

// Players is how many played.
func (r *Recording) Players() int { return len(r.players) }

// inAt is when it began to play.
func (p *player) inAt() time.Duration {
	if p.socket != nil {
		return p.socket.at
	}
	return p.firstPoll
}

// readPlayer returns nil for one who did not play.
func (r *Recording) readPlayer(number int, events []tape.Event) *player {
	p := &player{number: number}
	main := r.mainSocket(number, events)
	inJar := map[string]bool{}
	var all []*message
	for _, event := range events {
		var m *message
		switch {
		case event.Kind == tape.Request && event.Method != http.MethodOptions,
			event.Kind == tape.Open && event.Socket == main:
			m = parseRequest(event, inJar)
			for _, cookie := range cookiesSetBy(event) {
				inJar[cookie.Name] = true
			}
		case event.Kind != tape.Request && event.Socket == main:
			m = parse(event.Data, event.Binary, event.Kind == tape.Send, r.decoder)
		}
		failed := event.Status >= http.StatusBadRequest || event.Status < http.StatusOK
		if m == nil || event.Kind == tape.Request && failed {
			continue
		}
		m.event, m.player, m.at = event, p, event.At.Sub(r.began)
		if m.answer != nil {
			m.answer.event, m.answer.player, m.answer.at = event, p, event.Answered.Sub(r.began)
		}
		all = append(all, m)
	}
	if main >= 0 {
		p.splitAtSocket(all)
	} else if !p.splitAtPolling(all) {
		return nil
	}
	return p
}

// mainSocket is the one on which a player said the most, or -1. A scenario's player has only one.
func (r *Recording) mainSocket(number int, events []tape.Event) int {
	const sendWeight = 100
	weights := map[int]int{}
	main := -1
	for _, event := range events {
		switch {
		case event.Kind == tape.Open && event.Status < http.StatusBadRequest:
			weights[event.Socket] = 1
		case event.Kind == tape.Send:
			weights[event.Socket] += sendWeight
		case event.Kind == tape.Receive:
			weights[event.Socket]++
		default:
			continue
		}
		if weights[event.Socket] >= weights[main] {
			main = event.Socket
		}
	}
	used := 0
	for _, weight := range weights {
		if weight > sendWeight {
			used++
		}
	}
	if used > 1 {
		r.Notes = append(r.Notes, "Player "+format.Count(number)+" sent on "+format.Plural(used, "socket")+
			", and only the busiest was read. A bot can have several.")
	}
	return main
}

func (p *player) splitAtSocket(all []*message) {
	at := slices.IndexFunc(all, func(m *message) bool { return m.event.Kind == tape.Open })
	p.entry, p.socket = all[:at], all[at]
	times := countShapes(all)
	var heard []*message
	for _, m := range all[at+1:] {
		const atOnce = 300 * time.Millisecond
		isFirst := len(heard) == 0 || m.at-p.socket.at < atOnce && joinKind.MatchString(m.kind.name) && !m.repeats(heard)
		switch {
		case m.event.Page, m.event.Method == http.MethodGet && times[m.shape()] < fewestPolls:
		case m.event.Kind == tape.Send && isFirst && times[m.shape()] == 1 && len(p.talk) == len(heard):
			p.opening = append(p.opening, m)
		default:
			p.talk = append(p.talk, m)
			if !m.sent {
				heard = append(heard, m)
			}
		}
	}
}

// fewestPolls is how often a GET must be made to be part of the play.
const fewestPolls = 3

// splitAtPolling is for a player with no socket, whose play begins with the request that it repeats the most.
func (p *player) splitAtPolling(all []*message) bool {
	times := countShapes(all)
	if len(times) == 0 {
		return false
	}
	poll := format.ByCount(times)[0]
	at := slices.IndexFunc(all, func(m *message) bool { return m.shape() == poll })
	if times[poll] < fewestPolls || all[at].event.Page {
		return false
	}
	p.entry = all[:at]
	p.firstPoll = all[at].at
	for _, m := range all[at:] {
		if !m.event.Page && (m.event.Method != http.MethodGet || times[m.shape()] >= fewestPolls) {
			p.talk = append(p.talk, m)
			if len(m.answer.leaves) > 0 {
				p.talk = append(p.talk, m.answer)
			}
		}
	}
	slices.SortStableFunc(p.talk, func(a, b *message) int { return cmp.Compare(a.at, b.at) })
	return true
}

func countShapes(all []*message) map[string]int64 {
	times := map[string]int64{}
	for _, m := range all {
		if m.sent {
			times[m.shape()]++
		}
	}
	return times
}

// repeats reports whether a send has an id that one of some messages had.
func (m *message) repeats(heard []*message) bool {
	return slices.ContainsFunc(m.leaves, func(l leaf) bool {
		return looksLikeID(l.text()) && slices.ContainsFunc(heard, func(other *message) bool { return other.has(l.text()) })
	})
}

func (m *message) has(text string) bool {
	return slices.ContainsFunc(m.leaves, func(l leaf) bool { return !l.isSize && l.text() == text })
}

func (p *player) heard() []*message { return filter(p.talk, func(m *message) bool { return !m.sent }) }
func (p *player) sends() []*message { return filter(p.talk, func(m *message) bool { return m.sent }) }

// wayIn is all that it sent to get in.
func (p *player) wayIn() []*message {
	if p.socket == nil {
		return p.entry
	}
	return slices.Concat(p.entry, []*message{p.socket}, p.opening)
}

// all returns some of each player's messages, in the order of time.
func (r *Recording) all(of func(*player) []*message) (messages []*message) {
	for _, p := range r.players {
		messages = append(messages, of(p)...)
	}
	slices.SortStableFunc(messages, func(a, b *message) int { return cmp.Compare(a.at, b.at) })
	return messages
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// groupBy keeps the order in which the keys first come.
func groupBy[K comparable](messages []*message, key func(*message) K) (groups [][]*message) {
	places := map[K]int{}
	for _, m := range messages {
		place, known := places[key(m)]
		if !known {
			place = len(groups)
			places[key(m)] = place
			groups = append(groups, nil)
		}
		groups[place] = append(groups[place], m)
	}
	return groups
}

func kindName(m *message) string  { return m.kind.name }
func playerOf(m *message) *player { return m.player }
