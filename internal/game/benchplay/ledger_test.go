package benchplay

import (
	"testing"

	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

func TestAWelcomeJustBeforeARestartDoesNotMakeUnsavedMovesALoss(t *testing.T) {
	for ticking, want := range map[bool]game.Loss{true: {Lost: 20, Allowed: 27}, false: {Lost: 20}} {
		ledger := moveLedger{ticking: ticking, acked: 27, recent: make([]netloop.Instant, 27)}
		ledger.expectRestart()
		ledger.settle([]byte(`{"moves":27}`))
		ledger.settle([]byte(`{"moves":7}`))
		if *ledger.loss != want {
			t.Errorf("ticking %v: got %+v, want %+v", ticking, *ledger.loss, want)
		}
	}
}
