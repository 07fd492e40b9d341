package invariant

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/scenarios"
)

// compiler knows the one name, player.
type compiler struct{ *testing.T }

var templates = template.Compiler{Names: []string{"player"}}

func (c compiler) Fail(at string, err error) {
	if err != nil {
		c.Fatal(at, err)
	}
}

func (c compiler) Text(at, source string) *template.Text {
	text, err := templates.Text(source)
	c.Fail(at, err)
	return text
}

func (c compiler) Pattern(at string, source json.RawMessage) *template.Pattern {
	pattern, err := templates.Pattern(source)
	c.Fail(at, err)
	return pattern
}

type playerName string

func (p playerName) Lookup(string) (template.Value, bool) {
	return template.Value{Text: string(p)}, true
}

// play tells a watch a story, in which a and b have come already, and returns its ruling.
// The steps are parted by semicolons. Each is a player, and then a verb or a message. A message that is no object
// stands for {"t":"s","v":…}.
func play(t *testing.T, is, at, story string, options Options) swarm.Ruling {
	options.Redact = strings.NewReplacer("hunter2", "[secret]").Replace
	source := scenarios.Invariant{When: json.RawMessage(`{"t":"s"}`), At: at, Is: is}
	w := NewWatch(Compile(compiler{t}, []scenarios.Invariant{source}), options)
	now := netloop.Instant(1)
	for step := range strings.SplitSeq("a comes; b comes; "+story, ";") {
		id, rest, _ := strings.Cut(strings.TrimSpace(step), " ")
		verb, kind, _ := strings.Cut(rest, " ")
		now = now.Add(100 * time.Millisecond)
		switch verb {
		case "comes":
			w.Dialled(id, kind == "slowly", now)
		case "drops", "leaves":
			w.Disconnected(id, verb == "leaves")
		case "refused":
			w.Refused(id, now)
		case "ends":
			w.SawEnd(id)
		case "waits":
			now = now.Add(time.Minute)
		case "settles":
			w.Settle(now, kind == "last")
		case "sends":
			w.Commanded(id, kind, swarm.CommandSent)
		case "acked":
			w.Commanded(id, kind, swarm.CommandAcked)
		case "does":
			w.Commanded(id, kind, swarm.CommandSent)
			w.Commanded(id, kind, swarm.CommandAcked)
			w.Hear(Heard{Player: id, Message: gjson.Parse(`{"t":"ack"}`), At: now, Scope: &template.Scope{}})
		case "erred":
			w.Commanded(id, "", swarm.AnswerWasError)
		default:
			if !strings.HasPrefix(rest, `{"t"`) {
				rest = `{"t":"s","v":` + rest + `}`
			}
			w.Hear(Heard{Player: id, Message: gjson.Parse(rest), At: now, Scope: &template.Scope{Names: playerName(id)}})
		}
	}
	w.Settle(now.Add(swarm.Patience), true)
	return w.Rulings()[0]
}

// cases maps a name to a path, a story and the start of the outcome with its reason.
type cases map[string][3]string

func (all cases) run(t *testing.T, is string, options Options) {
	for name, test := range all {
		t.Run(name, func(t *testing.T) {
			ruling := play(t, is, test[0], test[1], options)
			if got := fmt.Sprint(ruling.Outcome, ": ", ruling.Reason); !strings.HasPrefix(got, test[2]) {
				t.Errorf("got %q, want %q", got, test[2])
			}
		})
	}
}

func TestRising(t *testing.T) {
	cases{
		"one player is behind": {"v", "a 1; a 5; b 1; b 1; b 2", "clear"},
		"goes back":            {"v", "a 5; a 4; a 6", "found: a was told that v is 5, and then 4"},
		"lost in a restart": {"v", "a 5; a drops; a comes; a 0",
			"found: a was told that v is 5, and then 0 once it had connected again"},
		"starts afresh":     {"v", "a 4; a 5; a leaves; a 0; a comes; a 0", "clear"},
		"numbers as texts":  {"v", `a "9"; a "10"`, "clear"},
		"a log is cut":      {"v", `a ["x","y"]; a ["x"]`, "found: a was told that v is 2, and then 1"},
		"own value":         {"v.{player}", `a {"a":1,"b":9}; a {"a":2,"b":0}`, "clear"},
		"named by messages": {"v.{msg.v.of}", `a {"of":"x","x":7}; a {"of":"y","y":1}; a {"of":"x","x":7}`, "clear"},
		"list of scores":    {"v", "a [5,1]; a [0,0]", "not checked: v was [5,1], which is not one number"},
		"a secret":          {"v", `a "hunter2"`, `not checked: v was "[secret]"`},
		"only one value":    {"v", "a 1; b 2", "not checked: no player heard a second value"},
		"no such path":      {"w", "a 1; a 0", "not checked: no message that matches its when has a value at w"},
		"no such message":   {"v", `a {"t":"other","v":1}`, "not checked: no message matched"},
	}.run(t, scenarios.Rising, Options{})
}

func TestSeated(t *testing.T) {
	cases{
		"heard of before it is in": {"v", `c comes; a ["a","b","c"]`, "clear"},
		"a ghost": {"v", `a drops; a comes; a ["a","b","a"]`,
			`found: a was told that v is ["a","b","a"], which is 3 seats, when 2 players had joined`},
		"one who left keeps a seat": {"v", "b leaves; a 2", "clear"},
		"a count":                   {"v", "a 3", "found: a was told that v is 3, when 2 players"},
		"a map":                     {"v", `a {"x":{},"y":0,"z":{}}`, "found"},
		"empty seats":               {"v", `a ["a",null,"",false,"b"]; a {"n":"a","e":null,"s":"b"}`, "clear"},
		"only just refused":         {"v", "c comes; c refused; a 3", "clear"},
		"refused long ago":          {"v", "c comes; c refused; a waits; a 3", "found"},
		"no roster":                 {"v", "a true", "not checked: v was true"},
	}.run(t, scenarios.Seated, Options{})
	cases{"strangers": {"v", "a 3", "not checked: the game chooses"}}.run(t, scenarios.Seated, Options{Strangers: true})
}

