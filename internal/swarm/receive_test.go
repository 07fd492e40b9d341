package swarm_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/gobwas/ws"
	"github.com/klauspost/compress/flate"

	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/tickplay"
	"github.com/roomscope/roomscope/internal/wsclient"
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

func TestTheReceivePathAllocatesNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(welcomeOnly))
	defer server.Close()
	address, _ := url.Parse(server.URL)
	players, err := swarm.Start(swarm.Options{Redact: strings.Clone})
	if err != nil {
		t.Fatal(err)
	}
	defer players.Stop()
	room := players.Open(swarm.RoomSpec{FrameEveryTick: true, Seats: []swarm.Seat{{
		Role: &swarm.Role{}, Protocol: &tickplay.Client{},
		Address: func(context.Context, *swarm.Player) (wsclient.Address, error) {
			return wsclient.Address{URL: address, Compression: true}, nil
		},
	}}})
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
	if got := players.Totals().Groups[""].FramesReceived; got != 3*(warmUp+runs+1) {
		t.Errorf("%d frames were read", got)
	}
}
