package bench_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/roomscope/roomscope/internal/protocol/tickflare"
	"github.com/roomscope/roomscope/internal/target/bench"
)

func TestGatewayStatuses(t *testing.T) {
	url := newRoom(t, bench.Main).runtime.URL()
	for path, want := range map[string]int{
		"/health?key=" + key:                          http.StatusOK,
		"/rooms/a/how?player=p0&hint=weur&key=" + key: http.StatusOK,
		"/health":                          http.StatusNotFound,
		"/health?key=the-best-key":         http.StatusNotFound,
		"/rooms/a/how?player=p0&key=wrong": http.StatusNotFound,
		"/elsewhere?key=" + key:            http.StatusNotFound,
		"/rooms/a?key=" + key:              http.StatusUnauthorized,
		"/rooms/a?player=p0&key=" + key:    http.StatusUpgradeRequired,
	} {
		status, _ := get(t, url+path)
		equal(t, path, status, want)
	}
}

func TestRoomsAndNamespacesAreApart(t *testing.T) {
	arena := newRoom(t, bench.Main)
	arena.join(0, "v=3").do(move)
	busy := arena.how("")
	equal(t, "how", busy, how{Moves: 1, Starts: 1, Connected: 1, Actor: busy.Actor})
	equal(t, "length of the id", len(busy.Actor), 64)
	for _, path := range []string{"/idle/arena", "/rooms/how"} {
		other := &room{t: t, url: arena.runtime.URL() + path}
		p := other.join(1, "v=3")
		equal(t, "moves in "+path, p.moves(), 0)
		equal(t, "players in "+path, p.seatIDs(), []string{"p1"})
		equal(t, "same object", other.how("").Actor == busy.Actor, false)
	}
}

func TestFastCompressionShrinksTheWindow(t *testing.T) {
	room := newRoom(t, bench.Main)
	for number, c := range []struct {
		query           string
		mode            websocket.CompressionMode
		deflate, shrunk bool
	}{
		{"", websocket.CompressionContextTakeover, true, false},
		{"compression=fast", websocket.CompressionContextTakeover, true, true},
		{"compression=fast", websocket.CompressionDisabled, false, false},
	} {
		p := room.dial(number, c.query, c.mode)
		p.expect(tickflare.Welcome)
		equal(t, "deflate in "+p.extensions, strings.Contains(p.extensions, "permessage-deflate"), c.deflate)
		equal(t, "window in "+p.extensions, strings.Contains(p.extensions, "server_max_window_bits=12"), c.shrunk)
	}
}
