package judge

import (
	"maps"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

var invariantCures = map[string]string{
	scenarios.Rising: "Save the value before telling of it, load it in the constructor, " +
		"and never write back what was read before an await.",
	scenarios.Answered: "Other handlers run while one awaits a fetch or a timer, so read the value after the await, " +
		"and save it before the answer.",
	scenarios.Seated: "Key each seat by its player, so that one who returns takes its own again, " +
		"and free it on every close and error.",
	scenarios.Agreed: "Send every change to every socket of ctx.getWebSockets(), in the order in which it was made, " +
		"and the whole value to a player who returns.",
}

// Invariants reports the invariants that a room broke. match names what it played, such as "its match".
func Invariants(report swarm.Report, match string) (j Judgement) {
	for _, ruling := range report.Invariants {
		if ruling.Outcome != runs.Found {
			continue
		}
		found := j.raise(finding.InvariantBroken, `%s broke the invariant "%s" (%s), %s into %s: %s. %s`,
			report.Name, ruling.Rule, ruling.Key, format.Seconds(ruling.After.Seconds()), match, ruling.Reason,
			invariantCures[ruling.Is])
		found.Message = strings.TrimSpace(found.Message)
		found.Room = report.Name
		found.Cause = ruling.Key
	}
	return j
}

// checkInvariants gives each result its check, which is clear only if every invariant was held.
// It warns of each that no room of a whole run could be held to.
func checkInvariants(run *runs.Run) {
	all := map[string]runs.Invariant{}
	for _, result := range run.Results {
		if len(result.Invariants) == 0 || result.Checks == nil {
			continue
		}
		check := runs.Clear
		for key, invariant := range result.Invariants {
			all[key] = all[key].Plus(invariant)
			if invariant.Outcome != runs.Clear && check != runs.Found {
				check = invariant.Outcome
			}
		}
		result.Checks[finding.InvariantBroken.Code] = check
	}
	wasPlayed := slices.ContainsFunc(run.Results, func(result runs.Result) bool { return !result.Refused })
	if run.Shard != nil || !wasPlayed {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if invariant := all[key]; invariant.Outcome == runs.NotChecked {
			run.Findings = append(run.Findings, New(finding.InvariantNotChecked,
				`The invariant "%s" (%s) was not checked: %s. Use --trace to see what the room sends.`,
				invariant.Rule, key, invariant.Reason))
		}
	}
}
