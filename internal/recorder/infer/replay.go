package infer

import (
	"fmt"
	"slices"
	"strconv"
)

// Of a player's moves, a replay keeps so many: of a match that ends, and of play that does not.
const (
	longestReplay = 150
	sampleReplay  = 20
)

// replay writes a player's sends in their order, each after the message that came before it.
func (r *reading) replay(p *player, sends []*message) {
	most := sampleReplay
	if r.end != nil {
		most = longestReplay
	}
	if len(sends) > most {
		r.notes = append(r.notes, fmt.Sprintf("Only the first %d of player %d's %d moves are replayed.",
			most, p.number, len(sends)))
		sends = sends[:most]
	}
	// waited is where in the talk the last step's message is, and last when that step was taken.
	waited, last := -1, p.inAt()
	for i, send := range sends {
		var step node
		var causes []*message
		if cause := r.causeOf(sends, i, p.talk[waited+1:]); cause != nil {
			at := slices.Index(p.talk, cause)
			alike := filter(p.talk[waited+1:at], func(m *message) bool { return !m.sent && m.kind == cause.kind })
			conditions, left := r.narrow([]*message{cause}, alike, counting)
			step = step.with("when", patternOf(cause, conditions...))
			if len(left) > 0 {
				step = step.with("times", raw(strconv.Itoa(len(left)+1)))
			}
			causes = []*message{cause}
			waited, last = at, max(last, cause.at)
		}
		sets := r.nameMadeIDs(send)
		f := &filling{reading: r, sends: []*message{send}, causes: causes, exact: true}
		step = step.with("after", thinkingTime(send.at-last)).with("set", sets).merged(f.step())
		alike := filter(r.all((*player).sends), func(m *message) bool { return m.shape() == send.shape() })
		r.roles[p.seat].replay = append(r.roles[p.seat].replay, step.with("reply", r.replyTo(alike, "")))
		last = send.at
	}
}

// causeOf returns the message that one of a replay's sends waits for, or nil. It is among those not yet passed.
func (r *reading) causeOf(sends []*message, index int, unpassed []*message) *message {
	for _, m := range slices.Backward(since(sends, index)) {
		name := m.kind.name
		if !r.noise[name] && name != r.tickKind && !passingKind.MatchString(name) {
			return m
		}
		// Of messages that come all the time, one counts if it is the first to say something.
		earlier := filter(unpassed[:max(0, slices.Index(unpassed, m))], func(other *message) bool {
			return !other.sent && other.kind == m.kind
		})
		conditions, left := r.narrow([]*message{m}, earlier, counting)
		if len(conditions) > 0 && len(left) == 0 && !passingKind.MatchString(name) {
			return m
		}
	}
	return nil
}
