package infer

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	compiler "github.com/roomscope/roomscope/internal/game/script"
	"github.com/roomscope/roomscope/internal/recorder/tape"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/scenarios"
)

// studyLines makes a recording of lines such as
//
//	1 POST /rooms | Header: value | {"body": 1} => Header: value | {"answer": 1}
//
// which begin with the player. PAGE is a GET of a page, WS opens a socket, > sends on it and < hears.
func studyLines(t *testing.T, lines string) *Recording {
	t.Helper()
	parts := func(text string) (header http.Header, body []byte) {
		header = http.Header{}
		for part := range strings.SplitSeq(text, " | ") {
			if name, value, is := strings.Cut(part, ": "); is && !json.Valid([]byte(part)) {
				header.Add(name, value)
			} else {
				body = []byte(part)
			}
		}
		return header, body
	}
	recorded := &tape.Tape{}
	at := time.Now()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		at = at.Add(50 * time.Millisecond)
		event := tape.Event{Player: int(words[0][0] - '1'), At: at, Answered: at, Data: []byte(words[2])}
		if kind, is := map[string]tape.Kind{">": tape.Send, "<": tape.Receive}[words[1]]; is {
			event.Kind = kind
		} else {
			request, answer, _ := strings.Cut(words[2], " => ")
			path, request, _ := strings.Cut(request, " | ")
			event.URL, _ = url.Parse(path)
			event.Header, event.Data = parts(request)
			event.AnswerHeader, event.Answer = parts(answer)
			event.Status = http.StatusOK
			event.Page = words[1] == "PAGE"
			event.Method = strings.NewReplacer("PAGE", "GET", "WS", "GET").Replace(words[1])
			if words[1] == "WS" {
				event.Kind = tape.Open
			}
		}
		if err := recorded.Add(event); err != nil {
			t.Fatal(err)
		}
	}
	studied, err := Study(recorded)
	if err != nil {
		t.Fatal(err)
	}
	return studied
}

// both has two players do the same.
func both(line string) string { return "1 " + line + "\n2 " + line + "\n" }

const sharedCode = `
	1 WS /ws
	1 > {"type":"create"}
	1 < {"type":"created","code":"ABCD"}
	2 WS /ws
	2 > {"type":"join","code":"ABCD"}
	2 < {"type":"welcome"}`

// Each credential in these has s3cr3t in it.
var waysIn = []struct {
	name, lines string
	way         WayIn
	want        []string
}{
	{
		name:  "a code in an answer",
		lines: `1 POST /rooms => {"code":"ABCD"}` + "\n" + both("WS /ws/ABCD"),
		want:  []string{"room:", "capture: {code: code}", "/ws/{code}"},
	},
	{
		name:  "a redirect of the page",
		lines: "1 PAGE / => Location: /r/quiet\n" + both("WS /ws/quiet"),
		want:  []string{"get: /", "header:Location", "/ws/{roomId}"},
	},
	{name: "a code in a message", lines: sharedCode, want: []string{"share: true", `code: "{code}"`}},
	{
		name:  "a code that is typed",
		lines: `1 POST /rooms | {"code":"PIZZA"}` + "\n" + both("WS /ws/PIZZA"),
		want:  []string{`set: {code: "{letters 5}"}`, "/ws/{code}"},
	},
	{name: "a folder", lines: both("PAGE /chess") + both("WS /chess/ws/den"), want: []string{"/chess/ws/{room}"}},
	{name: "a name at the end", lines: both("WS /relay/den"), want: []string{"/relay/{room}"}},
	{name: "a room called lobby", lines: both("WS /rooms/lobby"), want: []string{"/rooms/{room}"}},
	{name: "no room", lines: both("WS /ws"), want: []string{"all the scenario's rooms are one"}},
	{
		name: "a token in a subprotocol",
		lines: `1 POST /login => {"token":"s3cr3t111"}
			1 WS /ws/den | Sec-WebSocket-Protocol: game, bearer.s3cr3t111`,
		want: []string{`[game, "bearer.{token}"]`},
	},
	{
		name:  "a cookie of the game's",
		lines: "1 PAGE / => Set-Cookie: sid=s3cr3t111\n1 WS /ws/den | Cookie: sid=s3cr3t111",
		want:  []string{"get: /"},
	},
	{
		name: "keys from nowhere",
		lines: both("POST /hello?appKey=s3cr3t1 | X-Game-Key: s3cr3t2") +
			both("WS /ws/den | Sec-WebSocket-Protocol: game, s3cr3t3"),
		want: []string{"{env GAME_APP_KEY}", "{env GAME_KEY}", "{env GAME_TOKEN}"},
	},
	{
		name:  "an account and a cookie that must be the recorded ones",
		lines: `1 POST /login | {"user":"ann","password":"my s3cr3t"}` + "\n1 WS /ws/den | Cookie: gate=s3cr3t",
		way:   credentialsGiven,
		want:  []string{`user: "{env GAME_USER}"`, "{env GAME_PASSWORD}", "gate={env GAME_GATE}", "recorded accounts"},
	},
	{
		name:  "text that looks like a placeholder or YAML",
		lines: "1 WS /ws/den?motto=%7Bseat%7D\n" + `1 > {"say":"{env HOME} {{player}} a: b # c\n- *d \u0085"}`,
		want:  []string{"motto=%7Bseat%7D", `"{{env HOME} {{{{player}} a: b # c\n- *d \u0085"`},
	},
}

func TestTheWayInIsWrittenWithoutCredentials(t *testing.T) {
	for _, c := range waysIn {
		t.Run(c.name, func(t *testing.T) {
			studied := studyLines(t, c.lines)
			draft := studied.Read(Choice{WayIn: c.way}, "game")
			for _, want := range c.want {
				if !strings.Contains(draft.Text+strings.Join(draft.Notes, " "), want) {
					t.Errorf("there is no %q in:\n%s%v", want, draft.Text, draft.Notes)
				}
			}
			scenario, err := scenarios.Parse("game.yaml", []byte(draft.Text))
			if err == nil {
				env := func(name string) (string, bool) { return draft.Env[name], draft.Env[name] != "" }
				_, err = compiler.Compile(scenario, env, &redact.List{})
			}
			if err != nil {
				t.Errorf("%v in:\n%s", err, draft.Text)
			}
			for way := range WaysIn {
				bot, _ := studied.Bot(way, "game", "bot.ts")
				if written := studied.Read(Choice{WayIn: way}, "game").Text + bot.Text; strings.Contains(written, "s3cr3t") {
					t.Errorf("reading %d has a credential:\n%s", way, written)
				}
			}
		})
	}
}

func TestABotsHostSharesTheCodeThatItHears(t *testing.T) {
	bot, scenario := studyLines(t, sharedCode).Bot(plainNames, "game", "bot.ts")
	for _, want := range []string{"values.code = JSON.parse(body).code", `shared("invitation"`, "hostFirst: true"} {
		if !strings.Contains(bot.Text+scenario.Text, want) {
			t.Errorf("there is no %q in:\n%s%s", want, bot.Text, scenario.Text)
		}
	}
}
