package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// Tidy leaves a run with the findings that a reader needs: causes without their symptoms, one for each cause, and
// no failure that the verdict would not count. A shard keeps all of its own, which are tidied once it is merged.
func Tidy(run *runs.Run) {
	checkInvariants(run)
	Judgement{Findings: run.Findings}.Accept(run.Accept)
	if run.Shard != nil {
		return
	}
	run.Findings = withoutRefusalsOfLostRooms(run.Findings)
	// This holds the names of results.
	explained := map[string]bool{}
	for _, found := range run.Findings {
		// little-played only counts what is missing, so the details beside it are worth reading.
		if IsUnplayed(found) && !isOf(found, finding.LittlePlayed) {
			explained[found.Result] = true
		}
	}
	var kept []runs.Finding
	for _, found := range withDoubtsOnTiming(run.Findings) {
		kind, _ := finding.Of(found.Code)
		if kind.Symptom && explained[found.Result] && (found.Severity == runs.SeverityWarning || isJudged(run, found.Result)) {
			continue
		}
		if !isOfFullRoom(run, found) {
			kept = append(kept, found)
		}
	}
	run.Findings = joinByCause(withoutLimitsSymptoms(kept, run.Results))
	failRestarts(run)
	dropLeversPastTheLimit(run)
	for _, result := range run.Results {
		for code, outcome := range result.Checks {
			kind, _ := finding.Of(code)
			if result.Refused && (outcome == runs.Clear || kind.Symptom && explained[result.Name]) {
				result.Checks[code] = runs.NotChecked
			}
		}
	}
}

// withDoubtsOnTiming returns a copy in which all that a struggling test may have caused says so, and is no failure.
func withDoubtsOnTiming(findings []runs.Finding) []runs.Finding {
	const testsDoing = " That may be the test's doing: see "
	// These hold codes by the names of results. "" is the whole run.
	spoiler := map[string]string{}
	// struggled also has the steps of a search, whose findings are only warnings.
	struggled := map[string]string{}
	for _, found := range findings {
		kind, _ := finding.Of(found.Code)
		if kind.SpoilsTiming && found.Severity == runs.SeverityInconclusive {
			spoiler[found.Result] = found.Code
		}
		if kind.SpoilsTiming && kind.Blames == finding.Machine {
			struggled[found.Result] = found.Code
		}
	}
	findings = slices.Clone(findings)
	for i := range findings {
		found := &findings[i]
		kind, _ := finding.Of(found.Code)
		spoilt := cmp.Or(spoiler[found.Result], spoiler[""])
		switch {
		case !kind.Timed:
		case found.Severity == runs.SeverityFail && spoilt != "":
			found.Severity = runs.SeverityInconclusive
			found.Message += testsDoing + spoilt + "."
		case found.Severity == runs.SeverityWarning && struggled[found.Result] != "" && !strings.Contains(found.Message, testsDoing):
			found.Message += testsDoing + struggled[found.Result] + "."
		}
	}
	return findings
}

// withoutRefusalsOfLostRooms drops the refusals of a soak whose restarts were shown to lose the match. Its players
// went on with a match that the room had forgotten, which is no fault of the scenario.
func withoutRefusalsOfLostRooms(findings []runs.Finding) []runs.Finding {
	lost := map[string]bool{}
	for _, found := range findings {
		if isOf(found, finding.StateLost) && found.Severity == runs.SeverityFail {
			lost[found.Result] = true
		}
	}
	return slices.DeleteFunc(findings, func(found runs.Finding) bool {
		return lost[found.Result] && (isOf(found, finding.MostlyRefused) || isOf(found, finding.ErrorAnswers))
	})
}

// isOfFullRoom reports whether a finding only says that a search sent more players than the game seats.
func isOfFullRoom(run *runs.Run, found runs.Finding) bool {
	refusals := []*finding.Kind{finding.MostlyRefused, finding.JoinsRefused, finding.ErrorAnswers}
	isRefusal := slices.ContainsFunc(refusals, func(kind *finding.Kind) bool { return isOf(found, kind) })
	if !isRefusal || found.Severity != runs.SeverityWarning || run.Limit == nil || run.Limit.Seats == 0 {
		return false
	}
	return slices.ContainsFunc(run.Results, func(result runs.Result) bool {
		// A size that was played more than once has the rooms and players of all its tries.
		size := result.Players / max(1, result.Rooms)
		isStep := strings.HasPrefix(result.Name, format.Plural(size, "player"))
		return result.Name == found.Result && isStep && size > run.Limit.Seats
	})
}

// isJudged reports whether the cause of a result's failed play bears on the verdict, which in a search's step it may not.
func isJudged(run *runs.Run, result string) bool {
	return slices.ContainsFunc(run.Findings, func(found runs.Finding) bool {
		return found.Result == result && IsUnplayed(found) && found.Severity != runs.SeverityWarning
	})
}

// joinByCause keeps the first finding of each cause, and gives it the count, the rooms and the costs of them all.
func joinByCause(findings []runs.Finding) (joined []runs.Finding) {
	type key struct {
		code, cause string
		severity    runs.Severity
	}
	first := map[key]int{}
	for _, found := range findings {
		same := key{found.Code, cmp.Or(found.Cause, found.Result+found.Message), found.Severity}
		i, seen := first[same]
		if !seen {
			first[same] = len(joined)
			joined = append(joined, found)
			continue
		}
		all := &joined[i]
		all.Count = max(all.Count, 1) + 1
		all.CostUSD += found.CostUSD
		all.MonthlyUSD += found.MonthlyUSD
		if found.Room != all.Room {
			all.Others = cmp.Or(all.Others, &runs.Others{})
			all.Others.Rooms = append(all.Others.Rooms, found.Room)
		}
	}
	for i := range joined {
		all := &joined[i]
		if all.Others != nil {
			slices.Sort(all.Others.Rooms)
			all.Others.Rooms = slices.Compact(all.Others.Rooms)
		}
		if all.Count > 1 {
			all.Message += describeCount(*all)
		}
	}
	return joined
}

func describeCount(all runs.Finding) string {
	text := fmt.Sprintf(" This was found %s times", format.Count(all.Count))
	if all.Others != nil {
		text = fmt.Sprintf(" This was found in %s", format.Plural(len(all.Rooms()), "room"))
	}
	if all.MonthlyUSD > 0 {
		text += ", which together come to " + format.USD(all.MonthlyUSD) + " a month"
	}
	return text + "."
}
