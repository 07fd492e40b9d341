package script

import (
	"context"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
)

// conversation is one scripted player in a room whose side the test speaks.
type conversation struct {
	t       *testing.T
	ctx     context.Context
	players *swarm.Swarm
	room    *swarm.Room
	sockets chan socket
	// socket is the connection that the player opened last.
	socket
}

type socket struct {
	conn    *websocket.Conn
	upgrade *http.Request
}

// twoPlayers in a scenario gives the room a guest too.
const twoPlayers = "players: 2 # a host and a guest\n"

// converse plays a scenario against a loopback server, which answers any plain request with a ticket and a cookie.
func converse(t *testing.T, scenario string) *conversation {
	t.Helper()
	return converseWith(t, scenario, func(*swarm.RoomSpec) {})
}

// converseWith lets the test change the room before it opens.
func converseWith(t *testing.T, scenario string, change func(*swarm.RoomSpec)) *conversation {
	t.Helper()
	compiled, err := compileText(t, scenario)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	c := &conversation{t: t, ctx: ctx, sockets: make(chan socket, 10)}
	server := httptest.NewServer(http.HandlerFunc(c.serve))
	t.Cleanup(server.Close)
	remote, _ := target.RemoteGame(server.URL)
	site, err := remote.Open(ctx, target.Needs{})
	if err != nil {
		t.Fatal(err)
	}
	c.players, err = swarm.Start(swarm.Options{Redact: strings.Clone})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.players.Stop)

	size := 1
	if strings.Contains(scenario, twoPlayers) {
		size = 2
	}
	seated := compiled.Seat(ctx, game.Order{Site: site, Client: server.Client(), Name: "den", Players: size})
	spec := seated.Spec()
	change(&spec)
	c.room = c.players.Open(spec)
	joined := make(chan int, 1)
	go func() { joined <- c.room.Join(ctx) }()
	t.Cleanup(func() {
		cancel()
		<-joined
		c.room.Reset()
		c.room.Finish()
	})
	c.accept()
	return c
}

func (c *conversation) serve(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Upgrade") == "" {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "s1"})
		w.Header().Set("X-Table", "t7")
		fmt.Fprint(w, `{"ticket":{"code":"a b"}}`)
		return
	}
	if conn, err := websocket.Accept(w, r, nil); err == nil {
		c.sockets <- socket{conn, r}
	}
}

// accept waits for the player's next connection.
func (c *conversation) accept() {
	c.t.Helper()
	select {
	case next := <-c.sockets:
		c.socket = next
		c.t.Cleanup(func() { _ = next.conn.CloseNow() })
	case <-c.ctx.Done():
		c.t.Fatalf("the player did not connect: %v", c.seen().Joins.Refusals)
	}
}

// say sends messages to the player. One that begins with hex: goes as binary, here and in expect.
func (c *conversation) say(messages ...string) {
	c.t.Helper()
	for _, message := range messages {
		kind, data := websocket.MessageText, []byte(message)
		if digits, binary := strings.CutPrefix(message, "hex:"); binary {
			kind = websocket.MessageBinary
			data, _ = hex.DecodeString(digits)
		}
		if err := c.conn.Write(c.ctx, kind, data); err != nil {
			c.t.Fatal(err)
		}
	}
}

// expect reads the player's next messages.
func (c *conversation) expect(messages ...string) {
	c.t.Helper()
	for _, want := range messages {
		kind, data, err := c.conn.Read(c.ctx)
		got := string(data)
		if kind == websocket.MessageBinary {
			got = "hex:" + hex.EncodeToString(data)
		}
		if err != nil || got != want {
			c.t.Fatalf("the player sent %s (%v), want %s", got, err, want)
		}
	}
}

// hangUp closes the connection, and returns once the player has read all that came before.
func (c *conversation) hangUp() { _ = c.conn.Close(websocket.StatusNormalClosure, "") }

func (c *conversation) seen() runs.Play {
	var all runs.Play
	for _, group := range c.players.Totals().Groups {
		all = all.Plus(group)
	}
	return all
}

