package runner

import (
	"fmt"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/wsclient"
	"github.com/roomscope/roomscope/runs"
)

const (
	lagLimitWithoutTicksMs = 50
	// starvedPercent of a window spent waiting for a core makes a runtime's speed the machine's.
	starvedPercent    = 25
	fullThreadPercent = 90
)

// judgeTheTest raises findings where the test, not the room, was at fault, and reports whether it was mostly refused.
func (t *Trial) judgeTheTest(result runs.Result) (refused bool) {
	doubt := func(code, message string, args ...any) {
		refused = refused || code == "mostly-refused"
		t.Find(runs.Finding{Code: code, Severity: runs.SeverityInconclusive, Message: fmt.Sprintf(message, args...)})
	}
	limit := float64(lagLimitWithoutTicksMs)
	if t.askedTicks > 0 {
		limit = 1000 / t.askedTicks / 2
	}
	if lag := result.Generator.LagMs; lag != nil && lag.P99 > limit {
		doubt("generator-lag", "Roomscope itself ran %s ms late at p99, over the limit of %s ms, so these timings are partly its own. "+
			"Use fewer players, or a machine with more free cores.", format.Number(lag.P99), format.Number(limit))
	}
	if used := result.Runtime; used != nil && used.WaitPercent != nil {
		if *used.WaitPercent > starvedPercent {
			doubt("runtime-starved", "The local runtime waited for a core for %.0f%% of the time, so the room was slower than it can be. "+
				"Stop other work on this machine.", *used.WaitPercent)
		}
		if t.Spec.RoomsAtOnce > 1 && *used.ThreadPercent > fullThreadPercent {
			doubt("runtime-shared", "%d rooms filled %.0f%% of the one thread that they share locally, which they need not share on Cloudflare. "+
				"Play fewer rooms at once.", t.Spec.RoomsAtOnce, *used.ThreadPercent)
		}
	}
	joins := result.Joins
	switch ours := joins.Refusals[wsclient.ReasonNoFiles] + joins.Refusals[wsclient.ReasonNoPorts]; {
	case ours > 0:
		doubt("generator-limit", "This machine ran out of files or ports for %s (%s).", format.Plural(ours, "join"), format.Commonest(joins.Refusals, 3))
	case joins.Failed > joins.OK:
		doubt("mostly-refused", "%s of %s were refused (%s), so little was played.",
			format.Count(joins.Failed), format.Plural(joins.OK+joins.Failed, "join"), format.Commonest(joins.Refusals, 3))
	case joins.Failed > 0:
		t.Find(runs.Finding{Code: "joins-refused", Severity: runs.SeverityWarning, Message: fmt.Sprintf(
			"%s of %s were refused (%s). The rates are those of the players who got in.",
			format.Count(joins.Failed), format.Plural(joins.OK+joins.Failed, "join"), format.Commonest(joins.Refusals, 3))})
	}
	if joins.OK+joins.Failed == 0 && result.Rooms > 0 && !result.Partial {
		doubt("mostly-refused", "No player was let in before the run ended. If the scenario has joined, check it against --trace.")
	}
	if commands := result.Commands; 2*commands.Unanswered > commands.Sent && commands.Acked == 0 && !result.Partial {
		doubt("mostly-refused", "The room answered none of %s, so there is no sign of play. If the scenario has reply, check it against --trace.",
			format.Plural(commands.Sent, "command"))
	}
	if commands := result.Commands; commands.Sent > 0 && 2*total(commands.Rejections) >= commands.Sent {
		doubt("mostly-refused", "The room refused %s of %s (%s), so this is not the play that was meant.",
			format.Count(total(commands.Rejections)), format.Plural(commands.Sent, "command"), format.Commonest(commands.Rejections, 3))
	}
	return refused
}

func total(counts map[string]int64) (sum int64) {
	for _, count := range counts {
		sum += count
	}
	return sum
}
