package infer

import (
	"slices"
	"time"
)

// answersTo returns the message that answered each of some sends of one kind, or nil if the room gives no answer.
func (r *Recording) answersTo(sends []*message) (answers []*message) {
	const most = 0.7
	if sends[0].form == asRequest {
		return nil
	}
	others := r.all((*player).sends)
	var firsts []*message
	for _, send := range sends {
		if heard := r.heardAfter(send); len(heard) > 0 {
			// What another player did meanwhile may be the cause.
			isOthers := func(m *message) bool {
				return m.player != send.player && m.at > send.at && m.at <= heard[0].at
			}
			if !slices.ContainsFunc(others, isOthers) {
				firsts = append(firsts, heard[0])
			}
		}
	}
	for _, alike := range groupBy(firsts, kindName) {
		if float64(len(alike)) < most*float64(len(sends)-r.endedBy(sends)) {
			continue
		}
		for _, send := range sends {
			heard := filter(r.heardAfter(send), func(m *message) bool { return m.kind == alike[0].kind })
			if len(heard) > 0 {
				answers = append(answers, heard[0])
			} else if !r.isLast(send) {
				return nil
			}
		}
		return answers
	}
	return nil
}

// heardAfter returns what a send's player heard soon after it, frames aside.
func (r *Recording) heardAfter(send *message) (heard []*message) {
	const atOnce = 500 * time.Millisecond
	talk := send.player.talk
	for _, m := range talk[slices.Index(talk, send)+1:] {
		if m.at-send.at > atOnce {
			break
		}
		if !m.sent && m.at >= send.at && m.kind.name != r.tickKind {
			heard = append(heard, m)
		}
	}
	return heard
}

// isLast reports whether the match or the recording ended before a send could be answered.
func (r *Recording) isLast(send *message) bool {
	talk := send.player.talk
	return len(talk) == 0 || talk[len(talk)-1] == send || r.end != nil && r.end.at-send.at < soon/4
}

func (r *Recording) endedBy(sends []*message) int { return len(filter(sends, r.isLast)) }

// replyTo says how to tell the answer to some sends, which are numbered at idSlot unless that is empty.
func (r *reading) replyTo(sends []*message, idSlot string) node {
	if numberedPrefix.MatchString(sends[0].prefix) {
		return node{}.with("when", text("43"+numberedPrefix.ReplaceAllString(sends[0].prefix, "${1}")[2:]+"{id}[*"))
	}
	if path := r.echoOf(sends, idSlot); path != "" {
		return node{}.with("idAt", text(path))
	}
	if pattern := r.echoInList(sends, idSlot); pattern.sort != absent {
		return node{}.with("when", pattern)
	}
	answers := r.answersTo(sends)
	if answers == nil {
		return node{}
	}
	alike := filter(r.all((*player).heard), func(m *message) bool {
		return m.kind == answers[0].kind && !slices.Contains(answers, m)
	})
	conditions, _ := r.narrow(answers, alike, personal)
	// Whose turn it is afterwards may be another in the next match.
	conditions = filter(conditions, func(c condition) bool {
		return c.value.sort == textNode && !turnKey.MatchString(c.steps[len(c.steps)-1]) && isSeat(c.value.text) == 0
	})
	return node{}.with("when", patternOf(answers[0], conditions...))
}

// echoOf returns the path at which the room repeats the number of each send, or "".
func (r *reading) echoOf(sends []*message, idSlot string) string {
	isSingle := func(l leaf) bool { return !l.inList() }
	echo, _ := r.commonEcho(sends, idSlot, isSingle, func(l leaf) string { return l.path })
	return echo.path
}

// echoInList returns a pattern for a room that answers several sends in one message, each in an item of a list.
func (r *reading) echoInList(sends []*message, idSlot string) node {
	isInItem := func(l leaf) bool { return l.inList() && l.firstList == l.lastList && l.lastList < len(l.steps)-1 }
	around := func(l leaf) string { return pathOf(l.steps[:l.lastList]) + " " + pathOf(l.steps[l.lastList+1:]) }
	echo, found := r.commonEcho(sends, idSlot, isInItem, around)
	id, _ := sends[0].leafAt(idSlot)
	if !found {
		return node{}
	}
	item := node{}.withAt(echo.steps[echo.lastList+1:], text(counterIn([]sample{{sends[0], id, 0}})))
	return node{}.withAt(echo.steps[:echo.lastList], list(item))
}

// commonEcho returns a leaf, of those that fit, at whose place the room repeated the number of every send.
func (r *reading) commonEcho(
	sends []*message, idSlot string, fits func(leaf) bool, place func(leaf) string,
) (leaf, bool) {
	var common []leaf
	for i, send := range filter(sends, func(m *message) bool { return !r.isLast(m) }) {
		id, has := send.leafAt(idSlot)
		if !has {
			return leaf{}, false
		}
		echoes := filter(r.echoesOf(send, id), fits)
		if i == 0 {
			common = echoes
		}
		common = filter(common, func(l leaf) bool {
			return slices.ContainsFunc(echoes, func(echo leaf) bool { return place(echo) == place(l) })
		})
	}
	if len(common) == 0 {
		return leaf{}, false
	}
	return common[0], true
}

// echoesOf returns the leaves that repeat a send's number in what its player heard next. A number tells an answer from
// other messages, so it may come later than one that has none.
func (r *Recording) echoesOf(send *message, id leaf) (echoes []leaf) {
	talk := send.player.talk
	for _, m := range talk[slices.Index(talk, send)+1:] {
		if m.at-send.at > 2*soon {
			break
		}
		if !m.sent && m.form == asJSON && m.kind.name != r.tickKind {
			echoes = append(echoes, filter(m.leaves, func(l leaf) bool {
				return l.text() == id.text() && !l.isSize && (l.key() == id.key() || echoKey.MatchString(l.key()))
			})...)
		}
	}
	return echoes
}
