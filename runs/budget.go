package runs

// Budget is how one result fared against one bound.
type Budget struct {
	Result string `json:"result"`
	// Figure is a JSON path in the result.
	Figure  string        `json:"figure"`
	Bound   string        `json:"bound"`
	Value   *float64      `json:"value,omitempty"`
	Outcome BudgetOutcome `json:"outcome"`
	// Reason says why a budget does not apply.
	Reason string `json:"reason,omitempty"`
}

// BudgetOutcome says whether a bound held.
type BudgetOutcome string

// The outcomes of a budget.
const (
	BudgetMet         BudgetOutcome = "met"
	BudgetBroken      BudgetOutcome = "broken"
	BudgetNotMeasured BudgetOutcome = "not measured"
	// BudgetNotApplied is for a scenario's budget that means nothing in this kind of run. It has no Result.
	BudgetNotApplied BudgetOutcome = "does not apply"
)
