// Package benchplay plays the built-in scenarios against bench rooms.
package benchplay

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/roomscope/roomscope/internal/netloop"
	"github.com/roomscope/roomscope/internal/runner"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/tickflare"
	"github.com/roomscope/roomscope/internal/tickplay"
	"github.com/roomscope/roomscope/internal/wsclient"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

const keepaliveEvery = 25 * time.Second

// benchRoom is one room of the bench, and how players reach it.
type benchRoom struct {
	trial *runner.Trial
	name  string
	row   scenarios.Row
	// namespace is "rooms" or "idle".
	namespace   string
	firstPlayer int
}

func newBenchRoom(trial *runner.Trial, row scenarios.Row) benchRoom {
	name, firstPlayer := trial.NextRoom(row.Players)
	return benchRoom{trial: trial, name: name, row: row, namespace: "rooms", firstPlayer: firstPlayer}
}

func playerID(number int) string { return "p" + strconv.Itoa(number) }

func (b benchRoom) seat(number int, role *swarm.Role, client *tickplay.Client) swarm.Seat {
	query := url.Values{"player": {playerID(number)}, "v": {"3"}}
	if b.row.Binary {
		query.Set("patches", "b1")
	}
	for name, value := range map[string]string{"hint": b.row.Hint, "compression": b.row.Compression} {
		if value != "" {
			query.Set(name, value)
		}
	}
	path := url.URL{Path: "/" + b.namespace + "/" + b.name, RawQuery: query.Encode()}
	site, deflate := b.trial.Site, b.row.Deflates()
	return swarm.Seat{
		ID: playerID(number), Number: number, Role: role, Protocol: client,
		Address: func(context.Context) (wsclient.Address, error) {
			return wsclient.Address{URL: site.At(&path), Compression: deflate}, nil
		},
	}
}

// open seats the row's players, who all have one role.
func (b benchRoom) open(role *swarm.Role) *swarm.Room {
	seats := make([]swarm.Seat, b.row.Players)
	for i := range seats {
		seats[i] = b.seat(b.firstPlayer+i, role, tickplay.NewClient(i))
	}
	return b.trial.Open(b.spec(seats))
}

func (b benchRoom) spec(seats []swarm.Seat) swarm.RoomSpec {
	row := b.row
	allMove := row.Units > 0 && (row.Moving == nil || *row.Moving == 1)
	return swarm.RoomSpec{Name: b.name, Seats: seats, TicksPerSecond: row.Rate, FrameEveryTick: row.Rate > 0 && allMove && row.Sight == 0}
}

// sending returns the role of players who each send one type of command at a rate.
func sending(commandType string, perSecond float64) *swarm.Role {
	role := &swarm.Role{Keepalive: []byte(tickflare.Ping), KeepaliveEvery: keepaliveEvery}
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
