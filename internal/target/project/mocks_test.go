package project

import (
	"strings"
	"testing"

	"github.com/roomscope/roomscope/internal/target/meter"
)

var asksOutside = withRoom(`, "ai": {"binding": "AI"}, "vectorize": [{"binding": "INDEX"}],
	"services": [{"binding": "AUTH", "service": "auth"}]`, `
	const show = async (got) => [got.status, got.headers.get("Content-Type"), await got.text()].join();
	export class Room extends DurableObject {
		async json() { return show(await fetch("https://api.example/v1/scores?top=3", { method: "POST", body: "x" })); }
		async first() { return show(await fetch(new Request("https://API.example/v1/down?again"))); }
		async timeout() { return show(await fetch("https://slow.example", { signal: AbortSignal.timeout(100) })); }
		async model() { return (await this.env.AI.run("a model", {})).response; }
		async service() { return show(await this.env.AUTH.fetch("https://auth/")); }
		async unawaited() { this.env.AI.run("a model", {}); }
		async blocked() { await fetch("https://api.example.org/v1/secret").catch(() => {}); }
		async unmocked() { try { await this.env.INDEX.query([1]); } catch {} }
	}`)

func TestMocksAnswerAndTheWaitIsTimeAwake(t *testing.T) {
	p := load(t, Options{Dir: asksOutside.write(t)})
	for _, mock := range []meter.Mock{
		{Fetch: "https://api.example/v1/down", Status: 503, Body: "down"},
		{Fetch: "https://api.example/*", DelayMs: 150, JSON: `{"top":[1]}`},
		{Fetch: "https://slow.example/*", DelayMs: 3_600_000},
		{Fetch: "https://unused.example/*"},
		{Binding: "AI", DelayMs: 200, JSON: `{"response":"e4"}`},
		{Binding: "AUTH", Status: 401, Body: "who?"},
	} {
		if err := p.AddMock(mock); err != nil {
			t.Fatal(err)
		}
	}
	equal(t, p.Unavailable, []string{"Vectorize INDEX"})
	r := start(t, p)

	for name, want := range map[string]struct {
		answer string
		wait   float64
	}{
		"json":      {`200,application/json,{"top":[1]}`, 0.15},
		"first":     {"503,text/plain;charset=UTF-8,down", 0},
		"timeout":   {"TimeoutError: The operation was aborted due to timeout", 0.1},
		"model":     {"e4", 0.2},
		"service":   {"401,text/plain;charset=UTF-8,who?", 0},
		"unawaited": {"", 0.2},
		"blocked":   {"", 0},
		"unmocked":  {"", 0},
	} {
		equal(t, r.get(t, "/"+name+"/"+name), want.answer)
		room := objectNamed(r.awaitReading(t, func(r meter.Reading) bool { return !objectNamed(r, name).Awake }), name)
		// The runtime's clock counts whole milliseconds.
		if room.Awake || room.Usage.AwakeSeconds < want.wait-0.005 {
			t.Errorf("%s should be asleep after %v s awake: %+v", name, want.wait, room)
		}
	}
	equal(t, r.read(t).Outside, meter.Outside{
		Blocked:     map[string]int{"https://api.example.org": 1},
		Unavailable: map[string]int{"INDEX": 1},
		Mocked: map[string]int{
			"https://api.example/v1/down": 1, "https://api.example/*": 1, "https://slow.example/*": 1,
			"https://unused.example/*": 0, "AI": 2, "AUTH": 1,
		},
	})
}

func TestAMockNeedsABindingThatDoesNotRunHere(t *testing.T) {
	p := load(t, Options{Dir: asksOutside.write(t)})
	for name, want := range map[string]string{
		"ROOMS": `the binding "ROOMS" runs locally, so it takes no mock`,
		"INDX":  `the project has no binding "INDX" to mock; did you mean "INDEX"?`,
	} {
		if err := p.AddMock(meter.Mock{Binding: name}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
