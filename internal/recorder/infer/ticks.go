package infer

import (
	"math"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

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
				r.tickRate = twoDigits(steps / (frames[len(frames)-1].at - frames[0].at).Seconds())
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
