package script

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/protocol/codec"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/scenarios"
)

func TestAnEncodedGameIsPlayedAsJSON(t *testing.T) {
	for _, name := range []string{"msgpack", "cbor"} {
		size := 0
		wire := func(json string) string {
			data, err := codec.Named(name).Encode([]byte(json))
			if err != nil {
				t.Fatal(err)
			}
			size = len(data)
			return "hex:" + hex.EncodeToString(data)
		}
		var told []string
		c := converseWith(t, "encoding: "+name+`
path: /
joined: {type: in}
reply: {idAt: re}
onOpen: {send: hello}
rules:
  - when: {type: turn}
    capture: {move: best}
    send: {id: "c{id}", key: "{msg.key}"}
  - {when: {type: again}, send: "{move}"}
  - {when: "hex:c1*", sendHex: "02"}
`, func(spec *swarm.RoomSpec) {
			spec.Hears = func(_ *swarm.Player, kind string, data []byte, _ bool) {
				told = append(told, kind+" "+string(data))
			}
		})
		c.expect("hello")
		c.say(wire(`{"type":"in"}`), wire(`{"type":"turn","key":{"$hex":"00ff"},"best":[1,2]}`))
		turnBytes := size
		c.expect(wire(`{"id":"c2","key":{"$hex":"00ff"}}`))
		c.say(wire(`{"type":"again","re":"c2"}`))
		c.expect(wire(`[1,2]`))
		c.say("hex:c1")
		c.expect("hex:02")
		c.hangUp()
		seen := c.seen()
		if seen.Joins.OK != 1 || seen.Commands.Acked != 1 || seen.Traffic["turn"].Bytes != int64(turnBytes) {
			t.Errorf("%s: %+v, %+v, %+v", name, seen.Joins, seen.Commands, seen.Traffic)
		}
		if told[0] != `in {"type":"in"}` || told[3] != "binary \xc1" {
			t.Errorf("%s: the transcript is %q", name, told)
		}
	}
}

func TestReadingAMessageAllocatesNothing(t *testing.T) {
	c := converse(t, "path: /\nencoding: msgpack\ntickAt: tick")
	for message, binary := range map[string]bool{
		`{"type":"state","tick":1}`: false, `42["state",{"tick":1}]`: false, "\x82\xa1t\xa1s\xa4tick\x01": true,
	} {
		data := []byte(message)
		c.room.Do(func(players []*swarm.Player) {
			p := players[0]
			if count := testing.AllocsPerRun(1000, func() { _, _ = p.Protocol.Read(p, data, binary) }); count > 0 {
				t.Errorf("%q takes %g allocations", message, count)
			}
		})
	}
}

func TestAKeepaliveTakesTheFormOfASend(t *testing.T) {
	for form, want := range map[string]string{
		"encoding: msgpack": "hex:91a170", "encoding: cbor": "hex:816170", "prefix: 42": `42["p"]`,
	} {
		converse(t, form+"\npath: /\nkeepalive: {every: 100ms, send: [p]}").expect(want)
	}
}

func TestSocketIO(t *testing.T) {
	c := converse(t, `
path: /
prefix: 42
onOpen: {send: 40}
joined: "40*"
rejected: {0: nope}
reply: {when: {0: done}}
rules:
  - {when: 2, send: 3}
  - when: {0: turn, 1: {who: "{player}"}}
    capture: {card: 1.card}
    prefix: "42{id}"
    send: [move, {n: "{msg.1.n}", card: "{card}"}]
    reply: {when: "43{id}[*"}
  - {when: {0: ask}, send: [answer, "{id}"], reply: {idAt: 1.re}}
  - {when: {0: bad}, send: [cheat]}
`)
	c.expect("40")
	c.say(`0{"sid":"a"}`, `40{"sid":"b"}`, "22", "2")
	c.expect("3")
	c.say(`42["turn",{"who":"p1"}]`, `42["turn",{"who":"p0","n":7,"card":"a\"b"}]`)
	c.expect(`423["move",{"n":7,"card":"a\"b"}]`)
	c.say(`433["fine"]`, `42/game,["ask"]`)
	c.expect(`42["answer",4]`)
	c.say(`42["noted",{"re":4}]`, `42["bad"]`)
	c.expect(`42["cheat"]`)
	c.say(`42["nope",{"message":"no cheating"}]`)
	c.hangUp()
	seen := c.seen()
	if got := seen.Commands; got.Acked != 2 || got.Untimed != 2 || got.Rejections["no cheating"] != 1 {
		t.Errorf("the commands are %+v", got)
	}
	if seen.Traffic["turn"].Frames != 2 || seen.Traffic["ack"].Frames != 1 {
		t.Errorf("the traffic is %+v", seen.Traffic)
	}
}

