package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gobwas/httphead"
	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/swarm/clock"
)

const slotEvery = time.Millisecond

// feed looks like a bench, and sends each player a patch at its own moment of each tick.
type feed struct {
	*httptest.Server
	scripts                      []frameLists
	dialled, players, compressed atomic.Int64

	mutex    sync.Mutex
	slots    [][]*listener
	nextSlot int
}

type listener struct {
	conn   net.Conn
	frames [][]byte
}

func startFeed(c benchCase) *feed {
	f := &feed{scripts: scripts()[:1], slots: make([][]*listener, time.Second/slotEvery/time.Duration(max(c.rate, 1)))}
	if c.ownFrames {
		f.scripts = scripts()
	}
	if f.Server = httptest.NewUnstartedServer(f); c.encoding == secure {
		f.TLS = &tls.Config{}
		f.StartTLS()
	} else {
		f.Start()
	}
	return f
}

func (f *feed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/health" {
		return
	}
	number := int(f.dialled.Add(1))
	script := f.scripts[number%len(f.scripts)]
	frames := script.plain
	upgrader := ws.HTTPUpgrader{Negotiate: func(offer httphead.Option) (httphead.Option, error) {
		f.compressed.Add(1)
		if _, forgets := offer.Parameters.Get("server_no_context_takeover"); forgets {
			frames = script.forgetful
			return offer.Clone(), nil
		}
		frames = script.deflated
		return httphead.Option{Name: bytes.Clone(offer.Name)}, nil
	}}
	conn, _, _, err := upgrader.Upgrade(r, w)
	if err != nil {
		return
	}
	defer conn.Close()
	units := strings.Repeat(`{"x":0,"y":0},`, 49) + `{"x":0,"y":0}`
	_ = wsutil.WriteServerText(conn, []byte(`{"t":"welcome","v":3,"seq":0,"tick":0,"players":[],"state":{"units":[`+units+`]}}`))
	f.mutex.Lock()
	slot := number % len(f.slots)
	f.slots[slot] = append(f.slots[slot], &listener{conn, frames})
	f.mutex.Unlock()
	f.players.Add(1)
	for {
		command, err := wsutil.ReadClientText(conn)
		if err != nil {
			return
		}
		if id := gjson.GetBytes(command, "id"); id.Exists() {
			_, _ = conn.Write(ws.MustCompileFrame(ws.NewTextFrame([]byte(`{"t":"ack","seq":0,"id":` + id.Raw + `}`))))
		}
	}
}

func (f *feed) certificate() []byte {
	if f.TLS == nil {
		return nil
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: f.Certificate().Raw})
}

func (f *feed) awaitPlayers(ctx context.Context, c benchCase) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for f.players.Load() < int64(c.players) {
		if !clock.Sleep(ctx, 50*time.Millisecond) {
			return fmt.Errorf("only %d players joined", f.players.Load())
		}
	}
	if compressed := f.compressed.Load(); (compressed > 0) != (c.encoding == deflated) {
		return fmt.Errorf("%d players asked for compression", compressed)
	}
	return nil
}

// framesPerSecond is what the feed sends when it keeps up.
func (f *feed) framesPerSecond() float64 {
	return float64(f.players.Load()) / (slotEvery.Seconds() * float64(len(f.slots)))
}

// send sends for this long, or until ctx ends. A feed that cannot keep up sends fewer frames.
func (f *feed) send(ctx context.Context, length time.Duration) (frames int64) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for turn, start := 0, time.Now(); time.Since(start) < length && ctx.Err() == nil; turn++ {
		time.Sleep(time.Until(start.Add(time.Duration(turn) * slotEvery)))
		for _, player := range f.slots[f.nextSlot] {
			if len(player.frames) == 0 {
				continue
			}
			if _, err := player.conn.Write(player.frames[0]); err == nil {
				player.frames = player.frames[1:]
				frames++
			}
		}
		f.nextSlot = (f.nextSlot + 1) % len(f.slots)
	}
	return frames
}
