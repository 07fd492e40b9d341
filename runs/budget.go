package runs

// Budget is how one result fared against one bound.
type Budget struct {
	Result string `json:"result"`
	// Figure is a JSON path in the result.
	Figure  string        `json:"figure"`
	Bound   string        `json:"bound"`
	Value   *float64      `json:"value,omitempty"`
	Outcome BudgetOutcome `json:"outcome"`
}

// BudgetOutcome says whether a bound held.
type BudgetOutcome string

// The outcomes of a budget.
const (
	BudgetMet         BudgetOutcome = "met"
	BudgetBroken      BudgetOutcome = "broken"
	BudgetNotMeasured BudgetOutcome = "not measured"
)
