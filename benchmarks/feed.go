package main

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"math/rand/v2"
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
	"github.com/klauspost/compress/flate"
	"github.com/tidwall/gjson"
)

const (
	patchBytes = 1000
	// scriptFrames outlasts any case. Every player is sent the same frames from the first, so they are compressed once.
	scriptFrames = 3000
	slotEvery    = time.Millisecond
)

// script holds the feed's patches as WebSocket frames, plain and deflated with context takeover.
var script = sync.OnceValue(func() (frames [2][][]byte) {
	random := rand.New(rand.NewPCG(1, 1))
	var compressed bytes.Buffer
	writer, _ := flate.NewWriter(&compressed, flate.DefaultCompression)
	for tick := 1; tick <= scriptFrames; tick++ {
		patch := fmt.Appendf(nil, `{"t":"patch","seq":%d,"tick":%[1]d,"p":{"units":[{`, tick)
		for unit := 0; len(patch) < patchBytes-20; unit++ {
			patch = fmt.Appendf(patch, `"%d":{"x":[%d],"y":[%d]},`, unit, random.IntN(1000), random.IntN(1000))
		}
		patch = append(patch[:len(patch)-1], "},50]}}"...)
		compressed.Reset()
		_, _ = writer.Write(patch)
		_ = writer.Flush()
		deflated := ws.NewTextFrame(compressed.Bytes()[:compressed.Len()-4])
		deflated.Header.Rsv = ws.Rsv(true, false, false)
		frames[0], frames[1] = append(frames[0], ws.MustCompileFrame(ws.NewTextFrame(patch))), append(frames[1], ws.MustCompileFrame(deflated))
	}
	return frames
})

// feed looks like a bench, and sends each player a patch at its own moment of each tick.
type feed struct {
	*httptest.Server
	players, sent atomic.Int64

	mutex   sync.Mutex
	slots   [][]*listener
	stopped bool
}

type listener struct {
	conn   net.Conn
	frames [][]byte
}

func startFeed(rate int, secure bool) *feed {
	f := &feed{slots: make([][]*listener, time.Second/slotEvery/time.Duration(rate))}
	if f.Server = httptest.NewUnstartedServer(f); secure {
		f.TLS = &tls.Config{}
		f.StartTLS()
	} else {
		f.Start()
	}
	script()
	return f
}

func (f *feed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/health" {
		return
	}
	encoding := 0
	upgrader := ws.HTTPUpgrader{Negotiate: func(offer httphead.Option) (httphead.Option, error) {
		encoding = 1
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
	slot := int(f.players.Add(1)) % len(f.slots)
	f.slots[slot] = append(f.slots[slot], &listener{conn, script()[encoding]})
	f.mutex.Unlock()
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

// send runs until stop. It waits for a client that falls behind, which then shows as fewer frames sent.
func (f *feed) send() {
	for turn, start := 0, time.Now(); ; turn++ {
		time.Sleep(time.Until(start.Add(time.Duration(turn) * slotEvery)))
		f.mutex.Lock()
		slot, stopped := f.slots[turn%len(f.slots)], f.stopped
		f.mutex.Unlock()
		if stopped {
			return
		}
		for _, player := range slot {
			if len(player.frames) == 0 {
				continue
			}
			if _, err := player.conn.Write(player.frames[0]); err == nil {
				player.frames = player.frames[1:]
				f.sent.Add(1)
			}
		}
	}
}

func (f *feed) stop() {
	f.mutex.Lock()
	f.stopped = true
	f.mutex.Unlock()
	f.Close()
}
