package runs

// Invariant is what came of one of a scenario's invariants.
type Invariant struct {
	// Rule is its path and its rule, such as "pot is answered".
	Rule    string `json:"rule"`
	Outcome Check  `json:"outcome"`
	// Matched counts the messages that fitted its pattern. A room's are counted only until it is broken there.
	Matched int64 `json:"matched"`
	// Reason says how it was broken, or why it was not checked.
	Reason string `json:"reason,omitempty"`
}

// Plus returns the outcome over two sets of rooms. The reason is from the set that had more to go by.
func (i Invariant) Plus(other Invariant) Invariant {
	outcome := i.Outcome.Plus(other.Outcome)
	sum := i
	if i.Outcome != outcome || other.Outcome == NotChecked && outcome == NotChecked && other.Matched > i.Matched {
		sum = other
	}
	sum.Matched = i.Matched + other.Matched
	return sum
}
