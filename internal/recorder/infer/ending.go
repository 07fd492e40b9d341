package infer

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// findEnd looks for the first message that sounds like an end, and after which nobody played on.
func (r *Recording) findEnd() {
	const lastWordsEach = 2
	moves := filter(r.all((*player).sends), func(m *message) bool {
		return !passingKind.MatchString(m.kind.name) && m.event.Method != http.MethodGet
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
			isGame := sign == nil && strings.HasPrefix(strings.ToLower(m.kind.name), "game")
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
