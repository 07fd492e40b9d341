package script

import (
	"strings"
	"unicode"

	"github.com/roomscope/roomscope/internal/target/meter"
)

// shortestClaim keeps a captured count or flag from being taken for a room's name.
const shortestClaim = 2

// claim notes a name by which the game may know this room or one of its players.
func (t *Table) claim(name string) {
	if len(name) >= shortestClaim {
		t.claimMutex.Lock()
		defer t.claimMutex.Unlock()
		t.claims[strings.ToLower(name)] = true
	}
}

// Owns reports whether an object is this room's: its id, or a whole part of its name, is the
// room's name, something that its set-up captured, or one of its players' ids or addresses.
func (t *Table) Owns(object meter.Object) bool {
	t.claimMutex.Lock()
	defer t.claimMutex.Unlock()
	const longestName = 256
	name := strings.ToLower(object.Name[:min(len(object.Name), longestName)])
	starts, ends := []int{0}, []int{}
	for i, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			starts, ends = append(starts, i+1), append(ends, i)
		}
	}
	for _, end := range append(ends, len(name)) {
		for _, start := range starts {
			if start < end && t.claims[name[start:end]] {
				return true
			}
		}
	}
	return t.claims[object.ID]
}
