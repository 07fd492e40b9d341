package pricing

import "fmt"

// HolderOf names the call that kept an object awake the longest after the players had left, such as
// "setInterval at src/room.ts:29". It is empty if that call has no line.
func (e Evidence) HolderOf(object string) (holder string) {
	var longest float64
	for _, c := range countersOf(e) {
		if c.Object != object || c.quantity != awake || c.afterPlay() <= longest {
			continue
		}
		longest = c.afterPlay()
		holder = ""
		if c.File != "" {
			holder = fmt.Sprintf("%s at %s:%d", c.What, c.File, c.Line)
		}
	}
	return holder
}
