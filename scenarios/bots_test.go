package scenarios

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func readWithBots(t *testing.T, text string) (*Scenario, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "s.yaml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestAKeyThatDoesNotGoWithABotIsRefusedAtItsLine(t *testing.T) {
	const (
		bot         = "bot: bot.ts\n"
		group       = "groups: [{name: a, seats: 1, "
		groupsBot   = "path: /a\n" + group + "bot: a.ts, "
		oneRule     = "rules: [{when: {type: a}, send: b}]"
		oneAction   = "actions: [{send: a, rate: 1/s}]"
		notWithABot = " does not go with a bot"
	)
	for text, key := range map[string]string{
		bot + "protocol: tickflare":             "protocol",
		bot + "path: /a":                        "path",
		bot + "onOpen: [{send: a}]":             "onOpen",
		bot + oneRule:                           "rules",
		bot + oneAction:                         "actions",
		bot + "setup: {room: [{post: /a}]}":     "room",
		bot + "setup: {player: [{post: /a}]}":   "player",
		bot + "joined: {type: a}":               "joined",
		bot + "reply: {when: {type: a}}":        "reply",
		bot + "keepalive: {send: a, every: 5s}": "keepalive",
		bot + "subprotocols: [a]":               "subprotocols",
		bot + "relay: true":                     "relay",
		bot + group + oneRule + "}]":            "rules",
		groupsBot + oneAction + "}]":            "actions",
		groupsBot + "path: /b}]":                "path",
		groupsBot + "setup: [{post: /a}]}]":     "setup",
	} {
		_, err := readWithBots(t, text)
		if err == nil || !strings.Contains(err.Error(), "s.yaml:2:") || !strings.Contains(err.Error(), key+notWithABot) {
			t.Errorf("%q: want %s refused on line 2, got %v", text, key, err)
		}
	}
}

func TestBotsGoWithTheOtherKeysAndWithScriptedPlayers(t *testing.T) {
	for text, want := range map[string][]string{
		"bot: b.ts\nheaders: {X-A: a}\ntickAt: tick\ninvariants: {when: {type: a}, at: n, is: rising}":    {"b.ts"},
		"bot: b.ts\nplayers: 3\ngroups: [{name: a, seats: 1, bot: a.ts}, {name: b, seats: 1, bot: b.ts}]": {"a.ts", "b.ts"},
		"players: 1\ngroups: [{name: a, seats: 1, bot: a.ts}]":                                            {"a.ts"},
		"path: /a\nplayers: 2\nactions: [{send: a, rate: 1/s}]\ngroups: [{name: a, seats: 1, bot: a.ts}]": {"a.ts"},
	} {
		scenario, err := readWithBots(t, text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := scenario.Bots(); !slices.Equal(got, want) {
			t.Errorf("%q: the bots are %v, want %v", text, got, want)
		}
	}
	_, err := readWithBots(t, "players: 2\ngroups: [{name: a, seats: 1, bot: a.ts}]")
	if err == nil || !strings.Contains(err.Error(), "path") {
		t.Errorf("a player with no bot needs a path, but got %v", err)
	}
}
