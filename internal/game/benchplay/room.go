// Package benchplay plays the built-in scenarios against bench rooms.
package benchplay

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/roomscope/roomscope/internal/game/cast"
	"github.com/roomscope/roomscope/internal/protocol/tickflare"
	"github.com/roomscope/roomscope/internal/protocol/tickflare/tickplay"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// benchRoom is one room of the bench, and how players reach it.
type benchRoom struct {
	trial *record.Trial
	name  string
	row   scenarios.Row
	// namespace is "rooms" or "idle".
	namespace   string
	firstPlayer int
}

func newBenchRoom(trial *record.Trial, row scenarios.Row) benchRoom {
	name, firstPlayer := trial.NextRoom(row.Players)
	return benchRoom{trial: trial, name: name, row: row, namespace: "rooms", firstPlayer: firstPlayer}
}

// ordinary is the group of the players who are in no other.
var ordinary = scenarios.Group{Name: scenarios.OtherPlayers}

func (b benchRoom) seat(index int, role *swarm.Role, group scenarios.Group, client *tickplay.Client) swarm.Seat {
	number := b.firstPlayer + index
	query := url.Values{"player": {swarm.PlayerID(number)}, "v": {strconv.Itoa(cmp.Or(group.Version, tickplay.Version))}}
	if *cmp.Or(group.Binary, &b.row.Binary) {
		query.Set("patches", "b1")
	}
	for name, value := range map[string]string{"hint": b.row.Hint, "compression": b.row.Compression} {
		if value != "" {
			query.Set(name, value)
		}
	}
	address := wsclient.Address{
		URL:         b.trial.Site.At(&url.URL{Path: "/" + b.namespace + "/" + b.name, RawQuery: query.Encode()}),
		Compression: *cmp.Or(group.Deflate, new(b.row.Deflates())),
	}
	return swarm.Seat{
		ID: swarm.PlayerID(number), Number: number, Role: role, Protocol: client,
		Address: func(context.Context, *swarm.Player) (wsclient.Address, error) { return address, nil },
	}
}

// open seats the row's players in their groups. equip, which may be nil, can add to each one's client.
func (b benchRoom) open(role *swarm.Role, equip func(seat int, client *tickplay.Client)) *swarm.Room {
	groups := append([]scenarios.Group{ordinary}, b.row.Groups...)
	roles := make([]*swarm.Role, len(groups))
	for i, group := range groups {
		roles[i] = cast.Role(*role, group)
	}
	seats := make([]swarm.Seat, b.row.Players)
	for i, group := range scenarios.Seating(b.row.Groups, b.row.Players) {
		client := tickplay.NewClient(i)
		if client.Belongs = b.belongs; equip != nil {
			equip(i, client)
		}
		seats[i] = b.seat(i, roles[group+1], groups[group+1], client)
	}
	return b.trial.Open(b.spec(seats))
}

// belongs counts the number after the last player's, which is a visitor's.
func (b benchRoom) belongs(id string) bool {
	number, err := strconv.Atoi(strings.TrimPrefix(id, "p"))
	return err == nil && number >= b.firstPlayer && number <= b.firstPlayer+b.row.Players
}

func (b benchRoom) spec(seats []swarm.Seat) swarm.RoomSpec {
	row := b.row
	allMove := row.Units > 0 && (row.Moving == nil || *row.Moving == 1)
	return swarm.RoomSpec{
		Name: b.name, Seats: seats, TicksPerSecond: row.Rate, FrameEveryTick: row.Rate > 0 && allMove && row.Sight == 0,
		Unrated: row.Rate == 0 && b.trial.Spec.Rolling,
	}
}

// sending returns the role of players who each send one type of command at a rate.
func sending(commandType string, perSecond float64) *swarm.Role {
	role := &swarm.Role{Keepalive: []byte(tickflare.Ping), KeepaliveEvery: tickflare.PingEvery}
	if perSecond > 0 {
		data := []byte(`{"type":"` + commandType + `"}`)
		role.Actions = []swarm.Action{{
			PerSecond: perSecond,
			Do:        func(p *swarm.Player, due netloop.Instant) { tickplay.Send(p, due, data) },
		}}
	}
	return role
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

// ask sends a command that steers the room.
func ask(ctx context.Context, room *swarm.Room, command any) swarm.Answer {
	data, err := json.Marshal(command)
	if err != nil {
		return swarm.Answer{Reason: err.Error()}
	}
	return room.Ask(ctx, func(p *swarm.Player) swarm.Command { return tickplay.Command(p, netloop.Now(), data) })
}

// start lets the players in and sets the room ticking. It reports whether there is a room to play.
func (b benchRoom) start(ctx context.Context, room *swarm.Room, setup setup) bool {
	if room.Join(ctx) == 0 || ctx.Err() != nil {
		return false
	}
	b.trial.Checked(swarm.Crosstalk)
	if setup.Rate == 0 {
		return true
	}
	answer := ask(ctx, room, setup)
	if !answer.Acked && ctx.Err() == nil {
		b.doubt("setup-refused", fmt.Sprintf("%s did not take its set-up (%s), so it was not measured.", b.name, answer.Reason))
	}
	return answer.Acked
}

func (b benchRoom) doubt(code, message string) {
	b.trial.Find(runs.Finding{Code: code, Severity: runs.SeverityInconclusive, Room: b.name, Message: message})
}
