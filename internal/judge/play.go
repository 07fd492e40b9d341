package judge

import (
	"fmt"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/runs"
)

// ofPlay lists what Play can raise.
var ofPlay = []*finding.Kind{finding.GeneratorLimit, finding.MostlyRefused, finding.JoinsRefused, finding.NoMatchEnded}

// Play judges whether the play that was meant took place.
// It needs nothing but the result, so that shards can be judged again as a whole.
func Play(result runs.Result) (j Judgement) {
	j.joins(result)
	j.commands(result)
	if result.Matches != nil && result.Matches.Completed == 0 && !result.Partial {
		j.raise(finding.NoMatchEnded, "No match reached its until in %s, so there is none to price. "+
			"Play for longer, or check until against --trace.", format.Seconds(result.Steady.Seconds))
	}
	return j
}

// Refused reports whether so little was played that a bill would be wrong.
func (j Judgement) Refused() bool { return Has(j.Findings, finding.MostlyRefused) }

func (j *Judgement) joins(result runs.Result) {
	joins := result.Joins
	reasons := format.Commonest(joins.Refusals, 3)
	refused := fmt.Sprintf("%s of %s were refused (%s)",
		format.Count(joins.Failed), format.Plural(joins.OK+joins.Failed, "join"), reasons)
	switch ours := joins.Refusals[wsclient.ReasonNoFiles] + joins.Refusals[wsclient.ReasonNoPorts]; {
	case ours > 0:
		j.raise(finding.GeneratorLimit, "This machine ran out of files or ports for %s (%s).",
			format.Plural(ours, "join"), reasons)
	case joins.Failed > joins.OK:
		j.raise(finding.MostlyRefused, "%s, so little was played.", refused)
	case joins.Failed > 0:
		j.raise(finding.JoinsRefused, "%s. The rates are those of the players who got in.", refused)
	case joins.OK == 0 && result.Rooms > 0 && !result.Partial:
		j.raise(finding.MostlyRefused,
			"No player was let in before the run ended. If the scenario has joined, check it against --trace.")
	}
}

func (j *Judgement) commands(result runs.Result) {
	commands := result.Commands
	sent := format.Plural(commands.Sent, "command")
	if 2*commands.Unanswered > commands.Sent && commands.Acked == 0 && !result.Partial {
		j.raise(finding.MostlyRefused, "The room answered none of %s, so there is no sign of play. "+
			"If the scenario has reply, check it against --trace.", sent)
	}
	if refused := total(commands.Rejections); commands.Sent > 0 && 2*refused >= commands.Sent {
		j.raise(finding.MostlyRefused, "The room refused %s of %s (%s), so this is not the play that was meant.",
			format.Count(refused), sent, format.Commonest(commands.Rejections, 3))
	}
}

// Exceptions judges what a user's Worker threw.
func Exceptions(result runs.Result) (j Judgement) {
	if worker := result.Worker; worker != nil && len(worker.Exceptions) > 0 {
		j.raise(finding.WorkerExceptions, "The Worker threw %s: %s.",
			format.Plural(total(worker.Exceptions), "uncaught exception"), format.Commonest(worker.Exceptions, 3))
	}
	return j
}
