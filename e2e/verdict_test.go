package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

const steadyPlay = `
actions: [{send: {id: "{id}"}, rate: 5/s}]
reply: {idAt: re}
match: {length: 10m, perDay: 5000}
budgets: {joins.failed: "< 1", monthlyUsd: "< 5000"}
`

// runUnsound plays the Worker in testdata/unsound. The command ends where its scenario goes.
func runUnsound(t *testing.T, command, mode, scenario string) *outcome {
	u := newUser(t)
	project, _ := filepath.Abs("testdata/unsound")
	file := u.write("s.yaml", "path: /{room}\nrooms: 3\nplayers: 3\nduration: 3s\nlinger: 1s\n"+scenario)
	return u.run("roomscope "+command, file, "--json", "--project", project, "--var", "MODE="+mode)
}

func TestPlayThatDidNotHappenGetsItsCauseAndNoBill(t *testing.T) {
	t.Parallel()
	const turns = "until: {type: over}\nmatch: {perDay: 10}\nrules: [{when: {type: lobby}, send: {id: 7}}]\n"
	const atOnce = "until: {type: lobby}\nonOpen: {send: {id: 1}}\nrules: [{when: {type: turn}, send: {id: 7}}]\n"
	for name, test := range map[string]struct {
		mode, scenario string
		exit           int
		code, says     string
	}{
		"closed with 1011": {"crash", steadyPlay, 1, "players-cut-off", "9 of its 9 players in mid-play (9 × closed with 1011: bug)"},
		"closed at once":   {"crash-at-once", steadyPlay, 1, "players-cut-off", "1011: boom"},
		"rejections":       {"reject", steadyPlay, 1, "handlers-throw", "nobody waits for this"},
		"closed with 1000": {"goodbye", steadyPlay, 3, "rooms-closed", "set until"},
		"errors":           {"error", steadyPlay, 3, "error-answers", "× unknown move"},
		"a blocked host":   {"outbound", steadyPlay, 3, "not-local", "127.0.0.1:1 was blocked"},
		"no such tick":     {"", steadyPlay + "tickAt: frame.tick", 3, "no-ticks", "at frame.tick"},
		"slow joins":       {"", turns + "joinRate: 1/s", 3, "little-played", "of 3 rooms had filled"},
		"a deadlock":       {"", turns, 3, "play-stuck", `sent {"id":7}; the room told`},
		"over at once":     {"", atOnce, 3, "little-played", "before any rule or action had made a move"},
		"set-up fails":     {"", turns + "setup: {room: [{post: /new}]}", 3, "mostly-refused", "POST /new: HTTP 500"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := runUnsound(t, "play", test.mode, test.scenario).exits(test.exit).saved()
			if message := findingOf(t, run, test.code).Message; !strings.Contains(message, test.says) {
				t.Errorf("no %q in %q", test.says, message)
			}
			for _, found := range run.Findings {
				if found.Code != test.code && found.Code != "worker-exceptions" && !machinesDoing(run, found) {
					t.Errorf("a symptom beside its cause: %+v", found)
				}
			}
			if result := run.Results[0]; result.MonthlyUSD != nil || result.RoomHourUSD != nil || result.PerMatch != nil {
				t.Error("it was priced")
			}
			for _, budget := range run.BudgetOutcomes {
				equal(t, budget.Figure, budget.Outcome, runs.BudgetNotMeasured)
			}
		})
	}
}

func TestHealthyTwinsOfUnplayedGamesArePriced(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		mode, scenario string
		warnings       []string
	}{
		"answers with error: null": {"", steadyPlay, nil},
		"eliminations":             {"eliminate", steadyPlay, []string{"players-lost"}},
		"throws on close":          {"throw-on-close", steadyPlay, []string{"worker-exceptions"}},
		"accepted":                 {"error", steadyPlay + "accept: [error-answers]", []string{"error-answers"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := runUnsound(t, "play", test.mode, test.scenario).findsOnly(test.warnings...)
			if run.Verdict == runs.Fail || run.Results[0].MonthlyUSD == nil {
				t.Errorf("%s, at %v a month", run.Verdict, run.Results[0].MonthlyUSD)
			}
			if test.mode == "eliminate" {
				equal(t, "rooms in the one finding", findingOf(t, run, "players-lost").Count, 3)
			}
		})
	}
}

func TestEveryJobFailsAGameThatCutsItsPlayersOff(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"soak --duration 1s --lanes 3", "limits --duration 2s", "measure"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			run := runUnsound(t, command+" --scenario", "crash", steadyPlay).exits(1).saved()
			findingOf(t, run, "players-cut-off")
			if run.Limit != nil || run.Results[0].MonthlyUSD != nil {
				t.Errorf("a limit of %+v, or a bill", run.Limit)
			}
		})
	}
}
