package swarm_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/runs"
)

// words is a protocol in which the upgrade lets a player in, "again" welcomes it anew, and "over" ends the match.
type words struct{}

func (words) Opened(p *swarm.Player)                   { p.Admit() }
func (words) Closed(code int, _ string) (string, bool) { return "", code != 1000 }

func (words) Read(p *swarm.Player, data []byte, _ bool) (string, error) {
	switch string(data) {
	case "over":
		p.SawEnd()
	case "tick":
		p.SawTick(p.LastTick() + 1)
	case "again":
		p.Resumed()
	}
	return "word", nil
}

// table is a room whose sockets the test holds the other ends of. It lets each player in once.
type table struct {
	*swarm.Room
	t       *testing.T
	swarm   *swarm.Swarm
	sockets chan *websocket.Conn
}

func newTable(t *testing.T, role swarm.Role, players int) *table {
	return newTableOf(t, swarm.RoomSpec{}, role, players)
}

func newTableOf(t *testing.T, spec swarm.RoomSpec, role swarm.Role, players int) *table {
	game := &table{t: t, sockets: make(chan *websocket.Conn, players)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		game.sockets <- conn
		for err == nil {
			_, _, err = conn.Read(context.Background())
		}
	}))
	t.Cleanup(server.Close)
	address, _ := url.Parse(server.URL)
	var err error
	if game.swarm, err = swarm.Start(swarm.Options{Redact: strings.Clone}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(game.swarm.Stop)
	seats := make([]swarm.Seat, players)
	for i := range seats {
		dialled := false
		seats[i] = swarm.Seat{ID: swarm.PlayerID(i), Number: i, Role: &role, Protocol: words{}}
		seats[i].Address = func(context.Context, *swarm.Player) (wsclient.Address, error) {
			if dialled {
				return wsclient.Address{}, errors.New("no such table")
			}
			dialled = true
			return wsclient.Address{URL: address}, nil
		}
	}
	spec.Seats = seats
	game.Room = game.swarm.Open(spec)
	return game
}

// close sends the next socket these words and closes it. It returns once the player has answered the close.
func (g *table) close(code websocket.StatusCode, words ...string) {
	_ = g.say(words...).Close(code, "")
}

// say sends the next socket these words, and returns it.
func (g *table) say(words ...string) *websocket.Conn {
	conn := <-g.sockets
	for _, word := range words {
		if err := conn.Write(g.t.Context(), websocket.MessageText, []byte(word)); err != nil {
			g.t.Fatal(err)
		}
	}
	return conn
}

func (g *table) seen() runs.Play { return g.swarm.Totals().Groups[""] }
