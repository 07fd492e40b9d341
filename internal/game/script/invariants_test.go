package script

import (
	"slices"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/scenarios"
)

func TestAMistakeInAnInvariantHasItsPlace(t *testing.T) {
	for written, want := range map[string]string{
		`{at: n, is: rising}`:                        "3:3: invariants each need when",
		`{when: {t: s}, is: rising}`:                 "3:3: invariants each need at",
		`{when: {t: s}, at: n}`:                      "3:3: invariants each need is",
		`{when: {t: s}, at: n, is: risng}`:           `3:29: is "risng" is unknown; did you mean "rising"?`,
		`{when: {t: s}, at: "{plyer}", is: rising}`:  "3:22: unknown placeholder {plyer}",
		`{when: {t: s}, at: "{msg.n}", is: rising}`:  "3:22: at is a path in the message",
		`{when: {}, at: "n.{msg.by}", is: answered}`: "3:18: with answered, at cannot hold {msg}",
		`{when: [], at: n, is: agreed}`:              "3:10: an empty list of patterns",
	} {
		scenario, err := scenarios.Parse("game.yaml", []byte("path: /\ninvariants:\n- "+written))
		if err == nil {
			_, err = Compile(scenario, nil, nil)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", written, err, want)
		}
	}
}

func TestWhoChoosesThePlayersOfARoom(t *testing.T) {
	for text, tableNames := range map[string][]string{
		"path: /r/{room}":     nil,
		"protocol: tickflare": nil,
		"path: /{code}\nsetup: {room: {post: /new, capture: {code: id}}}":        nil,
		"path: /{room}\nsetup: {player: {post: '/{room}', capture: {room: id}}}": nil,
		"path: /ws": {"room"},
		"protocol: tickflare\ntickflare: {queue: duel}":                      {"room"},
		"path: /{room}\nsetup: {player: {post: /find, capture: {room: id}}}": {"room"},
		"path: /{code}\nsetup: {player: {post: /find, capture: {code: id}}}": {"room", "code"},
	} {
		compiled, err := compileText(t, text)
		if err != nil {
			t.Fatal(err)
		}
		got := compiled.seating
		if got.byGame != (tableNames != nil) || got.byGame && !slices.Equal(got.tableNames, tableNames) {
			t.Errorf("%s: got %+v, want %v", text, got, tableNames)
		}
	}
}

func TestATickflareViewIsHeldToInvariants(t *testing.T) {
	c := converse(t, "protocol: tickflare\ninvariants: {when: {t: '*'}, at: state.n, is: rising}")
	c.say(`{"t":"welcome","seq":1,"state":{"n":2}}`, `{"t":"state","seq":2,"state":{"n":1}}`)
	c.hangUp()
	flagged := c.room.Finish().Flags[finding.InvariantBroken]
	if flagged == nil || !strings.HasSuffix(flagged.Evidence, "p0 was told that state.n is 2, and then 1") {
		t.Errorf("got %+v", flagged)
	}
}
