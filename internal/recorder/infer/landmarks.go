package infer

import (
	"slices"
	"time"
)

// landmarks are the messages that mean something in any game. They are the same in every reading.
type landmarks struct {
	// joined has one message of each kind that let a player in, and refusals one of each that said no.
	joined, refusals []*message
	// end is the message that ended the match, and endLeaf its value that said so, unless its kind did.
	end     *message
	endLeaf *leaf
	// tickKind, tickAt and tickRate are empty for a room that sends no numbered frames.
	tickKind, tickAt string
	tickRate         float64
	length           time.Duration
	// retried is a refusal after which a random move is made again, or nil.
	retried *message
}

// soon is the longest that a room takes to answer.
const soon = time.Second

func (r *Recording) findLandmarks() {
	r.noteLobbyPolls()
	r.findTicks()
	r.dropRefused()
	r.findEnd()
	for _, p := range r.players {
		if welcome := r.welcomeOf(p); welcome != nil {
			r.joined = append(r.joined, welcome)
		}
	}
	if len(r.joined) < len(r.players) {
		r.joined = nil
	}
	for _, m := range r.all(func(p *player) []*message { return p.talk }) {
		isMove := m.sent && m.kind.name == "cursor"
		if m.kind.name != r.tickKind && (isMove || !passingKind.MatchString(m.kind.name)) {
			r.length = m.at - r.players[0].inAt()
		}
	}
	if r.end != nil {
		r.length = r.end.at - r.players[0].inAt()
	}
}

// dropRefused takes out the moves that the room refused, and its refusals.
func (r *Recording) dropRefused() {
	for _, p := range r.players {
		var kept []*message
		lastSend := -1
		for _, m := range p.talk {
			if m.sent {
				lastSend = len(kept)
			}
			if m.sent || !m.isError() {
				kept = append(kept, m)
				continue
			}
			if lastSend >= 0 && m.at-kept[lastSend].at < soon {
				kept = slices.Delete(kept, lastSend, lastSend+1)
			}
			lastSend = -1
			r.refusals = append(r.refusals, m)
		}
		p.talk = kept
	}
}

// welcomeOf returns the message that let a player in, or nil if none came at once.
func (r *Recording) welcomeOf(p *player) *message {
	const fewFirst = 4
	if p.socket == nil {
		return nil
	}
	asked := p.socket.at
	if len(p.opening) > 0 {
		asked = p.opening[len(p.opening)-1].at
	}
	firstMove := slices.IndexFunc(p.talk, func(m *message) bool { return m.sent })
	if firstMove < 0 {
		firstMove = len(p.talk)
	}
	first := filter(p.talk[:min(firstMove, fewFirst)],
		func(m *message) bool { return m.at-asked < 3*soon && !r.isSomeonesDoing(m, asked) })
	if i := slices.IndexFunc(first, func(m *message) bool { return welcomeKind.MatchString(m.kind.name) }); i >= 0 {
		return first[i]
	}
	if i := slices.IndexFunc(first, func(m *message) bool { return m.at >= asked }); i >= 0 {
		return first[i]
	}
	return nil
}

// isSomeonesDoing reports whether another player came or moved between a time and a message, and not at once.
func (r *Recording) isSomeonesDoing(m *message, since time.Duration) bool {
	const atOnce = 100 * time.Millisecond
	others := r.all(func(p *player) []*message { return slices.Concat(p.wayIn(), p.sends()) })
	return m.at-since > atOnce && slices.ContainsFunc(others, func(other *message) bool {
		return other.player != m.player && other.at <= m.at && m.at-other.at < atOnce
	})
}
