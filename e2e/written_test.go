package e2e

import (
	"path/filepath"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestAScenariosBudgetsAreJudgedOrSaidNotToApply(t *testing.T) {
	t.Parallel()
	project, _ := filepath.Abs("testdata/known")
	const scenario = "path: /r/{room}\nplayers: 2\nduration: 1s\nlinger: 1s\n" + hits +
		"budgets: {commandMs.p99: < 0.001, monthlyUsd: < 50}\n"
	for _, command := range []string{"soak --lanes 1 --duration 3s", "limits --repeat 1 --duration 1s"} {
		u := newUser(t)
		out := u.run("roomscope "+command+" --out run --project", project, "--scenario", u.write("s.yaml", scenario))
		out.says("monthlyUsd", "does not apply")
		run, err := runs.Read(filepath.Join(u.dir, "run"))
		if err != nil {
			t.Fatal(err)
		}
		outcomes := map[string]runs.BudgetOutcome{}
		for _, budget := range run.BudgetOutcomes {
			outcomes[budget.Figure] = budget.Outcome
		}
		equal(t, command+": the round trip", outcomes["commandMs.p99"], runs.BudgetBroken)
		equal(t, command+": the bill", outcomes["monthlyUsd"], runs.BudgetNotApplied)
		equal(t, command+": passed", run.Verdict == runs.Pass, false)
	}
}

func TestANumberThatTurnsOutNotToFitInAByteIsNoPass(t *testing.T) {
	t.Parallel()
	out := playKnown(newUser(t), hits+"onOpen: {set: {big: 300}, sendHex: '01 {big}'}\n", "")
	findingOf(t, out.exits(3).says("{big} gives 300").saved(), "unsendable")
}

func TestAnEmptyValueIsRefusedByName(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("roomscope estimate --usage", u.write("u.yaml", "requests: 5\nawakeSeconds:\n")).
		exits(2).says("u.yaml:2:1: awakeSeconds has no value")
	u.run("roomscope estimate --preset rts --prices", u.write("p.yaml", "meters: {duration: {usd: null}}")).
		exits(2).says("usd has no value")
	u.run("roomscope soak --scenario", "").exits(2).says("--scenario is empty")
}
