package benchplay

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/scenarios"
)

// Soak is the bench as a soak plays it: light rooms, so that many can share a thread.
type Soak struct {
	scenarios.Crowd
	// Hurried shortens the silence timeout and the keepalive, so that every ending fits a short soak.
	Hurried bool `json:"hurried"`
}

// HurriedBelow is the length of soak under which the bench's own timeouts do not fit.
const HurriedBelow = 10 * time.Minute

// Traits implements game.Game.
func (s Soak) Traits() game.Traits {
	// Even the smallest room seats every group.
	traits := s.shape(max(3, scenarios.FewestPlayers(s.Groups))).Traits()
	traits.MostPlayers = max(100, traits.LeastPlayers)
	traits.SilenceTimeout = 2 * time.Minute
	if s.Hurried {
		traits.SilenceTimeout = 5 * time.Second
	}
	return traits
}

func (s Soak) shape(players int) Game {
	row := scenarios.Row{Units: 10, Players: players, Rate: 10, CPS: 10, Crowd: s.Crowd}
	shape := Game{Row: row, Command: "move", PerSecond: row.CPS / float64(players)}
	if s.Hurried {
		shape.KeepaliveEvery = time.Second
	}
	return shape
}

// Seat implements game.Game.
func (s Soak) Seat(_ context.Context, order game.Order) game.Room {
	shape := s.shape(order.Players)
	if order.EventMode || order.Quiet {
		shape.Row.Units = 0
		shape.Row.Rate = 0
	}
	if order.Quiet {
		shape.PerSecond = 0
	}
	r := &soakRoom{room: shape.seat(order), ledger: moveLedger{ticking: shape.Row.Rate > 0}}
	r.setup.SilenceMs = s.Traits().SilenceTimeout.Milliseconds()
	for _, client := range r.clients {
		client.Listeners = append(client.Listeners, r.ledger.listener())
	}
	r.audit.room = r.room
	r.audit.watch(r.clients[0])
	return r
}

// soakRoom is a room whose saves and patches are checked.
type soakRoom struct {
	*room
	ledger moveLedger
	audit  viewAudit
}

func (r *soakRoom) CountLosses(players *swarm.Room) func() *game.Loss {
	players.Do(func([]*swarm.Player) { r.ledger.expectRestart() })
	return func() (loss *game.Loss) {
		players.Do(func([]*swarm.Player) { loss = r.ledger.loss })
		return loss
	}
}

func (r *soakRoom) Audit(ctx context.Context, players *swarm.Room) bool {
	return r.audit.compare(ctx, players)
}
