package budget

import (
	"strings"
	"testing"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

func TestOutcomes(t *testing.T) {
	result := runs.Result{
		Play: runs.Play{CommandMs: &runs.Distribution{P99: 150}}, Usage: &estimator.Usage{RowsWritten: 2000}, MonthlyUSD: new(49.0),
		Groups: map[string]runs.Play{"mobile": {Joins: runs.Joins{Failed: 1}}},
	}
	for text, want := range map[string]runs.BudgetOutcome{
		"commandMs.p99 < 150": runs.BudgetBroken, "commandMs.p99<=150ms": runs.BudgetMet, "monthlyUsd < $50": runs.BudgetMet,
		"usage.rowsWritten ≥ 2k": runs.BudgetMet, "usage.alarms == 0": runs.BudgetMet, "joins.refusals.room full = 0": runs.BudgetMet,
		"groups.mobile.joins.failed = 0": runs.BudgetBroken, "groups.desktop.joins.failed = 0": runs.BudgetNotMeasured,
		"ticksPerSecond.worst > 9": runs.BudgetNotMeasured, "usage.workerCpuMs < 5": runs.BudgetNotMeasured, "generator.cpuPercent < 50": runs.BudgetNotMeasured,
	} {
		budget, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := budget.Judge(result).Outcome; got != want {
			t.Errorf("%s: %s, want %s", text, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"comandMs.p99 < 1": `did you mean "commandMs"?`, "commandMs < 1": "add one of .count, .p50", "commandMs.p99 150": "no bound",
		"commandMs.p99 < fast": "not a number", "checks.stall = 0": "not a number in a result", "name = 1": "there is no",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
