package swarm_test

import (
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/badlink"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

func TestACommandIsIgnoredOnlyIfTheRoomHadTimeToAnswer(t *testing.T) {
	leave := func(game *table) { game.Leave() }
	for name, test := range map[string]struct {
		role    swarm.Role
		waited  time.Duration
		then    func(*table)
		ignored int64
	}{
		"a long wait":        {waited: swarm.Patience, then: leave, ignored: 1},
		"the player left":    {then: leave},
		"a bad link":         {role: swarm.Role{Link: &badlink.Profile{}}, waited: swarm.Patience, then: leave},
		"the match ended":    {then: func(game *table) { game.close(websocket.StatusNormalClosure, "over") }},
		"the room restarted": {waited: swarm.Patience, then: func(game *table) { game.ExpectRestart(); game.close(websocket.StatusServiceRestart) }},
	} {
		game := newTable(t, test.role, 1)
		game.Join(t.Context())
		game.Do(func(players []*swarm.Player) {
			players[0].Send(swarm.Command{ID: players[0].NextID(), Due: netloop.Now().Add(-test.waited)})
		})
		test.then(game)
		report := game.Finish()
		if commands := game.seen().Commands; commands.Unanswered != 1 || commands.Ignored != test.ignored || report.Ignored != test.ignored {
			t.Errorf("%s: %+v", name, commands)
		}
	}
}
