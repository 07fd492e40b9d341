package swarm

import (
	"testing"
	"time"
)

func TestACountdownIsNoPartOfATickRate(t *testing.T) {
	for countdown, want := range map[time.Duration]time.Duration{
		4 * time.Second:        16 * time.Second,
		200 * time.Millisecond: 20 * time.Second,
		// Too little is left to take a rate from.
		19500 * time.Millisecond: 20 * time.Second,
	} {
		seen := observed{presentFor: 20 * time.Second, countdown: countdown}
		if got := seen.ratedFor(); got != want {
			t.Errorf("after a countdown of %v, rated for %v", countdown, got)
		}
	}
}
