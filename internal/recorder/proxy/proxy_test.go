package proxy

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"github.com/roomscope/roomscope/internal/recorder/tape"
	"github.com/roomscope/roomscope/internal/target"
)

// fixture is a proxy for two players, before a game that repeats what it is told.
type fixture struct {
	*Proxy
	t    *testing.T
	seen chan tape.Event
	full atomic.Bool
}

func serveGame(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/new":
		w.Header().Set("Set-Cookie", "sid=1; Domain=game.test; Path=/")
		http.Redirect(w, r, "http://"+r.Host+"/r/ABCD", http.StatusFound)
	case "/shut":
		http.Error(w, "no", http.StatusUnauthorized)
	case "/ws":
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"game"}})
		if err != nil {
			return
		}
		kind, data, _ := conn.Read(r.Context())
		_ = conn.Write(r.Context(), kind, data)
		_ = conn.Close(4001, "over")
	default:
		fmt.Fprint(w, "game")
	}
}

func start(t *testing.T, client *url.URL) *fixture {
	t.Helper()
	game := httptest.NewServer(http.HandlerFunc(serveGame))
	t.Cleanup(game.Close)
	remote, _ := target.RemoteGame(game.URL)
	site, err := remote.Open(t.Context(), target.Needs{})
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{t: t, seen: make(chan tape.Event, 10)}
	f.Proxy = &Proxy{
		Site: site, Players: 2, Client: client, Tape: &tape.Tape{},
		Saw: func(event tape.Event) { f.seen <- event }, Full: func() { f.full.Store(true) },
	}
	if err := f.Start(t.Context(), 0); err != nil {
		t.Fatal(err)
	}
	return f
}

func (f *fixture) at(path string) string { return fmt.Sprint("http://127.0.0.1:", f.port, path) }

type answer struct {
	status int
	header http.Header
	body   string
}

func (f *fixture) get(host, path string, header http.Header) answer {
	f.t.Helper()
	request, _ := http.NewRequestWithContext(f.t.Context(), http.MethodGet, f.at(path), nil)
	request.Host = host
	request.Header = header
	response, err := target.NewClient().Transport.RoundTrip(request)
	if err != nil {
		f.t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(body)}
}

func TestOnlyThePlayersTabsAreServed(t *testing.T) {
	f := start(t, nil)
	for _, c := range []struct {
		host, origin string
		want         int
	}{
		{"p2.localhost", "", http.StatusOK},
		{"localhost", "http://p1.localhost:8787", http.StatusOK},
		{"localhost", "", http.StatusForbidden},
		{"p0.localhost", "", http.StatusForbidden},
		{"p3.localhost", "", http.StatusForbidden},
		{"other.test", "", http.StatusForbidden},
		{"p1.localhost", "http://p1.localhost.other.test", http.StatusForbidden},
	} {
		header := http.Header{}
		if c.origin != "" {
			header.Set("Origin", c.origin)
		}
		if got := f.get(c.host, "/api", header).status; got != c.want {
			t.Errorf("%+v got %d", c, got)
		}
	}
}

func TestARedirectAndACookieStayOnTheTabsHost(t *testing.T) {
	f := start(t, nil)
	got := f.get("p2.localhost", "/new", http.Header{"Sec-Fetch-Dest": {"document"}}).header
	if got.Get("Location") != "http://p2.localhost/r/ABCD" || got.Get("Set-Cookie") != "sid=1; Path=/" {
		t.Errorf("the headers are %v", got)
	}
	if event := <-f.seen; event.Player != 1 || !event.Page || event.Status != http.StatusFound {
		t.Errorf("it recorded %+v", event)
	}
}

func TestPagesAndScriptsComeFromTheDevServerAndCallsFromTheGame(t *testing.T) {
	dev := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "dev") }))
	defer dev.Close()
	address, _ := url.Parse(dev.URL)
	f := start(t, address)
	servers := map[string]string{"document": "dev", "script": "dev", "image": "dev", "empty": "game"}
	for destination, want := range servers {
		if got := f.get("p1.localhost", "/x", http.Header{"Sec-Fetch-Dest": {destination}}).body; got != want {
			t.Errorf("a request for %s got %q", destination, got)
		}
	}
}

func TestASocketKeepsItsSubprotocolItsFramesAndItsClose(t *testing.T) {
	f := start(t, nil)
	options := &websocket.DialOptions{Host: "p1.localhost", Subprotocols: []string{"token", "game"}}
	//nolint:bodyclose // The library has closed it.
	_, refusal, _ := websocket.Dial(t.Context(), f.at("/shut"), options)
	if refusal == nil || refusal.StatusCode != http.StatusUnauthorized {
		t.Errorf("the refusal is %+v", refusal)
	}
	//nolint:bodyclose // It is the connection.
	conn, _, err := websocket.Dial(t.Context(), f.at("/ws"), options)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.CloseNow() }()
	_ = conn.Write(t.Context(), websocket.MessageBinary, []byte{1})
	kind, data, _ := conn.Read(t.Context())
	_, _, err = conn.Read(t.Context())
	got := fmt.Sprintf("%s %v %v %d", conn.Subprotocol(), kind, data, websocket.CloseStatus(err))
	if got != "game MessageBinary [1] 4001" {
		t.Errorf("got %s", got)
	}
	for _, want := range []tape.Kind{tape.Open, tape.Send, tape.Receive} {
		if event := <-f.seen; event.Kind != want || event.Binary != (want != tape.Open) {
			t.Errorf("it recorded %+v, want the kind %d", event, want)
		}
	}
}

func TestLongAnswersDoNotFillTheTapeAndMessagesDo(t *testing.T) {
	f := start(t, nil)
	long := []byte(strings.Repeat("x", tape.MaxBytes))
	if f.add(tape.Event{Answer: long}); f.full.Load() {
		t.Error("one answer filled the tape")
	}
	if f.add(tape.Event{Kind: tape.Send, Data: long}); !f.full.Load() || len(f.Tape.Events()) != 1 {
		t.Error("the tape took more than its limit")
	}
}
