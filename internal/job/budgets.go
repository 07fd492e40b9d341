package job

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/judge/budget"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// budgetPlan is what becomes of each budget that was written.
type budgetPlan struct {
	// judged has those of the flags, and those of the scenario that apply. ofScenario has only the latter.
	judged     []string
	ofScenario []budget.Budget
	// setAside has the rest of the scenario's, each with the reason.
	setAside []runs.Budget
}

// budgets sorts the budgets. Those of the flags were written for this run, so all are judged. scenario may be nil.
func (s Spec) budgets(scenario *scenarios.Scenario) (budgetPlan, error) {
	sorted := budgetPlan{judged: slices.Clone(s.Budgets)}
	for _, text := range s.Budgets {
		if _, err := budget.Parse(text); err != nil {
			return sorted, err
		}
	}
	if scenario == nil {
		return sorted, nil
	}
	for _, figure := range slices.Sorted(maps.Keys(scenario.Budgets)) {
		text := figure + " " + scenario.Budgets[figure]
		bound, err := budget.Parse(text)
		if err != nil {
			return sorted, scenario.ErrorAt("budgets."+figure, err)
		}
		if reason := s.whyNot(bound, scenario); reason != "" {
			sorted.setAside = append(sorted.setAside, bound.SetAside(reason))
			continue
		}
		sorted.judged = append(sorted.judged, text)
		sorted.ofScenario = append(sorted.ofScenario, bound)
	}
	return sorted, nil
}

// whyNot says why a budget, which is for the scenario's own rooms and window, does not apply. It is "" if it does.
func (s Spec) whyNot(bound budget.Budget, scenario *scenarios.Scenario) string {
	subject := bound.Subject()
	switch s.Kind {
	case KindSoak:
		if s.Disturb != "" {
			return "--disturb measures nothing; use play"
		}
		if !slices.Contains([]budget.Subject{budget.Delay, budget.Bandwidth, budget.Never}, subject) {
			return "a soak restarts rooms; use play"
		}
	case KindLimits:
		if !slices.Contains([]budget.Subject{budget.Delay, budget.Pace, budget.Never}, subject) {
			return "a search resizes rooms; use play"
		}
	case KindMeasure:
		window := s.measuredWindow(scenario)
		if window < time.Duration(scenario.Duration) && subject == budget.Total && !bound.AllowsNone() {
			return fmt.Sprintf("only %s were played; use play", window)
		}
	}
	return ""
}
