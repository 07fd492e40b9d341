package script

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// countingGame is played over HTTP. Two players move in turn, and the fourth move ends it.
type countingGame struct {
	sync.Mutex
	moves int
}

func (g *countingGame) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.Lock()
	defer g.Unlock()
	seat := r.URL.Query().Get("seat")
	switch r.URL.Path {
	case "/full":
		fmt.Fprint(w, `{"ok":false,"error":"the room is full"}`)
		return
	case "/gone":
		http.Error(w, `{"error":"no such room"}`, http.StatusNotFound)
		return
	case "/empty":
		return
	case "/move":
		g.moves++
	}
	fmt.Fprintf(w, `{"ok":true,"you":%q,"moves":%d,"turn":%d,"over":%t}`, seat, g.moves, g.moves%2, g.moves >= 4)
}

// playOverHTTP plays a room of two until its match ends, or for the length of the window.
func playOverHTTP(t *testing.T, window time.Duration, scenario string) (runs.Play, swarm.Report) {
	t.Helper()
	compiled, err := compileText(t, "players: 2\nrejected: {ok: false}\nuntil: {over: true}\n"+scenario)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	server := httptest.NewServer(&countingGame{})
	defer server.Close()
	remote, _ := target.RemoteGame(server.URL)
	site, err := remote.Open(ctx, target.Needs{})
	if err != nil {
		t.Fatal(err)
	}
	players, err := swarm.Start(swarm.Options{Redact: strings.Clone})
	if err != nil {
		t.Fatal(err)
	}
	defer players.Stop()
	order := game.Order{Site: site, Client: server.Client(), Name: "den", Players: 2}
	room := players.Open(compiled.Seat(ctx, order).Spec())
	if room.Join(ctx) > 0 {
		room.Play(ctx, players.Now(), window)
		room.AwaitAnswers(ctx)
		room.AwaitEnd(ctx)
	}
	report := room.Finish()
	return (&conversation{players: players}).seen(), report
}

func TestPlayersWithNoSocketPlayAMatch(t *testing.T) {
	seen, report := playOverHTTP(t, time.Minute, `
setup: {player: {post: "/join/{room}?seat={seat}", capture: {me: you}}}
joined: {you: "{me}"}
actions: {rate: 50/s, get: /state}
rules: {when: {turn: "{me}"}, oncePer: moves, post: /move}
invariants:
  - {when: {ok: true}, at: moves, is: rising}
  - {when: {ok: true}, at: moves, is: answered}
  - {when: {ok: true}, at: moves, is: agreed}
`)
	if seen.Joins.OK != 2 || !report.Completed || seen.Commands.Acked < 6 || seen.Commands.Rejected != 0 {
		t.Errorf("%+v, %+v; completed: %v", seen.Joins, seen.Commands, report.Completed)
	}
	for _, ruling := range report.Invariants {
		if ruling.Outcome == runs.Found || ruling.Matched == 0 {
			t.Errorf("%+v", ruling)
		}
	}
}

func TestAnInvariantIsBrokenOverHTTP(t *testing.T) {
	// One request at a time, so that no answer can be stale. The turn goes 1, 0.
	_, report := playOverHTTP(t, time.Minute, `
groups:
  - {name: mover, seats: 1, onOpen: {post: /move}, rules: {when: {over: false}, post: /move}}
  - {name: idle, onOpen: {post: /empty}}
invariants: {when: {ok: true}, at: turn, is: rising}
`)
	if got := report.Invariants[0]; got.Outcome != runs.Found || got.Player != "p0" {
		t.Errorf("%+v", got)
	}
}

func TestAJoinOverHTTPFailsWithItsReason(t *testing.T) {
	for scenario, want := range map[string]string{
		"setup: {player: {post: /full}}":                     "the room is full",
		"setup: {player: {post: /full, capture: {me: you}}}": "the room is full",
		"setup: {room: {post: /gone}}":                       `POST /gone: HTTP 404, "no such room"`,
		"joined: {ok: true}\nonOpen: {post: /full}":          "the room is full",
		"joined: {never: true}":                              notJoined,
	} {
		seen, _ := playOverHTTP(t, time.Minute, scenario+"\nactions: {rate: 1/s, get: /state}")
		if seen.Joins.OK != 0 || seen.Joins.Refusals[want] != 2 {
			t.Errorf("%s\n%+v, want %s", scenario, seen.Joins, want)
		}
	}
}

func TestEachRequestIsCountedOnce(t *testing.T) {
	seen, report := playOverHTTP(t, time.Millisecond,
		"onOpen: [{post: /full}, {get: /gone}, {post: /empty}, {get: /state}]")
	got := seen.Commands
	if got.Sent != 8 || got.Acked != 4 || got.Rejected != 4 || len(got.Errors) != 0 ||
		got.Rejections["the room is full"] != 2 || got.Rejections[`GET /gone: HTTP 404, "no such room"`] != 2 {
		t.Errorf("%+v", got)
	}
	if !strings.Contains(report.LastExchange, "sent GET /state") {
		t.Errorf("the last exchange is %s", report.LastExchange)
	}
}

func TestWhoMayLackAPath(t *testing.T) {
	const polls = "actions: {rate: 1/s, get: /}\n"
	for scenario, want := range map[string]string{
		polls: "",
		"path: /\n" + polls + "groups: {name: g, path: none}": "",
		"groups: {name: g, path: /}":                          "",
		"players: 2":                                          "path is missing; write the path",
		"players: 2\ngroups: {name: g, seats: 1, path: /}":    "path is missing; write the path",
		polls + "onOpen: {send: a}":                           "path is missing, and a send needs a socket",
		polls + "keepalive: {send: a, every: 1s}":             "keepalive is for a socket",
		polls + "groups: {name: g, link: {delay: 1s}}":        "link acts on a socket",
	} {
		_, err := scenarios.Parse("game.yaml", []byte(scenario))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", scenario, err, want)
		}
	}
}
