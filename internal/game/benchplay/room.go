// Package benchplay is the players of the bench.
package benchplay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/protocol/tickflare"
	"github.com/roomscope/roomscope/internal/protocol/tickflare/tickplay"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/claims"
	"github.com/roomscope/roomscope/scenarios"
)

// Game is bench rooms of one shape.
type Game struct {
	Row scenarios.Row
	// Each player sends commands of the type Command at the rate PerSecond, evenly unless Random is set.
	Command   string
	PerSecond float64
	Random    bool
	// KeepaliveEvery replaces the protocol's own interval.
	KeepaliveEvery time.Duration
	// Idle puts the rooms in the bench's second namespace.
	Idle bool
}

// Traits implements game.Game.
func (g Game) Traits() game.Traits {
	return game.Traits{
		LeastPlayers: g.Row.Players, MostPlayers: g.Row.Players, JoinsPerSecond: game.JoinsPerSecond(g.Row.JoinRate),
		SeesCrosstalk: true, CanAbort: true,
	}
}

// Seat implements game.Game.
func (g Game) Seat(_ context.Context, order game.Order) game.Room { return g.seat(order) }

func (g Game) seat(order game.Order) *room {
	r := &room{Game: g, order: order, setup: setupOf(g.Row)}
	groups := append([]scenarios.Group{ordinary}, g.Row.Groups...)
	roles := make([]*swarm.Role, len(groups))
	for i, group := range groups {
		roles[i] = game.Role(r.role(), group)
	}
	for i, group := range scenarios.Seating(g.Row.Groups, order.Players) {
		client := tickplay.NewClient(i)
		client.Belongs = r.belongs
		r.clients = append(r.clients, client)
		r.seats = append(r.seats, r.seatOf(i, roles[group+1], groups[group+1], client))
	}
	return r
}

// room is one room of the bench.
type room struct {
	game.Opaque
	Game
	order   game.Order
	setup   setup
	seats   []swarm.Seat
	clients []*tickplay.Client
}

// ordinary is the group of the players who are in no other.
var ordinary = scenarios.Group{Name: scenarios.OtherPlayers}

func (r *room) role() swarm.Role {
	role := swarm.Role{
		Keepalive: []byte(tickflare.Ping), KeepaliveEvery: cmp.Or(r.KeepaliveEvery, tickflare.PingEvery),
		Reconnect: r.order.Soak,
	}
	if r.PerSecond > 0 {
		data := []byte(`{"type":"` + r.Command + `"}`)
		role.Actions = []swarm.Action{{
			PerSecond: r.PerSecond, Random: r.Random,
			Do: func(p *swarm.Player, due netloop.Instant) { tickplay.Send(p, due, data) },
		}}
	}
	return role
}

func (r *room) seatOf(index int, role *swarm.Role, group scenarios.Group, client *tickplay.Client) swarm.Seat {
	number := r.order.FirstPlayer + index
	query := url.Values{"player": {swarm.PlayerID(number)}, "v": {strconv.Itoa(cmp.Or(group.Version, tickplay.Version))}}
	if *cmp.Or(group.Binary, &r.Row.Binary) {
		query.Set("patches", "b1")
	}
	if r.Row.Hint != "" {
		query.Set("hint", r.Row.Hint)
	}
	if r.Row.Compression != "" {
		query.Set("compression", r.Row.Compression)
	}
	path := format.Either(r.Idle, "/idle/", "/rooms/") + r.order.Name
	address := wsclient.Address{
		URL:         r.order.Site.At(&url.URL{Path: path, RawQuery: query.Encode()}),
		Header:      http.Header{"User-Agent": {target.UserAgent}},
		Compression: *cmp.Or(group.Deflate, new(r.Row.Deflates())),
	}
	return swarm.Seat{
		ID: swarm.PlayerID(number), Number: number, Role: role, Protocol: client,
		Address: func(context.Context, *swarm.Player) (wsclient.Address, error) { return address, nil },
	}
}

// belongs reports whether a player is this room's. That includes the number after the last, which is a visitor's.
func (r *room) belongs(id string) bool {
	number, err := strconv.Atoi(strings.TrimPrefix(id, "p"))
	return err == nil && number >= r.order.FirstPlayer && number <= r.order.FirstPlayer+r.order.Players
}

func (r *room) Spec() swarm.RoomSpec {
	row := r.Row
	allMove := row.Units > 0 && (row.Moving == nil || *row.Moving == 1)
	return swarm.RoomSpec{
		Name: r.order.Name, Seats: r.seats, TicksPerSecond: row.Rate, FramesPerSecond: framesOf(row),
		FrameEveryTick: row.Rate > 0 && allMove && row.Sight == 0, HasNoLobby: true,
		Unrated: row.Rate == 0 && r.order.Soak,
	}
}

// framesOf is the row's rate if nearly every tick moves something that a player sees, and otherwise 0:
// a tick that changes nothing in a view sends no frame.
func framesOf(row scenarios.Row) float64 {
	// With five moving units in sight on average, under 1% of ticks have none.
	const field, enoughInSight = 1000, 5
	moving := float64(row.Units) * *cmp.Or(row.Moving, new(1.0))
	width := min(1, 2*float64(row.Sight)/field)
	if row.Sight == 0 && moving >= 1 || moving*width*width >= enoughInSight {
		return row.Rate
	}
	return 0
}

func (r *room) Claims() *claims.Set     { return claims.Of(r.order.Name) }
func (r *room) SavesEveryCommand() bool { return r.Row.Rate == 0 }

// Start sets the room ticking. A row with no rate stays in event mode.
func (r *room) Start(ctx context.Context, players *swarm.Room) error {
	if r.setup.Rate == 0 {
		return nil
	}
	if answer := ask(ctx, players, r.setup); !answer.Acked {
		return errors.New(answer.Reason)
	}
	return nil
}

func (r *room) Abort(ctx context.Context, players *swarm.Room) bool {
	return Ask(ctx, players, "restart").Acked
}

type setup struct {
	Type      string   `json:"type"`
	Units     int      `json:"units"`
	Rate      float64  `json:"rate"`
	Sight     int      `json:"sight"`
	Moving    *float64 `json:"moving,omitempty"`
	Walkers   string   `json:"walkers,omitempty"`
	Versioned bool     `json:"versioned,omitempty"`
	SilenceMs int64    `json:"silenceMs,omitempty"`
}

func setupOf(row scenarios.Row) setup {
	return setup{
		Type: "setup", Units: row.Units, Rate: row.Rate, Sight: row.Sight,
		Moving: row.Moving, Walkers: row.Walkers, Versioned: row.Versioned,
	}
}

// Ask sends one command of a type, which is not counted, and waits for its answer.
func Ask(ctx context.Context, players *swarm.Room, commandType string) swarm.Answer {
	return ask(ctx, players, map[string]string{"type": commandType})
}

func ask(ctx context.Context, players *swarm.Room, command any) swarm.Answer {
	data, err := json.Marshal(command)
	if err != nil {
		return swarm.Answer{Reason: err.Error()}
	}
	return players.Ask(ctx, func(p *swarm.Player) swarm.Command { return tickplay.Command(p, p.Loop().Now(), data) })
}
