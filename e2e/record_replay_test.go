package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// combination is the only order of moves that the safe takes, so no range or pick can play it.
var combination = []int{41, 7, 93, 28, 65, 12}

const safeKey = "k3y9f8a7b6"

type safeMessage struct {
	Type string `json:"type"`
	Dial int    `json:"dial,omitempty"`
}

// serveSafe is a game for one that already runs, and asks for a key.
func serveSafe(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("apiKey") != safeKey {
		http.Error(w, "no key", http.StatusUnauthorized)
		return
	}
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	say := func(kind string) { _ = wsjson.Write(r.Context(), conn, safeMessage{Type: kind}) }
	say("welcome")
	for _, wanted := range combination {
		say("ready")
		var move safeMessage
		if wsjson.Read(r.Context(), conn, &move) != nil || move.Dial != wanted {
			say("error")
			return
		}
	}
	say("over")
	_, _, _ = conn.Read(r.Context())
}

func TestMovesWithNoRuleAreReplayedAndTheKeyIsNotWritten(t *testing.T) {
	t.Parallel()
	game := httptest.NewServer(http.HandlerFunc(serveSafe))
	defer game.Close()
	u := newUser(t)
	r := u.record(1, "--players", "1", "--url", game.URL)
	tab, _ := url.Parse(r.addresses[0])
	//nolint:bodyclose // It is the connection.
	conn, _, err := websocket.Dial(t.Context(), "ws://127.0.0.1:"+tab.Port()+"/safes/den?apiKey="+safeKey,
		&websocket.DialOptions{Host: tab.Host})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.CloseNow() }()
	var heard safeMessage
	for moves := combination; heard.Type != "over"; {
		if err := wsjson.Read(t.Context(), conn, &heard); err != nil {
			t.Fatal(err)
		}
		if heard.Type == "ready" {
			_ = wsjson.Write(t.Context(), conn, safeMessage{"turn", moves[0]})
			moves = moves[1:]
		}
	}
	_ = r.command.Process.Signal(os.Interrupt)
	r.wait().exits(0).says("played to the end", "GAME_API_KEY")
	written := u.read("roomscope.yaml")
	contains(t, written, "replay:", "dial: 93", "/safes/{room}?apiKey={env GAME_API_KEY}")
	if strings.Contains(written+r.stderr.String(), safeKey) {
		t.Errorf("the key is in:\n%s%s", written, r.stderr.String())
	}
}
