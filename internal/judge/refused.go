package judge

import (
	"maps"
	"regexp"
	"slices"

	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// failedJoin matches the reasons for which a join fails though the game did not decide so.
var failedJoin = regexp.MustCompile(`HTTP 5\d\d|closed with 101[1-4]|timed out|connection (dropped|refused|reset)|` +
	`bad frame|EOF|too many open files|no free local port|nothing at .* to capture|has no value`)

// isDeliberate reports whether the reason for a failed join is a refusal that the game meant.
func isDeliberate(reason string) bool { return !failedJoin.MatchString(reason) }

// RefusedGroups names the groups of which the game refused every player while most players got in.
// Such a group is taken to be there to be refused.
func RefusedGroups(result runs.Result) (names []string) {
	if result.Joins.Failed >= result.Joins.OK {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(result.Groups)) {
		joins := result.Groups[name].Joins
		meant := name != scenarios.OtherPlayers && joins.OK == 0 && joins.Failed > 0
		for reason := range joins.Refusals {
			meant = meant && isDeliberate(reason)
		}
		if meant {
			names = append(names, name)
		}
	}
	return names
}

// failedJoinsOf counts the failed joins of some groups.
func failedJoinsOf(groups []string, result runs.Result) (failed int64) {
	for _, name := range groups {
		failed += result.Groups[name].Joins.Failed
	}
	return failed
}
