package swarm

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// Recovery is how a room came back from a restart.
type Recovery struct {
	// At is when the last player was playing again.
	At netloop.Instant
	// Players had a match to come back to, of whom Missing did not come back in time.
	Players, Missing int
	// Refusals has, for each missing player whom the room has not let in, the reason.
	Refusals []string
	// HeldBack is set if a bot was waited for in vain, so that At tells of that wait and not of the room.
	HeldBack bool
}

// ExpectRestart must come before a restart. Until AwaitRecovery ends, no wait counts as a stall.
func (r *Room) ExpectRestart() {
	r.Do(func(players []*Player) {
		r.excusedUntil = netloop.Never
		r.recovery = Recovery{}
		for _, p := range players {
			p.restart = notRestarting
			if p.In() && p.isConnected() && !p.flight.finished && !r.matchEnded() {
				p.restart = awaitingWelcome
				r.recovery.Players++
			}
		}
		r.recovery.Missing = r.recovery.Players
	})
}

// AwaitRecovery waits until every player has been welcomed again and, in a room that had ticked, has seen a new tick.
func (r *Room) AwaitRecovery(ctx context.Context, timeout time.Duration) (recovery Recovery) {
	r.await(ctx, r.loop.Now().Add(timeout), func() bool { return r.recovery.Missing == 0 })
	r.Do(func(players []*Player) {
		recovery = r.recovery
		for _, p := range players {
			if reason := p.refusalOfReturn(); p.restart != notRestarting && reason != "" {
				recovery.Refusals = append(recovery.Refusals, reason)
			}
		}
		if recovery.Missing == 0 {
			r.excusedUntil = r.loop.Now()
		}
	})
	return recovery
}

// WaitedInVain records that the player's bot was given OwnReturn to reconnect by itself, and did not.
func (p *Player) WaitedInVain() {
	if p.restart != notRestarting {
		p.room.recovery.HeldBack = true
	}
}

type restartStep uint8

const (
	notRestarting restartStep = iota
	awaitingWelcome
	awaitingTick
)

// Resumed records a welcome on a connection that was already in: the room has started again under it.
func (p *Player) Resumed() {
	p.GiveUpCommands()
	p.welcomedAfterRestart()
}

func (p *Player) welcomedAfterRestart() {
	if p.restart != awaitingWelcome {
		return
	}
	p.restart = awaitingTick
	// A room that was still in its lobby has no ticks to take up.
	inLobby := !p.room.beginning.ticked && !p.room.spec.HasNoLobby
	if p.room.spec.TicksPerSecond == 0 || inLobby {
		p.recovered()
	}
}

// excuseFromRestart takes out of the recovery a player who has nothing to come back to.
func (p *Player) excuseFromRestart() {
	if p.restart != notRestarting {
		p.restart = notRestarting
		p.room.recovery.Players--
		p.room.recovery.Missing--
	}
}

func (p *Player) recovered() {
	if p.restart != notRestarting {
		p.restart = notRestarting
		p.room.recovery.Missing--
		p.room.recovery.At = p.Loop().Now()
		p.room.changed()
	}
}
