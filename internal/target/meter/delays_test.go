package meter

import (
	"testing"
	"time"
)

func TestADelayCountsOnlyInTheTimeThatItTouches(t *testing.T) {
	start := time.Now()
	at := func(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }
	var kept delays
	for _, drain := range [][2]int{{0, 1}, {1, 6}, {6, 8}, {9, 9}, {10, 10}} {
		kept.pending = at(drain[0])
		kept.end(at(drain[1]))
	}
	for since, want := range map[int]time.Duration{0: 5 * time.Second, 7: 2 * time.Second, 9: 0} {
		if got := kept.longestSince(at(since), at(11)); got != want {
			t.Errorf("since %d s: %s, want %s", since, got, want)
		}
	}
	kept.pending = at(11)
	if got := kept.longestSince(at(9), at(14)); got != 3*time.Second || len(kept.slowest) != 3 {
		t.Errorf("with a drain under way: %s, from %d kept", got, len(kept.slowest))
	}
}
