package infer

import (
	"math"
	"slices"
	"time"

	"github.com/tidwall/gjson"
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

func (r *Recording) findTicks() {
	const fewest, slowest = 8, 600 * time.Millisecond
	heard := r.players[0].heard()
	for _, frames := range groupBy(heard, kindName) {
		usual, steady := paceOf(gapsOf(frames), 0.5)
		if len(frames) < fewest || !steady || usual > slowest || r.isOneForEachSend(frames, usual) {
			continue
		}
		r.tickKind = frames[0].kind.name
		for _, l := range frames[0].leaves {
			if steps, rises := stepsOf(frames, l); rises && frames[0].form == asJSON && !l.inList() {
				r.tickAt = l.path
				r.tickRate = roundTo(steps/(frames[len(frames)-1].at-frames[0].at).Seconds(), 2)
				if r.tickRate >= 3 {
					r.tickRate = math.Round(r.tickRate)
				}
				return
			}
		}
	}
}

// isOneForEachSend tells the answers to a steady player from a room's own frames.
func (r *Recording) isOneForEachSend(frames []*message, usual time.Duration) bool {
	const few = 3
	sends := filter(r.all((*player).sends), func(m *message) bool { return !passingKind.MatchString(m.kind.name) })
	more := len(frames) - len(sends)
	return more >= -few && more <= few+len(r.players) && r.followsSends(frames[max(0, more):], usual)
}

// followsSends reports whether nearly each of some messages came just after a send of its own.
func (r *Recording) followsSends(messages []*message, justAfter time.Duration) bool {
	const nearlyAll = 0.8
	sends := r.all((*player).sends)
	caused := 0
	for _, m := range messages {
		i := slices.IndexFunc(sends, func(send *message) bool { return send.at <= m.at && m.at-send.at < justAfter })
		if i >= 0 {
			caused++
			sends = sends[i+1:]
		}
	}
	return float64(caused) >= nearlyAll*float64(len(messages))
}

// stepsOf reports whether a number rises in every frame, by a few at a time, and by how much in all.
func stepsOf(frames []*message, l leaf) (steps float64, rises bool) {
	const mostAtOnce = 12
	last := l.value.Num
	for _, frame := range frames[1:] {
		value := frame.document.Get(l.path)
		step := value.Num - last
		if value.Type != gjson.Number || step < 1 || step > mostAtOnce || step != math.Trunc(step) {
			return 0, false
		}
		last = value.Num
	}
	return last - l.value.Num, l.isNumber()
}

func gapsOf(messages []*message) (gaps []time.Duration) {
	for _, own := range groupBy(messages, playerOf) {
		for i := 1; i < len(own); i++ {
			gaps = append(gaps, own[i].at-own[i-1].at)
		}
	}
	return gaps
}

// paceOf returns the usual gap, and whether most are within a share of it.
func paceOf(gaps []time.Duration, within float64) (usual time.Duration, steady bool) {
	const most = 0.75
	if len(gaps) == 0 {
		return 0, false
	}
	usual = slices.Sorted(slices.Values(gaps))[len(gaps)/2]
	near := filter(gaps, func(gap time.Duration) bool { return float64((gap - usual).Abs()) <= within*float64(usual) })
	return usual, usual > 0 && float64(len(near)) >= most*float64(len(gaps))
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

// findEnd looks for the first message that sounds like an end, and after which nobody played on.
func (r *Recording) findEnd() {
	const lastWordsEach = 2
	moves := filter(r.all((*player).sends), func(m *message) bool {
		return !passingKind.MatchString(m.kind.name) && m.event.Method != "GET"
	})
	seen := map[string]bool{}
	for _, m := range r.all((*player).heard) {
		earlier := filter(moves, func(move *message) bool { return move.at <= m.at })
		later := moves[len(earlier):]
		for _, sign := range signsOfEnd(m) {
			id := m.kind.name
			if sign != nil {
				id += " " + sign.path + " " + endValue(*sign).text
			}
			// A rematch, or a last word, is of a kind that the match did not have.
			playsOn := slices.ContainsFunc(later, func(move *message) bool {
				isAlike := func(other *message) bool { return other.shape() == move.shape() }
				return move.at-m.at > soon/10 && slices.ContainsFunc(earlier, isAlike)
			})
			// A word such as "draw" may also be a part of each turn, and then much follows it.
			playsOn = playsOn || len(later) > lastWordsEach*len(r.players)
			isGame := sign == nil && len(m.kind.name) > 4 && slices.Contains([]string{"game", "Game", "GAME"}, m.kind.name[:4])
			isAnswer := sign == nil && r.comesAgain(m)
			if !seen[id] && len(earlier) > 0 && (isGame || !playsOn && !isAnswer) {
				r.endAt(m, sign)
				return
			}
			seen[id] = true
		}
	}
}

// comesAgain reports whether its player heard a kind more than twice, as an answer to moves such as "done".
func (r *Recording) comesAgain(m *message) bool {
	return len(filter(m.player.heard(), func(other *message) bool { return other.kind == m.kind })) > 2
}

// signsOfEnd returns the leaves that sound like the end of a match, with nil for the message's kind.
func signsOfEnd(m *message) (signs []*leaf) {
	if endWord.MatchString(m.kind.name) {
		signs = append(signs, nil)
	}
	for _, l := range m.leaves {
		isPhase := l.isText() && endWord.MatchString(l.text()) && turnKey.MatchString(l.key())
		hasWinner := winnerKey.MatchString(l.key()) && l.value.Type != gjson.Null && l.value.Type != gjson.False &&
			l.text() != "" && l.text() != "-1" && !l.isSize
		if m.form == asJSON && !l.inList() && (isPhase || hasWinner) {
			signs = append(signs, &l)
		}
	}
	// A flag is also set in a draw, which has no winner.
	isFlag := func(sign *leaf) bool { return sign == nil || sign.value.Type == gjson.True }
	signs = append(filter(signs, isFlag), filter(signs, func(sign *leaf) bool { return !isFlag(sign) })...)
	return signs
}

func endValue(sign leaf) node {
	if sign.value.Type == gjson.True || !winnerKey.MatchString(sign.key()) {
		return literal(sign.value)
	}
	return text("*")
}

// endAt cuts the recording where the match ended.
func (r *Recording) endAt(end *message, sign *leaf) {
	r.end = end
	r.endLeaf = sign
	for _, p := range r.players {
		at := slices.IndexFunc(p.talk, func(m *message) bool { return r.isEnd(m) || m.at > end.at+soon })
		if at >= 0 {
			p.talk = p.talk[:at]
		}
		p.talk = filter(p.talk, func(m *message) bool { return !m.sent || m.at <= end.at })
	}
}

func (r *Recording) isEnd(m *message) bool {
	if r.end == nil || m.sent || m.kind.name != r.end.kind.name {
		return false
	}
	return r.endLeaf == nil || slices.ContainsFunc(signsOfEnd(m), func(sign *leaf) bool {
		return sign != nil && sign.path == r.endLeaf.path && endValue(*sign).text == endValue(*r.endLeaf).text
	})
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

// roundTo keeps so many digits of a number.
func roundTo(value float64, digits int) float64 {
	if value <= 0 {
		return 0
	}
	scale := math.Pow(10, float64(digits)-math.Ceil(math.Log10(value)))
	return math.Round(value*scale) / scale
}