func TestAMessageWithAPrefixIsStillAText(t *testing.T) {
	c := converse(t, `
path: /
rules:
  - when: '42["turn"*'
    capture: {start: 'regex:^\d+', all: .}
    send: '{start}["{int 1 1}"] {msg} {all}'
`)
	c.say(`say {"type":"x"}`, `42["turn"]`)
	c.expect(`42["1"] 42["turn"] 42["turn"]`)
	if traffic := c.seen().Traffic; traffic["say"].Frames != 1 {
		t.Errorf("the traffic is %+v", traffic)
	}
}

func TestAValueForEachSeat(t *testing.T) {
	compiled, err := compileText(t, `
path: /{seat X O}/{seat {player} b c}
until: {winner: "{seat 1 2}"}
`)
	if err != nil {
		t.Fatal(err)
	}
	for seat, want := range []string{"/X/p0", "/O/b", "/X/c", "/O/p3"} {
		a := compiled.newRoom(game.Order{Name: "den"}).newActor(seat, compiled.parts[0])
		if path, err := a.Path(); err != nil || path.String() != want {
			t.Errorf("seat %d goes to %v (%v), want %s", seat, path, err, want)
		}
		if won := compiled.until.Matches(gjson.Parse(`{"winner":2}`), &a.scope); won != (seat%2 == 1) {
			t.Errorf("seat %d has won: %v", seat, won)
		}
	}
	converse(t, `{path: /, onOpen: {send: ["{seat 7 8}", "{seat X O}"]}}`).expect(`[7,"X"]`)
	converse(t, `{path: /, onOpen: {sendHex: "01 {seat 7 8}"}}`).expect(`hex:0107`)
}

func TestAGroupsSetupInEachSpelling(t *testing.T) {
	const step = `{get: /, capture: {digit: "header:X-Table regex:[0-9]"}}`
	for _, setup := range []string{"{player: [STEP]}", "{player: STEP}", "[STEP]", "STEP"} {
		c := converse(t, "path: /{digit}\ngroups: {name: g, setup: "+strings.Replace(setup, "STEP", step, 1)+"}")
		if c.upgrade.URL.Path != "/7" {
			t.Errorf("with %s the player went to %s", setup, c.upgrade.URL)
		}
	}
}

func TestMisusedFormsAreRefused(t *testing.T) {
	for scenario, want := range map[string]string{
		"encoding: msgpak":                                   `2:11: encoding "msgpak" is unknown; did you mean "msgpack"?`,
		"encoding: cbor\nprefix: 42":                         "3:9: prefix is for JSON",
		"protocol: tickflare\nencoding: cbor":                "3:11: encoding is for protocol websocket",
		"prefix: '42[1,'":                                    "2:9: prefix is only what comes before the JSON",
		"prefix: '{nobody}'":                                 "2:9: unknown placeholder {nobody}",
		"onOpen: {prefix: 4, send: a}":                       "2:18: prefix goes before a list",
		"onOpen: {prefix: 4, get: /}":                        "2:18: prefix needs a send",
		"encoding: cbor\nonOpen: {prefix: 4, send: [a]}":     "3:18: prefix is for JSON",
		"prefix: '4{id}'\nkeepalive: {every: 1s, send: [a]}": "3:30: a keepalive is fixed",
		"onOpen: {send: '{seat X}'}":                         "2:16: {seat} stands alone",
		"onOpen: {sendHex: '{seat 1 300}'}":                  "2:19: {seat 1 300} gives 300",
		"groups: {name: g, setup: {room: {get: /}}}":         `2:27: setup takes only player here; "room" belongs`,
		"groups: {name: g, setup: {player: [{get: a}]}}":     "2:42: a path starts with one /",
		"onOpen: {get: /, capture: {a: 'header:A regex:('}}": "2:31: error parsing regexp",
	} {
		read, err := scenarios.Parse("game.yaml", []byte("path: /\n"+scenario))
		if err == nil {
			_, err = Compile(read, nil, &redact.List{})
		}
		if err == nil || !strings.Contains(err.Error(), "game.yaml:"+want) {
			t.Errorf("%s\ngot  %v\nwant %s", scenario, err, want)
		}
	}
}
