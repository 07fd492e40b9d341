package swarm_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/gobwas/ws"
	"github.com/klauspost/compress/flate"

	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/game/script"
	"github.com/roomscope/roomscope/internal/protocol/tickflare/tickplay"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/scenarios"
)

func welcomeOnly(w http.ResponseWriter, r *http.Request) {
	if conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{CompressionMode: websocket.CompressionContextTakeover}); err == nil {
		_ = conn.Write(r.Context(), websocket.MessageText, []byte(`{"t":"welcome","tick":0,"seq":0,"state":{}}`))
		_, _, _ = conn.Read(context.Background())
	}
}

func deflated(message []byte) ws.Frame {
	var out bytes.Buffer
	writer, _ := flate.NewWriter(&out, flate.DefaultCompression)
	_, _ = writer.Write(message)
	_ = writer.Flush()
	frame := ws.NewTextFrame(out.Bytes()[:out.Len()-4])
	frame.Header.Rsv = ws.Rsv(true, false, false)
	return frame
}

const ownProtocol = `
protocol: websocket
path: /
joined: {t: welcome}
rejected: {t: error}
until: {t: over}
rules:
  - when: {t: turn, player: "{player}"}
    send: {t: pass}
`

func ownProtocolSeat(t *testing.T) swarm.Seat {
	file := filepath.Join(t.TempDir(), "game.yaml")
	writeErr := os.WriteFile(file, []byte(ownProtocol), 0o600)
	scenario, err := scenarios.Read(file)
	if err := errors.Join(writeErr, err); err != nil {
		t.Fatal(err)
	}
	compiled, err := script.Compile(scenario, os.LookupEnv, &redact.List{})
	if err != nil {
		t.Fatal(err)
	}
	return compiled.Seat(t.Context(), game.Order{Name: "room", FirstPlayer: 1, Players: 1}).Spec().Seats[0]
}

func TestTheReceivePathAllocatesNothing(t *testing.T) {
	t.Run("tickflare", func(t *testing.T) {
		receiveWithoutAllocating(t, swarm.Seat{Role: &swarm.Role{}, Protocol: &tickplay.Client{}}, 0)
	})
	// There the welcome is a frame too.
	t.Run("websocket", func(t *testing.T) { receiveWithoutAllocating(t, ownProtocolSeat(t), 1) })
}

func receiveWithoutAllocating(t *testing.T, seat swarm.Seat, framesOnJoining int64) {
	server := httptest.NewServer(http.HandlerFunc(welcomeOnly))
	defer server.Close()
	address, _ := url.Parse(server.URL)
	players, err := swarm.Start(swarm.Options{Redact: strings.Clone})
	if err != nil {
		t.Fatal(err)
	}
	defer players.Stop()
	seat.Address = func(context.Context, *swarm.Player) (wsclient.Address, error) {
		return wsclient.Address{URL: address, Compression: true}, nil
	}
	room := players.Open(swarm.RoomSpec{FrameEveryTick: true, Seats: []swarm.Seat{seat}})
	defer room.Finish()
	room.Join(t.Context())

	patch := []byte(`{"p":{`)
	for unit := range 50 {
		patch = fmt.Appendf(patch, `"u%d":{"x":[%d]},`, unit, unit*unit*37%1000)
	}
	patch = append(patch, `"n":[1]},"c":3,"tick":7,"seq":7,"t":"patch"}`...)
	const warmUp, runs = 100, 200
	for name, frame := range map[string]ws.Frame{
		"plain": ws.NewTextFrame(patch), "deflated": deflated(patch), "binary": ws.NewBinaryFrame([]byte{0xb1, 0, 2, 2, 0, 1, 1, 3, 8}),
	} {
		wire := ws.MustCompileFrame(frame)
		room.Do(func(players []*swarm.Player) {
			// Cut in two, as a frame often is.
			receive := func() { players[0].Receive(wire[:5]); players[0].Receive(wire[5:]) }
			for range warmUp {
				receive()
			}
			if allocations := testing.AllocsPerRun(runs, receive); allocations > 0 {
				t.Errorf("a %s frame takes %v allocations", name, allocations)
			}
		})
	}
	if got := players.Totals().Groups[seat.Role.Group].FramesReceived; got != framesOnJoining+3*(warmUp+runs+1) {
		t.Errorf("%d frames were read", got)
	}
}
