package card

import (
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

const (
	no         = "NO"
	notChecked = "not checked"
)

func survives(run *runs.Run) Answer {
	if run.Command == "limits" {
		return Answer{}
	}
	var parts []string
	for _, result := range run.Results {
		for _, row := range result.Survival {
			if outcome := describeSurvival(row); outcome != "" {
				parts = append(parts, row.Of+" "+outcome)
			}
		}
	}
	if parts == nil && run.Command == "measure" {
		parts = []string{"hibernation " + notChecked, "restart " + notChecked}
	}
	for _, question := range []struct {
		label, nearly string
		kinds         []*finding.Kind
	}{
		{"limits", "at risk", []*finding.Kind{finding.LimitCrossed, finding.ObjectOverloaded}},
		{"invariants", "", []*finding.Kind{finding.InvariantBroken}},
		{"sleeps when empty", "late", []*finding.Kind{finding.AwakeAlone}},
	} {
		if outcome := describeCheck(run, question.nearly, question.kinds); outcome != "" {
			parts = append(parts, question.label+" "+outcome)
		}
	}
	isBad := slices.ContainsFunc(parts, func(part string) bool { return strings.HasSuffix(part, no) })
	return Answer{Label: "Survives", Text: strings.Join(parts, " · "), Bad: isBad}
}

// describeSurvival is empty for an eviction that is not worth a mention.
func describeSurvival(row runs.Survival) string {
	switch {
	case row.Outcome == runs.SurvivalFailed:
		return no
	case row.Outcome == runs.SurvivalPartial && row.LostSeconds > 0:
		return "loses " + format.Seconds(row.LostSeconds)
	case row.Outcome == runs.SurvivalPartial:
		return "loses state"
	case row.Outcome == runs.Survived:
		return "yes"
	case row.Of == "eviction":
		return ""
	case row.Outcome == runs.SurvivalCannotHappen:
		return "never happens in play"
	}
	return notChecked
}

// isFailure is also true of one that the scenario accepts.
func isFailure(found runs.Finding) bool {
	kind, _ := finding.Of(found.Code)
	return found.Severity == runs.SeverityFail || found.Accepted && kind.Severity == finding.Fail
}

// describeCheck is by the first kind's checks, and by any kind's findings. It is empty if nothing was to be checked.
func describeCheck(run *runs.Run, nearly string, kinds []*finding.Kind) string {
	var found []runs.Finding
	for _, kind := range kinds {
		found = append(found, findingsOf(run, kind.Code)...)
	}
	switch {
	case slices.ContainsFunc(found, isFailure):
		return no
	case len(found) > 0 && nearly != "":
		return nearly
	}
	outcome := ""
	for _, result := range run.Results {
		switch check := result.Checks[kinds[0].Code]; {
		case isStep(run, result.Name):
		case check == runs.Clear && !result.Refused:
			return "yes"
		case check != "":
			outcome = notChecked
		}
	}
	return outcome
}
