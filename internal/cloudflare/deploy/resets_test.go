package deploy

import (
	"testing"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare"
)

func TestARoomMayLearnOfAResetOnlyByItsSilenceTimeout(t *testing.T) {
	joined := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, test := range map[string]struct {
		silenceTimeout time.Duration
		// awake is the room's time after its players' connections were reset, of which unconnected had none.
		awake, unconnected float64
		overstays          bool
	}{
		"until its timeout":                  {5 * time.Second, 4.5, 0, false},
		"past its timeout":                   {5 * time.Second, 8, 0, true},
		"with a socket and no known timeout": {0, 100, 0, false},
		"with no socket":                     {0, 400, 300, true},
	} {
		room := Room{Joined: joined, Left: joined.Add(10 * time.Second), Linger: 2 * time.Second}
		room.AllowForResets(test.silenceTimeout)
		object := &Object{
			total: cloudflare.Counts{AwakeSeconds: 10 + test.awake, MostConnections: 3},
			spans: map[time.Time]cloudflare.Counts{joined.Add(5 * time.Minute): {AwakeSeconds: test.unconnected}},
		}
		var count Count
		count.add(object, room, estimator.Prices{RoomGB: 1})
		if overstays := count.AloneSeconds > room.Linger.Seconds(); overstays != test.overstays {
			t.Errorf("%s: alone for %g s, where %s is allowed", name, count.AloneSeconds, room.Linger)
		}
	}
}
