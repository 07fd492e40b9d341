package card

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

func measured(findings ...runs.Finding) *runs.Run {
	estimate := &estimator.Estimate{Match: &estimator.MatchCost{PerDay: 5000}}
	estimate.PlanUSD, estimate.UnroundedUSD, estimate.TotalUSD = 5, 456.4, 460
	estimate.FreePlan.MatchesPerDay = new(3.0)
	estimate.Levers = []estimator.Lever{{Change: "Send half as many messages", SavesUSD: 0.004}}
	line := estimator.CostLine{MonthlyUSD: 221.2}
	line.File, line.Line, line.What = "src/room.ts", 41, "storage.list"
	clean := map[string]runs.Check{"limit-crossed": runs.Clear, "awake-alone": runs.Clear}
	return &runs.Run{
		Command: "measure", Verdict: runs.Judge(findings), Findings: findings,
		Scenario: json.RawMessage(`{"game": {"name": "arena", "protocol": "websocket"}}`),
		Limit:    &runs.Limit{Holds: 4, Seats: 4, FailsAt: 5},
		Results: []runs.Result{
			{Name: "arena", Estimate: estimate, CostLines: []estimator.CostLine{line}, Checks: clean, TwelfthMonthUSD: new(456.4)},
			{Name: "soak", Survival: []runs.Survival{
				{Of: "hibernation", Outcome: runs.Survived}, {Of: "restart", Outcome: runs.SurvivalNotChecked},
				{Of: "eviction", Outcome: runs.SurvivalCannotHappen},
			}},
		},
	}
}

func wantText(t *testing.T, c *Card, has, lacks string) {
	t.Helper()
	all := c.Title() + "\n" + c.Heading + "\n" + strings.Join(c.Advice, "\n") + "\n" + c.Rest
	for _, answer := range c.Answers {
		all += "\n" + answer.Label + " " + answer.Text
	}
	if !strings.Contains(all, has) || lacks != "" && strings.Contains(all, lacks) {
		t.Errorf("want %q and not %q in:\n%s", has, lacks, all)
	}
}

func TestAHealthyGameHasItsAnswersAndNoAdviceThatSavesNothing(t *testing.T) {
	c := Of(measured())
	wantText(t, c, "arena: PASS\nWorth a look\nsrc/room.ts:41 is the dearest line (storage.list): $221 a month.", "half")
	wantText(t, c, "hibernation yes · restart not checked · limits yes · sleeps when empty yes", "eviction")
	wantText(t, c, "$456 a month at 5,000 matches a day. The Free plan lasts for 3 a day", "")
}

func TestFailuresComeFirstAndThisMachineIsBlamedOnce(t *testing.T) {
	c := Of(measured(
		runs.Finding{Code: "generator-lag", Severity: runs.SeverityInconclusive, Result: "soak", Message: "Late."},
		runs.Finding{Code: "runtime-starved", Severity: runs.SeverityInconclusive, Result: "soak", Message: "Starved."},
		runs.Finding{Code: "limit-crossed", Severity: runs.SeverityFail, Result: "arena", Message: "Too large."},
	))
	wantText(t, c, "Fix first\nlimit-crossed: Too large.\nsrc/room.ts:41", "Starved.")
	wantText(t, c, "limits NO", "")
	wantText(t, c, "Also found: runtime-starved", "")
}

func TestAnAcceptedFaultIsStillNoAndAStepsWarningIsNot(t *testing.T) {
	c := Of(measured(
		runs.Finding{Code: "awake-alone", Severity: runs.SeverityWarning, Accepted: true, Result: "arena"},
		runs.Finding{Code: "limit-crossed", Severity: runs.SeverityWarning, Result: "64 players"},
	))
	wantText(t, c, "limits yes · sleeps when empty NO", "limit-crossed")
	wantText(t, c, "awake-alone (accepted)", "")
}

func TestPlayThatDidNotHappenAnswersNothing(t *testing.T) {
	run := measured()
	run.Limit = nil
	run.Results = []runs.Result{{Name: "arena", Refused: true, Checks: map[string]runs.Check{"awake-alone": runs.Clear}}}
	wantText(t, Of(run), "restart not checked · sleeps when empty not checked", "yes")
	wantText(t, Of(run), "Costs not known", "$")
}

func TestTheBenchHasNoCard(t *testing.T) {
	run := measured()
	run.Scenario = json.RawMessage(`{"sweep": {"room": {"rows": []}}}`)
	if Of(run) != nil {
		t.Error("it has one")
	}
}

func TestALeverThatSavesAllOfALineStandsForIt(t *testing.T) {
	run := measured()
	lever := &run.Results[0].Estimate.Levers[0]
	*lever = estimator.Lever{Change: "Remove the storage.list (src/room.ts:41)", SavesUSD: 222.1}
	wantText(t, Of(run), "(src/room.ts:41): saves $222 a month.", "dearest")
	lever.SavesUSD = 110
	wantText(t, Of(run), "dearest line (storage.list): $221 a month.\nRemove", "")
}

func TestOfLinesThatTieNoneIsCalledTheDearest(t *testing.T) {
	run := measured()
	first := run.Results[0].CostLines[0]
	twin, cheaper := first, first
	twin.Line = 42
	cheaper.MonthlyUSD = 210
	run.Results[0].CostLines = []estimator.CostLine{first, twin, cheaper}
	wantText(t, Of(run), "2 lines tie as the dearest, at $221 a month each. The first is src/room.ts:41", "is the dearest")
}

func TestABillFromAFewSecondsGivesNoAdvice(t *testing.T) {
	run := measured()
	run.Results[0].TwelfthMonthUSD = nil
	wantText(t, Of(run), "drawn out from a few seconds", "dearest")
}

func TestTheBillSaysWhenMatchesWereNotOfTheStatedLength(t *testing.T) {
	run := measured()
	match := &estimator.Measured{EndsByItself: true, Seconds: 540, Whole: &estimator.Whole{StatedSeconds: 600}}
	run.Results[0].PerMatch = match
	wantText(t, Of(run), "That is for matches of 9.0 min, as played", "")
	match.Whole.CutShort = true
	wantText(t, Of(run), "A match was played for 9.0 min, and the rest is fitted", ", as played")
	match.Seconds = 590
	wantText(t, Of(run), "$456 a month", "as played")
}
