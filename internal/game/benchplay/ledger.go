package benchplay

import (
	"time"

	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/protocol/jsonscan"
	"github.com/roomscope/roomscope/internal/protocol/tickflare"
	"github.com/roomscope/roomscope/internal/protocol/tickflare/tickplay"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// unsavedFor is the bench's save interval, with a second for the acks that were on their way.
const unsavedFor = 6 * time.Second

// moveLedger sets the moves that a room acknowledged against the count that it
// shows after a restart. Where it cannot be sure of an ack it leaves it out, so
// it never reports a loss that did not happen. It lives on the room's loop.
type moveLedger struct {
	ticking bool
	// life counts restarts. An ack counts only on a connection of the current life.
	life  int
	acked int64
	// recent has the times of the acks that may not have been saved yet. A welcome does not empty it, since it may
	// have come from the old room, to a player who returned just before the restart.
	recent   []netloop.Instant
	expected bool
	loss     *game.Loss
}

func (l *moveLedger) expectRestart() { l.expected, l.loss = true, nil }

func (l *moveLedger) listener() tickplay.Listener {
	life, welcomed := 0, false
	return func(p *swarm.Player, frame *tickflare.Frame, acked bool) {
		switch {
		case frame.Kind == tickflare.Welcome:
			// Only a player with a good link who never leaves is welcomed twice because of a restart.
			if welcomed && p.Role.Link == nil && p.Role.Churn == 0 && (l.expected || p.Alone()) {
				l.settle(frame.Body)
			}
			life, welcomed = l.life, true
		case acked && life == l.life:
			l.acked++
			l.recent = append(l.recent, p.HeardAt())
			for p.HeardAt().Sub(l.recent[0]) > unsavedFor {
				l.recent = l.recent[1:]
			}
		}
	}
}

func (l *moveLedger) settle(state []byte) {
	var moves uint64
	var found bool
	_ = jsonscan.Fields(state, func(key, value []byte) {
		if string(key) == "moves" {
			moves, found = jsonscan.Uint(value)
		}
	})
	if found && l.acked > 0 {
		l.loss = &game.Loss{Lost: max(0, l.acked-int64(moves))}
		if l.ticking {
			l.loss.Allowed = int64(len(l.recent))
		}
	}
	l.acked = min(l.acked, int64(moves))
	l.expected = false
	l.life++
}
