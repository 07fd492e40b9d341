package e2e

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
)

const (
	knownKey   = "a-key-that-must-stay-secret"
	patchBytes = 500
)

// knownRoom looks like a bench, but a test decides its delays and it keeps its own counts.
type knownRoom struct {
	// refuse may turn a player away, with an HTTP status or a close code.
	refuse func(player string) int
	// frame may replace a patch; nil sends the player nothing.
	frame func(player string, tick int, patch []byte) []byte
	// The room does nothing for freezeFor once it has had freezeAfter commands.
	freezeAfter int64
	freezeFor   time.Duration
	// ignoreEvery leaves each nth command of a player unanswered.
	ignoreEvery       int
	ticksForEachFrame int
	compression       websocket.CompressionMode

	frozen                                     sync.RWMutex
	commands, ignored, joined, ends, cleanEnds atomic.Int64
}

func (k *knownRoom) serve(t *testing.T) (*user, string) {
	server := httptest.NewServer(k)
	t.Cleanup(server.Close)
	return newUser(t, "BENCH_KEY="+knownKey), server.URL
}

func (k *knownRoom) serveTLS(t *testing.T) (*user, string) {
	server := httptest.NewTLSServer(k)
	t.Cleanup(server.Close)
	u := newUser(t, "BENCH_KEY="+knownKey)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	u.env = append(u.env, "SSL_CERT_FILE="+u.write("ca.pem", string(certificate)))
	return u, strings.Replace(server.URL, "https", "wss", 1)
}

func (k *knownRoom) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	player, refusal := r.FormValue("player"), 0
	if k.refuse != nil {
		refusal = k.refuse(player)
	}
	switch {
	case r.FormValue("key") != knownKey:
		http.NotFound(w, r)
	case r.URL.Path == "/health":
	case refusal > 0 && refusal < 1000:
		w.WriteHeader(refusal)
	default:
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{CompressionMode: k.compression})
		if err != nil {
			return
		}
		defer func() { _ = conn.CloseNow() }()
		if refusal > 0 {
			_ = conn.Close(websocket.StatusCode(refusal), "")
			return
		}
		k.joined.Add(1)
		k.play(conn, player)
	}
}

func (k *knownRoom) play(conn *websocket.Conn, player string) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	send := func(data []byte) {
		k.frozen.RLock()
		defer k.frozen.RUnlock()
		_ = conn.Write(ctx, websocket.MessageText, data)
	}
	send(fmt.Appendf(nil, `{"t":"welcome","v":3,"you":%q,"seq":0,"tick":0,"tickRate":10,"state":{},"players":[]}`, player))
	go k.tick(ctx, player, send)
	for moves := 0; ; {
		_, data, err := conn.Read(ctx)
		if err != nil {
			k.ends.Add(1)
			if websocket.CloseStatus(err) == websocket.StatusNormalClosure {
				k.cleanEnds.Add(1)
			}
			return
		}
		var command struct {
			ID   int
			Data struct{ Type string }
		}
		if json.Unmarshal(data, &command) != nil {
			continue
		}
		if command.Data.Type == "move" {
			if moves++; k.commands.Add(1) == k.freezeAfter {
				k.frozen.Lock()
				time.AfterFunc(k.freezeFor, k.frozen.Unlock)
			}
			if k.ignoreEvery > 0 && moves%k.ignoreEvery == 0 {
				k.ignored.Add(1)
				continue
			}
		}
		send(fmt.Appendf(nil, `{"seq":0,"id":%d,"t":"ack"}`, command.ID))
	}
}

// tick keeps to deadlines, so that its counts hold on a busy machine.
func (k *knownRoom) tick(ctx context.Context, player string, send func([]byte)) {
	started, step := time.Now(), max(1, k.ticksForEachFrame)
	for tick := step; ctx.Err() == nil; tick += step {
		time.Sleep(time.Until(started.Add(time.Duration(tick) * 100 * time.Millisecond)))
		end := fmt.Sprintf(`"]},"tick":%d,"seq":%[1]d,"t":"patch"}`, tick)
		patch := []byte(`{"p":{"pad":["` + strings.Repeat("x", patchBytes-len(`{"p":{"pad":["`)-len(end)) + end)
		if k.frame != nil {
			patch = k.frame(player, tick, patch)
		}
		if patch != nil {
			send(patch)
		}
	}
}
