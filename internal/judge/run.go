package judge

import (
	"slices"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/judge/budget"
	"github.com/roomscope/roomscope/runs"
)

// Conclude holds a finished run to its budgets, tidies its findings, and gives it its verdict.
func Conclude(run *runs.Run) error {
	err := budgets(run)
	Tidy(run)
	run.Verdict = runs.Judge(run.Findings)
	return err
}

// Merged replaces what each shard made of its own share of the play with a judgement of the whole.
func Merged(run *runs.Run) {
	ofShards := slices.Clone(run.Findings)
	run.Findings = slices.DeleteFunc(run.Findings, func(found runs.Finding) bool {
		return isOf(found, ofPlay...) && found.Cause != inWholeMatch
	})
	for i := range run.Results {
		result := &run.Results[i]
		play := Play(*result, run.Accept)
		for _, found := range play.Findings {
			found.Result = result.Name
			if i := slices.IndexFunc(ofShards, func(was runs.Finding) bool { return was.Code == found.Code }); i >= 0 {
				found.Seed = ofShards[i].Seed
				found.Replay = ofShards[i].Replay
			}
			run.Findings = append(run.Findings, found)
		}
		result.Refused = play.Unplayed()
	}
	run.Derive()
	mergedBills(run)
}

// budgets judges each result by each budget. A shard is judged only once it is merged.
func budgets(run *runs.Run) error {
	// Those that do not apply were settled before the run.
	judgedBefore := func(outcome runs.Budget) bool { return outcome.Outcome != runs.BudgetNotApplied }
	run.BudgetOutcomes = slices.DeleteFunc(slices.Clone(run.BudgetOutcomes), judgedBefore)
	if run.Shard != nil {
		return nil
	}
	var j Judgement
	for _, text := range run.Budgets {
		bound, err := budget.Parse(text)
		if err != nil {
			return err
		}
		for _, result := range run.Results {
			if run.BudgetsOn != "" && result.Name != run.BudgetsOn {
				continue
			}
			judged := bound.Judge(result)
			if result.Refused && judged.Outcome == runs.BudgetMet {
				// A room that does nothing is quick and cheap.
				judged.Outcome = runs.BudgetNotMeasured
				judged.Value = nil
			}
			run.BudgetOutcomes = append(run.BudgetOutcomes, judged)
			switch judged.Outcome {
			case runs.BudgetBroken:
				j.raise(finding.Budget, "%s", bound.DescribeBreach(result, judged)).Result = result.Name
			case runs.BudgetNotMeasured:
				j.raise(finding.BudgetNotMeasured, "%s was not measured, so its budget of %s cannot be judged.",
					judged.Figure, judged.Bound).Result = result.Name
			}
		}
	}
	run.Findings = append(run.Findings, j.Findings...)
	return nil
}
