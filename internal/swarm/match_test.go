package swarm_test

import (
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/swarm"
)

func TestAPlayerIsLostOnlyBeforeTheMatchEnds(t *testing.T) {
	for word, lost := range map[string]bool{"over": false, "your turn": true} {
		game := newTable(t, swarm.Role{}, 2)
		game.Join(t.Context())
		game.close(websocket.StatusNormalClosure, word)
		game.close(websocket.StatusNormalClosure)
		if flags := game.Finish().Flags; (flags[finding.PlayersLost] != nil) != lost {
			t.Errorf("closed after %q: %+v", word, flags)
		}
	}
}

func TestAMatchThatHasEndedNeedNotRecover(t *testing.T) {
	for name, story := range map[string]func(*table){
		"before the restart": func(game *table) {
			game.close(websocket.StatusServiceRestart, "over")
			game.ExpectRestart()
			game.close(websocket.StatusServiceRestart)
		},
		"during it": func(game *table) {
			game.ExpectRestart()
			game.close(websocket.StatusServiceRestart)
			game.close(websocket.StatusServiceRestart, "over")
		},
	} {
		game := newTable(t, swarm.Role{Reconnect: true}, 2)
		game.Join(t.Context())
		story(game)
		recovery := game.AwaitRecovery(t.Context(), time.Second)
		if _, census := game.swarm.Sample(); recovery.Players != 0 || recovery.Missing != 0 || census.Joining != 0 {
			t.Errorf("ended %s: %+v, with %d still trying to return", name, recovery, census.Joining)
		}
		game.Finish()
	}
}

func TestOnlyARoomThatHadTickedMustTickAgain(t *testing.T) {
	for name, test := range map[string]struct {
		words   []string
		wait    time.Duration
		missing int
	}{
		"still in its lobby": {[]string{"again"}, time.Minute, 0},
		"ticks again":        {[]string{"tick", "tick", "again", "tick"}, time.Minute, 0},
		"ticks no more":      {[]string{"tick", "tick", "again"}, 300 * time.Millisecond, 1},
	} {
		game := newTableOf(t, swarm.RoomSpec{TicksPerSecond: 10}, swarm.Role{}, 1)
		game.Join(t.Context())
		game.ExpectRestart()
		game.say(test.words...)
		if recovery := game.AwaitRecovery(t.Context(), test.wait); recovery.Players != 1 || recovery.Missing != test.missing {
			t.Errorf("%s: %+v", name, recovery)
		}
		game.Finish()
	}
}