func TestAgreed(t *testing.T) {
	cases{
		"keys in any order":    {"v", `a {"x":1,"y":["\u0041"]}; b { "y":["A"], "x":1.0}`, "clear"},
		"differs":              {"v", "a 1; b 1; a 2", "found: a ended with v as 2, and b with 1"},
		"null is a value":      {"v", `a null; b "a"`, "found"},
		"the whole message":    {".", `a {"t":"s","v":1}; b {"t":"s","v":2}`, "found"},
		"the last is on a way": {"v", "a 1; b 1; a 2; a settles; b 2", "clear"},
		"leaving changes it":   {"v", "a 2; b 2; a settles; b 1", "clear"},
		"one left early":       {"v", "c comes; c 1; c leaves; a 2; b 2", "clear"},
		"one is away":          {"v", "c comes; c 1; c drops; c comes; a 2; b 2", "clear"},
		"closed at the end":    {"v", "a 1; a ends; a drops; b 2; b ends; b drops", "found"},
		"one missed the end":   {"v", "c comes; c 1; a 2; a ends; b 2; b ends", "clear"},
		"ticks on, one behind": {"v", "a 3; b 1; a settles; a 4; b 2; a 5; b 3; a 6; b 4; a settles last", "clear"},
		"two updates crossed":  {"v", "a 0; b 1; a settles; a 1; b 2; a 2; b 1", "found"},
		"never at rest":        {"v", "a 1; b 7; a settles last", "not checked: the value was still changing"},
		"a slow link":          {"v", "c comes slowly; c 1; a 2; b 2", "not checked: the value was still changing"},
		"each has its own":     {"v.{player}", `a {"a":1}; b {"b":2}`, "not checked: no two players"},
	}.run(t, scenarios.Agreed, Options{})
}

func TestAnswered(t *testing.T) {
	const threeBets = "a does bet; b does bet; a does bet; "
	const threeChats = "a does chat; a does chat; b does chat; "
	cases{
		"counts all": {"v", threeBets + "a 3; b 3", "clear"},
		"loses some": {"v", "a 0; " + threeBets + threeBets + "a 5; b 5",
			"found: the room answered 6 commands, and v reached only 5"},
		"a burst": {"v", "a sends bet; a sends bet; b sends bet; a acked bet; a 1; a acked bet; a 1; b acked bet; b 1",
			"found: the room answered 3 commands, and v reached only 1"},
		"out of order":       {"v", "a sends bet; b sends bet; a acked bet; a 2; b acked bet; b 1", "clear"},
		"in flight":          {"v", "a does bet; a sends bet; b sends bet; a 1", "clear"},
		"not yet told":       {"v", "a does bet; a 1; " + threeBets + "a drops", "clear"},
		"told after a while": {"v", threeBets + "a 1; b 1; a settles; a 3", "clear"},
		"lost in a restart":  {"v", "a 0; " + threeBets + "a 3; b 3; a drops; a comes; a does bet; a 1", "found"},
		"from 100":           {"v", "a 100; " + threeBets + "a 103; b 103", "clear"},
		"from 100, and loses": {"v", "a 100; " + threeBets + threeBets + "a 105; b 105",
			"found: the room answered 6 commands, and v reached only 105, from at least 100"},
		"from below 0":      {"v", "a -9; " + threeBets + "a -6; b -6", "clear"},
		"numbered from 0":   {"v", "a sends bet; a acked bet; a 0; a sends bet; a acked bet; a 1", "clear"},
		"a list":            {"v", threeBets + "a [1,1,1]; b [1,1,1]", "clear"},
		"never moves":       {"v", "a 0; " + threeBets + "a 0; b 0", "found"},
		"chat is no bet":    {"v", "a 0; " + threeBets + threeChats + "a does chat; a 3; b 3", "clear"},
		"loses beside chat": {"v", "a 0; " + threeBets + threeBets + threeChats + "a 5; b 5", "found"},
		"when picks answers": {"v", "a does any; a does any; a sends any; a acked any; a 1; a sends any; a acked any; a 2",
			"clear"},
		"an error is no yes": {"v", "a 0; a does bet; a does bet; a erred; a 1", "clear"},
		"by player":          {"v.{player}", threeBets + `a {"a":2}; b {"b":1}`, "clear"},
		"by player, loses":   {"v.{player}", threeBets + `a {"a":1}; b {"b":1}`, "found: the room answered 2 commands"},
		"each its own":       {"v", "a 0; b 0; " + threeBets + "a 2; b 1", "not checked: v followed each player's own"},
		"no reply":           {"v", "a sends bet; a 1", "not checked: no player heard the value with or after"},
	}.run(t, scenarios.Answered, Options{})
	cases{
		"only chat was sent": {"v", "a 0; " + threeChats + "a 0; b 0", "not checked: v never moved from 0"},
	}.run(t, scenarios.Answered, Options{SeveralKinds: true})
}

func TestTheTraceHasTheMessagesThatBrokeARule(t *testing.T) {
	var lines []string
	play(t, scenarios.Rising, "v", "b 5; b 4; b 3", Options{Trace: func(line string) { lines = append(lines, line) }})
	want := `invariants.0 (v is rising) is broken after 300 ms: b was told that v is 5, and then 4
b ← {"t":"s","v":5}
b ← {"t":"s","v":4}`
	if got := strings.Join(lines, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
