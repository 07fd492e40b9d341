package e2e

import (
	"path/filepath"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

// runWayward gives a command, which ends where its scenario goes, one player of the Worker in testdata/wayward.
func runWayward(t *testing.T, command, mode, scenario string) *outcome {
	u := newUser(t)
	project, _ := filepath.Abs("testdata/wayward")
	file := u.write("s.yaml", "path: /{room}\nduration: 200ms\nlinger: 1s\n"+scenario)
	return u.run("roomscope "+command, file, "--json", "--project", project, "--var", "MODE="+mode)
}

func TestAnAlarmThatOutlastsTheLingerIsFollowed(t *testing.T) {
	t.Parallel()
	t.Run("loop", func(t *testing.T) {
		t.Parallel()
		finding := findingOf(t, runWayward(t, "play", "loop", "").exits(1).saved(), "awake-alone")
		between(t, "a request and a row every 2.5 s, for a month", finding.MonthlyUSD, 1, 1.6)
	})
	for mode, want := range map[string]runs.Check{"once": runs.Clear, "later": runs.NotChecked, "tomorrow": runs.Clear} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			equal(t, "awake-alone", runWayward(t, "play", mode, "").healthy().Results[0].Checks["awake-alone"], want)
		})
	}
}

func TestASoakJudgesObjectsThatNoRoomClaims(t *testing.T) {
	t.Parallel()
	findingOf(t, runWayward(t, "soak --duration 1s --lanes 1 --slack 200ms --scenario", "leak", "").exits(1).saved(), "awake-alone")
}

func TestASoakExpectsNoRecoveryOfAMatchThatIsOver(t *testing.T) {
	t.Parallel()
	result := runWayward(t, "soak --duration 4s --lanes 1 --scenario", "short", "until: over\n").healthy().Results[0]
	equal(t, "no-recovery", result.Checks["no-recovery"], runs.NotChecked)
}

func TestARoomThatStopsAnsweringBreaksItsBudget(t *testing.T) {
	t.Parallel()
	const scenario = "actions: [{send: {n: '{id}'}, rate: 20/s, reply: {idAt: re}}]\nbudgets: {commandMs.p99: < 4000}\n"
	run := runWayward(t, "play", "mute", scenario).saved()
	findingOf(t, run, "ignored-commands")
	commands := run.Results[0].Commands
	equal(t, "acked and ignored", [2]int64{commands.Acked, commands.Ignored}, [2]int64{1, 3})
	equal(t, "budget", run.BudgetOutcomes[0].Outcome, runs.BudgetBroken)
}
