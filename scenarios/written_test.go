package scenarios

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/roomscope/roomscope/internal/seeded"
)

func TestWhatWouldVanishIsRefusedByName(t *testing.T) {
	const acts = "actions: {send: a, rate: 1/s}\n"
	for _, test := range []struct{ text, want string }{
		{"players: 2\ngroups: [{name: host, seats: 2}, {name: mobile, share: 50%}]", `3 with the group "mobile"`},
		{"players: 2\ngroups: [{name: host, seats: 2}, {name: rest}]", `3 with the group "rest"`},
		{"players: 9\ngroups: [{name: rest}, {name: all, share: 100%}]", `"rest" takes the remaining players`},
		{"groups: {name: none, seats: 0}", `2:29: seats is 0, so the group "none" has no player`},
		{"groups: [{name: none, share: 0%}]", "share is 0"},
		{acts + "groups:\n- name: idle\n  actions:", "actions has no value; write [] for none"},
		{"protocol: tickflare\nreconnect: false", "3:12: reconnect cannot be false"},
		{"players:", "2:1: players has no value"},
		{"until:", "until has no value"},
		{"tickAt: ''", "tickAt has no value"},
		{"rules: {when: a, send: b, after: null}", "after has no value"},
		{"onOpen: {set: {a: null}}", "a has no value"},
		{"groups: {name: far, link: {delay: null}}", "delay has no value"},
	} {
		_, err := Parse("s.yaml", []byte("path: /\n"+test.text))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s\ngot  %v\nwant %s", test.text, err, test.want)
		}
	}
	_, err := ReadTable(`[{"players": 5, "rate": 10, "cps": null}]`)
	if err == nil || !strings.Contains(err.Error(), "cps has no value") {
		t.Errorf("a table: %v", err)
	}
	_, err = ReadCrowd(`{"groups": [{"name": "far", "seats": 0}]}`)
	if err == nil || !strings.Contains(err.Error(), `"far" has no player`) {
		t.Errorf("a crowd: %v", err)
	}
}

func TestHarmlessEmptinessIsTaken(t *testing.T) {
	const text = `
path: /
headers: {Origin: null, User-Agent: ""}
setup:
  room:
  player: {post: /, body: ""}
rules:
budgets:
match:
accept:
groups: {name: all, rules: null}
`
	s, err := Parse("s.yaml", []byte(text))
	if err != nil || len(s.Headers) != 2 {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestEveryGroupIsSeatedInAnyRoomThatIsLargeEnough(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		group := rapid.SampledFrom([]Group{{Seats: 1}, {Seats: 4}, {Share: 0.01}, {Share: 0.3}, {Share: 0.9}})
		groups := rapid.SliceOfN(group, 1, 6).Draw(t, "groups")
		if rapid.Bool().Draw(t, "one takes the rest") {
			groups = append(groups, Group{})
		}
		seats := Seating(groups, FewestPlayers(groups)+rapid.IntRange(0, 30).Draw(t, "more"))
		for i, group := range groups {
			own := slices.DeleteFunc(slices.Clone(seats), func(seat int) bool { return seat != i })
			if len(own) < max(1, group.Seats) {
				t.Fatalf("group %d has %d of the seats %v", i, len(own), seats)
			}
		}
	})
}
