package infer

import (
	"slices"
	"strings"
)

// On a board, a random move may hit a cell that is taken. If the room says so, a player can simply try another.

// Retrying returns the recording as read by players who make a random move again when they get a refusal, which is a
// Comparison's. It returns nil where that cannot help: with no end to reach, nothing would show that they get on.
func (r *Recording) Retrying(refusal string) *Recording {
	m := parse([]byte(refusal), false, false, "")
	if r.end == nil || m.form != asJSON || m.kind.path == "" {
		return nil
	}
	retrying := *r
	retrying.retried = m
	return &retrying
}

// reasonsOf returns the texts of a refusal that would be the same for another move.
func reasonsOf(refusal *message) []leaf {
	return filter(refusal.leaves, func(l leaf) bool {
		isGeneral := l.isText() && !looksLikeID(l.text()) && !strings.ContainsAny(l.text(), "0123456789*")
		return isGeneral && len(l.steps) == 1
	})
}

func (r *Recording) isRetried(m *message) bool {
	return r.retried != nil && m.kind == r.retried.kind && every(reasonsOf(r.retried), func(l leaf) bool {
		return m.document.Get(l.path).Str == l.text()
	})
}

// withRetry returns the rule for a random move, and another that makes it again when it is refused.
func (r *reading) withRetry(rule node) []node {
	if r.retried == nil || strings.Contains(rule.flow(), "msg.") {
		return []node{rule}
	}
	refusal := patternOf(r.retried)
	if reply := rule.get("reply"); reply.get("when").sort != absent {
		rule = rule.with("reply", reply.with("when", list(reply.get("when"), refusal)))
	}
	for _, l := range reasonsOf(r.retried) {
		refusal = refusal.with(l.path, literal(l.value))
	}
	again := rule.without("oncePer").with("when", refusal).with("after", raw("50ms"))
	again.comment = "a random move was refused, so try another"
	return []node{rule, again}
}

// sideOf returns the size of the smallest list in the room's state of which some whole numbers could be places, or 0.
// A player who tries again can use all of a board, where the recorded moves may leave no way to win.
func (r *Recording) sideOf(most float64) (side float64) {
	heard := r.players[0].heard()
	for _, m := range slices.Backward(heard[max(0, len(heard)-len(r.players)-1):]) {
		for _, l := range m.leaves {
			if size := l.value.Num; l.isSize && size > most && size <= 2*most+2 && (side == 0 || size < side) {
				side = size
			}
		}
	}
	return side
}
