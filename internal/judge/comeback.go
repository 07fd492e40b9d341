package judge

import (
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/runs"
)

// notBack is in the message of a no-recovery that a restart in real time brought about.
const notBack = "were not playing again"

// failRestarts sets a soak's survival of restarts to "fails" if its rooms did not recover from one in real time.
// The restarts on the fast clock may have missed that, and the table must not contradict the finding.
func failRestarts(run *runs.Run) {
	for _, result := range run.Results {
		failed := slices.ContainsFunc(run.Findings, func(found runs.Finding) bool {
			counts := found.Severity == runs.SeverityFail || found.Accepted
			return counts && found.Result == result.Name && isOf(found, finding.NoRecovery) &&
				strings.Contains(found.Message, notBack)
		})
		for i, row := range result.Survival {
			if failed && row.Of == "restart" && row.Outcome != runs.SurvivalFailed {
				result.Survival[i] = runs.Survival{
					Of: row.Of, Outcome: runs.SurvivalFailed,
					Note: "Play did not go on after a restart in real time: see no-recovery.",
				}
			}
		}
	}
}
