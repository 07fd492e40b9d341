package record

import (
	"fmt"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/runs"
)

const mostlyRefused, joinsRefused, generatorLimit = "mostly-refused", "joins-refused", "generator-limit"

// judgeRefusals needs nothing but the result, so that shards can be judged again as a whole.
func judgeRefusals(result runs.Result) (findings []runs.Finding, refused bool) {
	doubt := func(code, message string, args ...any) {
		refused = refused || code == mostlyRefused
		findings = append(findings, runs.Finding{Code: code, Severity: runs.SeverityInconclusive, Result: result.Name, Message: fmt.Sprintf(message, args...)})
	}
	joins := result.Joins
	switch ours := joins.Refusals[wsclient.ReasonNoFiles] + joins.Refusals[wsclient.ReasonNoPorts]; {
	case ours > 0:
		doubt(generatorLimit, "This machine ran out of files or ports for %s (%s).", format.Plural(ours, "join"), format.Commonest(joins.Refusals, 3))
	case joins.Failed > joins.OK:
		doubt(mostlyRefused, "%s of %s were refused (%s), so little was played.",
			format.Count(joins.Failed), format.Plural(joins.OK+joins.Failed, "join"), format.Commonest(joins.Refusals, 3))
	case joins.Failed > 0:
		findings = append(findings, runs.Finding{Code: joinsRefused, Severity: runs.SeverityWarning, Result: result.Name, Message: fmt.Sprintf(
			"%s of %s were refused (%s). The rates are those of the players who got in.",
			format.Count(joins.Failed), format.Plural(joins.OK+joins.Failed, "join"), format.Commonest(joins.Refusals, 3))})
	}
	if joins.OK+joins.Failed == 0 && result.Rooms > 0 && !result.Partial {
		doubt(mostlyRefused, "No player was let in before the run ended. If the scenario has joined, check it against --trace.")
	}
	if commands := result.Commands; 2*commands.Unanswered > commands.Sent && commands.Acked == 0 && !result.Partial {
		doubt(mostlyRefused, "The room answered none of %s, so there is no sign of play. If the scenario has reply, check it against --trace.",
			format.Plural(commands.Sent, "command"))
	}
	if commands := result.Commands; commands.Sent > 0 && 2*total(commands.Rejections) >= commands.Sent {
		doubt(mostlyRefused, "The room refused %s of %s (%s), so this is not the play that was meant.",
			format.Count(total(commands.Rejections)), format.Plural(commands.Sent, "command"), format.Commonest(commands.Rejections, 3))
	}
	return findings, refused
}

func total(counts map[string]int64) (sum int64) {
	for _, count := range counts {
		sum += count
	}
	return sum
}
