package budget

import (
	"fmt"
	"slices"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// Apply judges each of a run's results by each of its budgets, and adds the findings. A shard is not judged.
func Apply(run *runs.Run) error {
	if run.BudgetOutcomes = nil; run.Shard != nil {
		return nil
	}
	run.Findings = slices.DeleteFunc(run.Findings, func(finding runs.Finding) bool {
		return finding.Code == "budget" || finding.Code == "budget-not-measured"
	})
	for _, text := range run.Budgets {
		budget, err := Parse(text)
		if err != nil {
			return err
		}
		for _, result := range run.Results {
			if run.BudgetsOn != "" && result.Name != run.BudgetsOn {
				continue
			}
			judged := budget.Judge(result)
			switch run.BudgetOutcomes = append(run.BudgetOutcomes, judged); judged.Outcome {
			case runs.BudgetBroken:
				run.Findings = append(run.Findings, runs.Finding{Code: "budget", Severity: runs.SeverityFail, Result: result.Name, Message: budget.describeBreach(result, judged)})
			case runs.BudgetNotMeasured:
				run.Findings = append(run.Findings, runs.Finding{Code: "budget-not-measured", Severity: runs.SeverityInconclusive, Result: result.Name,
					Message: fmt.Sprintf("%s was not measured, so its budget of %s cannot be judged.", judged.Figure, judged.Bound)})
			}
		}
	}
	return nil
}

func (b Budget) describeBreach(result runs.Result, judged runs.Budget) string {
	value := "past any bound"
	if judged.Value != nil {
		value = format.Precise(*judged.Value)
	}
	if play, _ := b.roundTripIn(result); play.Commands.Ignored > 0 {
		value += ", counting " + format.Plural(play.Commands.Ignored, "ignored command")
	}
	return fmt.Sprintf("%s is %s, and its budget is %s.", judged.Figure, value, judged.Bound)
}
