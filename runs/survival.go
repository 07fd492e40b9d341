package runs

// Survival is what one kind of disturbance did to a game's matches.
type Survival struct {
	// Of is "hibernation", "restart" or "eviction".
	Of      string          `json:"of"`
	Outcome SurvivalOutcome `json:"outcome"`
	// Points lists where in a match it was judged: "lobby", "start", "early" and "late".
	Points []string `json:"points,omitempty"`
	// LostSeconds is the most play that was undone in a room that does save.
	LostSeconds float64 `json:"lostSeconds,omitempty"`
	Note        string  `json:"note,omitempty"`
}

// SurvivalOutcome says whether a game survived.
type SurvivalOutcome string

// The outcomes. SurvivalPartial is a loss that is only a warning.
const (
	Survived             SurvivalOutcome = "survives"
	SurvivalPartial      SurvivalOutcome = "loses some"
	SurvivalFailed       SurvivalOutcome = "fails"
	SurvivalCannotHappen SurvivalOutcome = "cannot happen"
	SurvivalNotChecked   SurvivalOutcome = "not checked"
)
