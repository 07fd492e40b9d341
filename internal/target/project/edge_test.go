package project

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"github.com/roomscope/roomscope/internal/target/meter"
)

var game = Options{Dir: "testdata/game"}

func TestStandIns(t *testing.T) {
	p := load(t, game)
	equal(t, p.StandIns, []string{
		"KV SESSIONS (empty)", "KV OTHER (empty)", "assets ASSETS (from public)",
		"rate limit JOINS (2 in 60 s)", "version metadata VERSION (made up)",
	})
	equal(t, p.Unavailable, []string{"service AUTH", "Vectorize INDEX"})
	equal(t, len(p.Warnings), 1)
	wantWarning(t, p, "AUTH is bound to the Worker auth, which is not run")

	r := start(t, p)
	answers := map[string]string{
		"edge": `["203.0.113.1","US","duel",8,36]`,
		"kv": `[{"hp":3},{"team":"röd"},[1,2],[{"hp":3},null],null,[[{"name":"p/2"}],false,true],` +
			`["p/é 1",{"team":"röd"},10],true]`,
		"everywhere":  `["seen","seen","seen"]`,
		"limit":       `[true,true,true,true]`,
		"cache":       `"kept"`,
		"unbound":     `false`,
		"asset":       `"rules"`,
		"self":        `"inner"`,
		"present":     `[true,"function",true]`,
		"unavailable": `"the binding Vectorize INDEX has no local stand-in, so it cannot be used in this run"`,
	}
	for route, want := range answers {
		equal(t, r.get(t, "/api/"+route), want)
	}
	equal(t, r.get(t, "/api/edge", "CF-Connecting-IP", "198.51.100.7"), `["198.51.100.7","US","duel",8,36]`)
	equal(t, r.get(t, "/rules.txt"), "rules")
	equal(t, r.get(t, "/some/page"), "home")
	equal(t, r.read(t).Outside, meter.Outside{Unavailable: map[string]int{"INDEX": 1}})

	// Assets, stand-ins and the Worker's call to itself cost nothing.
	used := r.read(t).Total
	equal(t, used.WorkerRequests, float64(len(answers)+1))
	equal(t, used.Requests, 2)
	equal(t, used.RowsRead+used.RowsWritten+used.KVReadUnits+used.KVWriteUnits, 0)
}

func TestSocketsAndOutput(t *testing.T) {
	r := start(t, load(t, game))
	socket, response, err := websocket.Dial(t.Context(), r.url+"/api/socket", //nolint:bodyclose // An upgrade has no body.
		&websocket.DialOptions{CompressionMode: websocket.CompressionContextTakeover})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = socket.CloseNow() }()
	if extensions := response.Header.Get("Sec-WebSocket-Extensions"); !strings.Contains(extensions, "permessage-deflate") {
		t.Errorf("the edge lost compression: %q", extensions)
	}
	for _, message := range []string{"hello", "throw", "reject", "close"} {
		if err := socket.Write(t.Context(), websocket.MessageText, []byte(message)); err != nil {
			t.Fatal(err)
		}
	}
	_, echo, _ := socket.Read(t.Context())
	equal(t, string(echo), "hello")
	_, _, err = socket.Read(t.Context())
	equal(t, websocket.CloseStatus(err), 4001)

	equal(t, r.get(t, "/api/fail"), "Worker threw exception: Error: no such room")
	for _, line := range []string{
		"about to fail { turn: 3 }", "Uncaught Error: no such room", "Uncaught Error: bad move",
		"at Room.webSocketMessage (index.js:", "Uncaught Error: nobody waits",
	} {
		r.awaitOutput(t, line)
	}
	if hasLine(r.printed(), meter.ModulePrefix) {
		t.Errorf("the output shows the meter: %q", r.printed())
	}
	equal(t, r.read(t).Total.MessagesIn, 4)
}

func TestOutbound(t *testing.T) {
	var requests atomic.Int32
	outside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = io.WriteString(w, "reached")
	}))
	defer outside.Close()

	blocked := start(t, load(t, game))
	equal(t, blocked.get(t, "/api/outbound", "Outside", outside.URL),
		`"the request to `+outside.Listener.Addr().String()+` was blocked, because outbound requests are off"`)
	equal(t, requests.Load(), 0)
	equal(t, blocked.read(t).Outside, meter.Outside{Blocked: map[string]int{outside.URL: 1}})

	allowed := start(t, load(t, Options{Dir: game.Dir, AllowOutbound: true}))
	equal(t, allowed.get(t, "/api/outbound", "Outside", outside.URL), `"no error: reached"`)
}

func TestAbsentAssetsLeaveRequestsToTheWorker(t *testing.T) {
	p := load(t, Options{Dir: files{
		"wrangler.json": `{"main": "a.js", "compatibility_date": "2021-11-10", "assets": {"directory": "dist", "binding": "FILES"}}`,
		"a.js":          `export default {fetch: async (request, env) => new Response((await env.FILES.fetch(request)).status + "")}`,
	}.write(t)})
	equal(t, p.StandIns, []string{"assets FILES (no files: the folder is absent)"})
	equal(t, start(t, p).get(t, "/"), "404")
}
