package benchplay

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/internal/game/cast"
	"github.com/roomscope/roomscope/internal/job/soak"
	"github.com/roomscope/roomscope/internal/protocol/tickflare/tickplay"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/scenarios"
)

// SoakGame is the bench as a soak plays it: light rooms, so that many can share a thread.
type SoakGame struct {
	scenarios.Crowd
	// Hurried shortens the silence timeout and the keepalive, so that every ending fits a short soak.
	Hurried bool `json:"hurried"`
}

// HurriedBelow is the length of soak under which the bench's own timeouts do not fit.
const HurriedBelow = 10 * time.Minute

// Endings implements soak.Game.
func (SoakGame) Endings() []soak.Ending {
	return []soak.Ending{soak.Clean, soak.Restart, soak.Reset, soak.EventRestart, soak.Silent, soak.CloseInRestart, soak.Quiet}
}

// Players implements soak.Game.
func (SoakGame) Players() (least, most int) { return 3, 100 }

// SilenceTimeout implements soak.Game.
func (g SoakGame) SilenceTimeout() time.Duration {
	if g.Hurried {
		return 5 * time.Second
	}
	return 2 * time.Minute
}

// JoinsPerSecond implements soak.Game.
func (g SoakGame) JoinsPerSecond() float64 { return cast.JoinsPerSecond(g.JoinRate) }

// Open implements soak.Game.
func (g SoakGame) Open(_ context.Context, trial *record.Trial, plan soak.Plan) (*soak.Match, error) {
	row := scenarios.Row{Units: 10, Players: plan.Players, Rate: 10, CPS: 10, Crowd: g.Crowd}
	if plan.Ending == soak.EventRestart || plan.Ending == soak.Quiet {
		row.Units, row.Rate = 0, 0
	}
	if plan.Ending == soak.Quiet {
		row.CPS = 0
	}
	role := sending("move", row.CPS/float64(row.Players))
	if role.Reconnect = true; g.Hurried {
		role.KeepaliveEvery = time.Second
	}
	bench := benchRoom{trial: trial, name: plan.Name, row: row, namespace: "rooms", firstPlayer: plan.FirstPlayer}
	ledger, audit := &moveLedger{ticking: row.Rate > 0}, &viewAudit{bench: bench}
	room := bench.open(role, func(seat int, client *tickplay.Client) {
		client.Listeners = append(client.Listeners, ledger.listener())
		if seat == 0 {
			audit.watch(client)
		}
	})
	setup := setupOf(row)
	setup.SilenceMs = g.SilenceTimeout().Milliseconds()
	return &soak.Match{
		Room: room, EventMode: !ledger.ticking,
		Start: func(ctx context.Context) bool { return bench.start(ctx, room, setup) },
		Owns:  record.Named(plan.Name),
		Abort: func(ctx context.Context) bool { return ask(ctx, room, map[string]string{"type": "restart"}).Acked },
		CountLosses: func() func() *soak.Loss {
			room.Do(func([]*swarm.Player) { ledger.expectRestart() })
			return func() (loss *soak.Loss) {
				room.Do(func([]*swarm.Player) { loss = ledger.loss })
				return loss
			}
		},
		Audit: func(ctx context.Context) { audit.compare(ctx, room) },
	}, nil
}