func TestSetupCapturesGoIntoTheUpgrade(t *testing.T) {
	c := converse(t, `
path: /{room}/{table}/{digit}?code={code}
headers: {X-Player: "{player}"}
setup:
  room: {post: /tables, capture: {table: "header:X-Table", digit: "header:X-Table regex:t(.)"}}
  player: {get: /ticket, capture: {code: ticket.code}}
`)
	got := fmt.Sprint(c.upgrade.URL, " ", c.upgrade.Header.Get("X-Player"), " ", c.upgrade.Header.Get("Cookie"))
	if want := "/den/t7/7?code=a+b p0 session=s1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRulesAnswerWhatMatchesWithWhatWasCaptured(t *testing.T) {
	c := converse(t, `
path: /
onOpen: {send: "hello {player}"}
rules:
  - when: {t: deal}
    capture: {card: "hand[1]"}
  - when: {t: turn, who: "{player}"}
    oncePer: n
    send: {play: "{card}", n: "{msg.n}"}
  - when: "hex:01*"
    sendHex: "02 {seat}"
`)
	c.expect("hello p0")
	c.say(`{"t":"deal","hand":[4,9]}`, `{"t":"turn","who":"p1","n":1}`, `{"t":"turn","who":"p0","n":2}`)
	c.expect(`{"play":9,"n":2}`)
	// The same turn again gets no answer, so the next message is the binary one's.
	c.say(`{"t":"turn","who":"p0","n":2}`, "hex:01ff")
	c.expect("hex:0200")
}

func TestRepliesArePairedWithTheirSends(t *testing.T) {
	c := converse(t, `
path: /
reply: {idAt: re}
rejected: {t: nope}
onOpen:
  - send: {id: "{id}"}
  - send: {id: "{id}"}
  - send: {id: "{id}"}
  - send: roll
    reply: {when: "rolled *"}
  - send: chat
`)
	c.expect(`{"id":1}`, `{"id":2}`, `{"id":3}`, "roll", "chat")
	c.say(`{"re":2}`, `{"re":99}`, `{"t":"nope","re":1,"reason":"too slow"}`, "rolled 6")
	c.hangUp()
	got := c.seen().Commands
	if got.Sent != 5 || got.Acked != 2 || got.Rejections["too slow"] != 1 || got.Unanswered != 1 || got.Untimed != 1 {
		t.Errorf("the commands are %+v", got)
	}
}

func TestJoinedRejectedAndUntil(t *testing.T) {
	const scenario = "path: /\njoined: {t: in}\nrejected: {t: out}\nuntil: {t: over}"
	t.Run("let in", func(t *testing.T) {
		c := converse(t, scenario)
		c.say(`{"t":"in"}`, `{"t":"over"}`)
		c.hangUp()
		if joins := c.seen().Joins; joins.OK != 1 || !c.room.MatchEnded() {
			t.Errorf("the joins are %+v, and the match ended: %v", joins, c.room.MatchEnded())
		}
	})
	t.Run("refused", func(t *testing.T) {
		c := converse(t, scenario)
		c.say(`{"t":"out","error":{"message":"full"}}`)
		c.hangUp()
		c.room.Leave()
		if joins := c.seen().Joins; joins.OK != 0 || joins.Refusals["full"] != 1 {
			t.Errorf("the joins are %+v", joins)
		}
	})
}

func TestATickflarePlayerIsMatchedAndReasonsFromItsView(t *testing.T) {
	c := converse(t, `
protocol: tickflare
tickflare: {queue: duel, secretEnv: SECRET, version: 2}
onOpen: {send: ready}
rules:
  - when: {t: patch, state: {turn: 1}}
    send: {gold: "{msg.state.gold}"}
`)
	queue := c.upgrade.URL
	c.say(`{"t":"match","room":"arena"}`)
	c.accept()
	room := c.upgrade.URL
	if queue.Path != "/matchmaking/duel" || room.Path != "/rooms/arena" || room.Query().Get("v") != "2" {
		t.Errorf("the player went to %s and then %s", queue, room)
	}
	if token := room.Query().Get("token"); token == "" || token == queue.Query().Get("token") {
		t.Errorf("the room's token is %q, and it needs one of its own", token)
	}
	c.say(`{"t":"welcome","seq":0,"tick":0,"state":{"gold":5,"turn":0}}`)
	c.expect(`{"t":"cmd","id":1,"data":"ready"}`)
	c.say(`{"t":"patch","seq":1,"tick":1,"p":{"turn":[1]}}`)
	c.expect(`{"t":"cmd","id":2,"data":{"gold":5}}`)
}
