package pricing

import "github.com/roomscope/roomscope/estimator"

// Holders names, by object, the call that kept it awake the longest after the players had left, such as
// "setInterval at src/room.ts:29". An object has none if that call has no line.
func (e Evidence) Holders() map[string]string {
	longest := map[string]*counter{}
	for _, c := range countersOf(e) {
		if c.quantity != awake || c.afterPlay() <= 0 {
			continue
		}
		if best := longest[c.Object]; best == nil || c.afterPlay() > best.afterPlay() {
			longest[c.Object] = c
		}
	}
	holders := map[string]string{}
	for object, c := range longest {
		if c.File != "" {
			holders[object] = c.What + " at " + estimator.Place{File: c.File, Line: c.Line}.Where()
		}
	}
	return holders
}
