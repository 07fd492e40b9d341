package e2e

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestBudgetsDecideTheExitAndReachCI(t *testing.T) {
	t.Parallel()
	u := newUser(t, "GITHUB_ACTIONS=true")
	out := playKnown(u, hits+"budgets: {usage.rowsWritten: '<= 23', commands.unanswered: = 0}\n", "--junit junit.xml --budget joins.ok>=6")
	run := out.says("::error title=Roomscope budget::usage.rowsWritten is 24, and its budget is <= 23.").saved()
	equal(t, "passed", run.Verdict == runs.Pass, false)
	var junit struct {
		Suite struct {
			Failures int        `xml:"failures,attr"`
			Cases    []struct{} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	text, _ := os.ReadFile(filepath.Join(u.dir, "junit.xml"))
	if err := xml.Unmarshal(text, &junit); err != nil || junit.Suite.Failures != 1 || len(junit.Suite.Cases) < 4 {
		t.Errorf("%v: %s", err, text)
	}

	findingOf(t, playKnown(u, hits, "--budget ticksPerSecond.worst>9").exits(3).saved(), "budget-not-measured")
	playKnown(u, "budgets: {comandMs.p99: < 5}\n", "").exits(2).says("s.yaml:6:25:", `did you mean "commandMs"?`)
	u.run("rates --budget speed<5").exits(2).says("there is no")
}

func TestCompareNamesTheMeterAndGatesOnIt(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const match = "match: {length: 30m, perDay: 500}\n"
	playKnown(u, hits+match, "--out base").saved()
	playKnown(u, hits+match, "--out head --var MODE=accept").saved()

	u.run("roomscope compare base head").exits(0).says("duration for each match rose from", "a month, because a room is awake for 100%", "not-hibernating")
	u.run("roomscope compare base head --format markdown --fail-on $10").exits(1).says("FAIL", "| Figure")
	u.run("roomscope compare base head --fail-on 500usd").exits(0).says("PASS")
	u.run("roomscope compare base head --fail-on 5%").exits(1)
	u.run("roomscope compare base base").exits(0).says("Nothing changed beyond the noise")
}

func TestInitWritesTheWorkflowsBesideAnExistingScenario(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	mine := u.write("roomscope.yaml", "path: /mine\n")
	u.run("roomscope init --ci").exits(0)
	workflows, _ := filepath.Glob(filepath.Join(u.dir, ".github/workflows/roomscope-*.yml"))
	text, _ := os.ReadFile(mine)
	equal(t, "workflows", len(workflows), 3)
	equal(t, "the scenario", string(text), "path: /mine\n")
}
