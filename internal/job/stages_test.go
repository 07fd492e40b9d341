package job

import (
	"slices"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/scenarios"
)

func TestStagesRampHoldAndSpike(t *testing.T) {
	const s = time.Second
	over := func(d time.Duration, players int) scenarios.Stage {
		return scenarios.Stage{Over: scenarios.Duration(d), Players: players}
	}
	stages := []scenarios.Stage{over(4*s, 2), over(2*s, 2), over(0, 5), over(2*s, 5), over(0, 1), over(8*s, 1)}
	for seat, want := range map[int][]swarm.Stay{0: {{From: s, To: 16 * s}}, 1: {{From: 3 * s, To: 8 * s}}, 4: {{From: 6 * s, To: 8 * s}}, 5: {}} {
		if got := staysOf(stages, seat, 16*s); !slices.Equal(got, want) {
			t.Errorf("seat %d: %v, want %v", seat, got, want)
		}
	}
}
