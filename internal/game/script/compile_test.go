package script

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/scenarios"
)

var environment = map[string]string{"SHORT": "abc", "SECRET": "a secret of enough length"}

// compileText reads and compiles a scenario, as the file game.yaml.
func compileText(t *testing.T, text string) (*Game, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "game.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	scenario, err := scenarios.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	lookUp := func(name string) (string, bool) {
		value, set := environment[name]
		return value, set
	}
	return Compile(scenario, lookUp, &redact.List{})
}

func TestAMistakeIsReportedAtItsPlace(t *testing.T) {
	const own, tickflare = "path: /\n", "protocol: tickflare\n"
	for _, test := range []struct{ scenario, want string }{
		{"path: rooms", "1:7: a path starts with one /"},
		{"path: /{rom}", `1:7: unknown placeholder {rom}; did you mean "room"?`},
		{"path: /{env MISSING}", "1:7: the environment variable MISSING is not set"},
		{own + "headers:\n  a b: c", `3:8: the header "a b" has a character`},
		{own + "relay: true", "2:8: relay needs {stamp}"},
		{own + "reply: {}", "2:8: reply needs idAt or when"},
		{own + `joined: "{nobody}"`, "2:9: unknown placeholder {nobody}"},
		{own + "onOpen:\n- sendHex: xyz", "3:12: sendHex takes pairs"},
		{own + "onOpen:\n- send: a\n  get: /", "3:3: a step does one thing"},
		{own + "onOpen:\n- get: /\n  post: /", "3:3: a step makes one request"},
		{own + "onOpen:\n- post: /\n  json: 1\n  body: b", "3:3: a request has one body"},
		{own + "onOpen:\n- send: a\n  reply: {idAt: id}", "4:10: idAt needs {id} in the send"},
		{own + "onOpen:\n- set: {seat: 1}", "3:15: {seat} is a placeholder already"},
		{own + "setup:\n  player:\n  - send: a", "4:5: there is no socket to send on during setup"},
		{own + "rules:\n- send: a", "3:3: a rule needs when"},
		{own + "rules:\n- when: a", "3:3: this does nothing"},
		{own + "actions:\n- send: a", "3:3: an action needs a rate"},
		{own + "groups:\n- name: g\n  onOpen:\n  - send: '{x}'", "5:11: unknown placeholder {x}"},
		{own + "onOpen:\n- sendHex: '01 {int 0 300}'", "3:12: {int 0 300} gives 300, and a number is one byte"},
		{own + "onOpen:\n- send: a\n  capture: {x: y}", "4:12: capture reads a request's response or a rule's"},
		{own + "onOpen:\n- get: /\n  capture: {x: ''}", "4:16: the capture x has no place"},
		{own + "onOpen:\n- get: /\n  capture: {x: 'regex:{player}'}", `4:16: "{player}" would not be filled in`},
		{own + "onOpen:\n- post: /\n  form: {'{seat}': a}", `4:20: "{seat}" would not be filled in`},
		{own + "actions:\n- rate: 1/s\n  set: {x: 1}\n  inOrder: {send: a}", "3:3: put set, capture"},
		{own + "keepalive: {every: 1s, send: {t: '{time}'}}", "2:30: a keepalive is a fixed text"},
		{own + "tickAt: ticks.{player}", `2:9: "{player}" would not be filled in`},
		{own + "until: []", "2:8: an empty list of patterns"},
		{own + "headers: {X-A: a, x-a: b}", `2:24: "X-A" and "x-a" are the same header`},
		{tickflare + "tickflare:\n  queue: q{seat}", `3:10: "{seat}" would not be filled in`},
		{tickflare + "onOpen:\n- sendHex: ab", "3:3: sendHex and reply are for protocol websocket"},
		{tickflare + "tickflare:\n  secretEnv: SHORT", "3:14: the secret in SHORT is shorter than 16"},
		{tickflare + "tickflare:\n  secretEnv: MISSING", "3:14: the environment variable MISSING is not set"},
	} {
		_, err := compileText(t, test.scenario)
		if err == nil || !strings.Contains(err.Error(), "game.yaml:"+test.want) {
			t.Errorf("%s\ngot  %v\nwant %s", test.scenario, err, test.want)
		}
	}
}

func TestWhoSeesCrosstalk(t *testing.T) {
	for scenario, want := range map[string]bool{
		"path: /": false,
		"path: /\nrelay: true\nonOpen: {send: '{stamp}'}": true,
		"protocol: tickflare":                             true,
		"protocol: tickflare\ntickflare: {queue: duel}":   false,
	} {
		game, err := compileText(t, scenario)
		if err != nil || game.Traits().SeesCrosstalk != want {
			t.Errorf("%s\nwant %v; the error is %v", scenario, want, err)
		}
	}
}

func TestTheFileFormatNamesTheSameProtocols(t *testing.T) {
	var schema struct {
		Properties struct{ Protocol struct{ Enum []string } }
	}
	if err := json.Unmarshal(scenarios.Schema(), &schema); err != nil {
		t.Fatal(err)
	}
	spoken := slices.Sorted(maps.Keys(protocols))
	if listed := slices.Sorted(slices.Values(schema.Properties.Protocol.Enum)); !slices.Equal(listed, spoken) {
		t.Errorf("the schema lists %v, and players speak %v", listed, spoken)
	}
	for _, name := range spoken {
		if _, err := compileText(t, "path: /\nprotocol: "+name); err != nil {
			t.Error(err)
		}
	}
}
