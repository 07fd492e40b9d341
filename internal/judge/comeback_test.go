package judge

import (
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestTheSurvivalTableAgreesWithARestartInRealTime(t *testing.T) {
	const stuck = "4 of 4 players in s4 were not playing again 20.0 s after a restart (kill)."
	for name, test := range map[string]struct {
		found runs.Finding
		want  runs.SurvivalOutcome
	}{
		"not back":        {runs.Finding{Severity: runs.SeverityFail, Message: stuck}, runs.SurvivalFailed},
		"in doubt":        {runs.Finding{Severity: runs.SeverityInconclusive, Message: stuck}, runs.Survived},
		"with no restart": {runs.Finding{Severity: runs.SeverityFail, Message: "s4 did not answer a move."}, runs.Survived},
	} {
		test.found.Code = "no-recovery"
		test.found.Result = "soak"
		rows := []runs.Survival{{Of: "hibernation", Outcome: runs.Survived}, {Of: "restart", Outcome: runs.Survived}}
		run := &runs.Run{Findings: []runs.Finding{test.found}, Results: []runs.Result{{Name: "soak", Survival: rows}}}
		Tidy(run)
		if got := run.Results[0].Survival; got[0].Outcome != runs.Survived || got[1].Outcome != test.want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}
