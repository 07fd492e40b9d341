package bench_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/google/go-cmp/cmp"

	"github.com/roomscope/roomscope/internal/protocol/tickflare"
	"github.com/roomscope/roomscope/internal/target/bench"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

const (
	key = "the-test-key"
	// probe is the bench with a way to see its timers and writes, and to evict it.
	probe = "probe.js"

	move = `{"type":"move"}`
	noop = `{"type":"noop"}`

	// patience bounds a wait that should end at once; no test depends on how long one takes.
	patience = 30 * time.Second
)

// start runs the bench with the given main module, which is its own or one from testdata.
func start(t *testing.T, main string) *workerd.Runtime {
	t.Helper()
	return startWith(t, main, map[string]string{bench.KeyBinding: key})
}

func startWith(t *testing.T, main string, bindings map[string]string) *workerd.Runtime {
	t.Helper()
	sources := bench.Modules()
	if main != bench.Main {
		source, err := os.ReadFile(filepath.Join("testdata", main))
		check(t, err)
		sources[main] = source
	}
	worker := workerd.Worker{
		Modules:           []workerd.Module{{Name: main, Source: sources[main]}},
		CompatibilityDate: bench.CompatibilityDate,
		Text:              bindings,
	}
	for name, source := range sources {
		if name != main {
			worker.Modules = append(worker.Modules, workerd.Module{Name: name, Source: source})
		}
	}
	for _, namespace := range bench.Namespaces {
		worker.Namespaces = append(worker.Namespaces, workerd.Namespace{Binding: namespace.Binding, Class: namespace.Class})
	}
	config := workerd.Config{Workers: []workerd.Worker{worker}, Output: func(line string) { t.Log("workerd:", line) }}
	runtime, err := workerd.Start(t.Context(), config)
	check(t, err)
	t.Cleanup(func() { check(t, runtime.Close()) })
	return runtime
}

type failer interface {
	Helper()
	Fatal(args ...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// get uses a connection of its own, since a kept one would not outlive a restart.
func get(t *testing.T, url string) (status int, body []byte) {
	t.Helper()
	client := http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(url)
	check(t, err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	check(t, err)
	return response.StatusCode, body
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

type room struct {
	t       *testing.T
	runtime *workerd.Runtime
	url     string
}

// newRoom starts a parallel test with a room on a runtime of its own.
func newRoom(t *testing.T, main string) *room {
	t.Helper()
	t.Parallel()
	runtime := start(t, main)
	return &room{t: t, runtime: runtime, url: runtime.URL() + "/rooms/arena"}
}

// how is a room's account of itself. Only testdata/probe.js gives the fields after Actor.
type how struct {
	Tick, Moves, Starts, Connected int
	Actor                          string
	Timers, RowsWritten            int
	AlarmInMs                      *int
}

func (r *room) how(query string) how {
	r.t.Helper()
	status, body := get(r.t, r.url+"/how?player=p0&key="+key+"&"+query)
	var answer how
	if err := json.Unmarshal(body, &answer); err != nil {
		r.t.Fatalf("/how answered %d: %s", status, body)
	}
	return answer
}

type player struct {
	t          *testing.T
	conn       *websocket.Conn
	extensions string
	view       tickflare.View
	welcome    tickflare.Frame
	lastID     uint64
}

func (r *room) dial(number int, query string, compression websocket.CompressionMode) *player {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	url := fmt.Sprintf("%s?player=p%d&key=%s&%s", r.url, number, key, query)
	//nolint:bodyclose // the library owns the body
	conn, response, err := websocket.Dial(ctx, url, &websocket.DialOptions{CompressionMode: compression})
	check(r.t, err)
	conn.SetReadLimit(-1)
	r.t.Cleanup(func() { _ = conn.CloseNow() })
	return &player{t: r.t, conn: conn, extensions: response.Header.Get("Sec-WebSocket-Extensions")}
}

func (r *room) join(number int, query string) *player {
	r.t.Helper()
	p := r.dial(number, query, websocket.CompressionDisabled)
	p.welcome = p.expect(tickflare.Welcome)
	return p
}

// read applies the next frame to the player's view, and fails only with the socket's own error.
func (p *player) read() (tickflare.Frame, error) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), patience)
	defer cancel()
	var frame tickflare.Frame
	kind, data, err := p.conn.Read(ctx)
	if err != nil {
		return frame, err
	}
	if kind == websocket.MessageBinary {
		check(p.t, frame.ReadBinary(data))
	} else {
		check(p.t, frame.ReadText(data, nil))
	}
	check(p.t, p.view.Apply(&frame))
	return frame, nil
}

func (p *player) next() tickflare.Frame {
	p.t.Helper()
	frame, err := p.read()
	check(p.t, err)
	return frame
}

// expect reads the very next frame, which must be of the given kind.
func (p *player) expect(kind tickflare.Kind) tickflare.Frame {
	p.t.Helper()
	frame := p.next()
	if frame.Kind != kind {
		p.t.Fatalf("got a %s frame (%s), want %s", frame.Kind, frame.Reason, kind)
	}
	return frame
}

// skipTo reads up to the next frame of the given kind.
func (p *player) skipTo(kind tickflare.Kind) tickflare.Frame {
	p.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if frame := p.next(); frame.Kind == kind {
			return frame
		}
	}
	p.t.Fatalf("no %s frame came", kind)
	return tickflare.Frame{}
}

// closeCode reads to the end of the connection, and gives -1 if no close frame ended it.
func (p *player) closeCode() int {
	p.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if _, err := p.read(); errors.Is(err, context.DeadlineExceeded) {
			break
		} else if err != nil {
			return int(websocket.CloseStatus(err))
		}
	}
	p.t.Fatal("the connection stayed open")
	return 0
}

func (p *player) write(text string) {
	p.t.Helper()
	check(p.t, p.conn.Write(p.t.Context(), websocket.MessageText, []byte(text)))
}

func (p *player) send(data string) (id uint64) {
	p.t.Helper()
	p.lastID++
	p.write(string(tickflare.AppendCommand(nil, p.lastID, []byte(data))))
	return p.lastID
}

// do sends a command and waits for its ack.
func (p *player) do(data string) tickflare.Frame {
	p.t.Helper()
	id := p.send(data)
	ack := p.skipTo(tickflare.Ack)
	equal(p.t, "acked id", ack.ID, id)
	return ack
}

func (p *player) leaveByClosing() {
	p.t.Helper()
	check(p.t, p.conn.Close(websocket.StatusNormalClosure, ""))
}

func (p *player) field(name string) any { return p.view.State().(map[string]any)[name] }

func (p *player) moves() int { return int(p.field("moves").(float64)) }

func (p *player) seatIDs() []string {
	var ids []string
	for _, seat := range p.view.Players() {
		ids = append(ids, seat.ID)
	}
	return ids
}

func equal[T any](t failer, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatal(fmt.Sprintf("%s (-want +got):\n%s", what, cmp.Diff(want, got)))
	}
}
