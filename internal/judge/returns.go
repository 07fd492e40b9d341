package judge

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm"
)

// comeback judges how a room served a player who came back with no restart. A room may refuse one, or answer it with
// errors. It is at fault only where it takes the player, and then treats it worse than it treats all the others.
func (j *Judgement) comeback(room string, back swarm.Return) {
	wasLetIn := back.Refusal == "" && back.Since.Heard > back.Since.Errors
	if !wasLetIn || len(back.Others) == 0 || back.Since.Errors > back.Since.Answered && back.Before.Errors == 0 {
		return
	}
	how := "after its connection was reset. From then on"
	cure := "Give a returning player its seat again, with the new socket."
	if back.Early {
		how = "while its old socket was still open. Once that had closed"
		cure = "The old socket's close probably removes the new seat: in the close handler, first check that the " +
			"seat still belongs to that socket."
	}
	watched := format.Seconds(back.Watched.Seconds())
	opening := fmt.Sprintf("%s let %s back in %s, for %s it", room, back.Player, how, watched)
	ignored := fmt.Sprintf("left %s of that player unanswered, while it answered the others'",
		format.Plural(back.After.Unanswered, "command"))
	var found string
	switch fewest, leftOut := isLeftOut(back); {
	case leftOut && isIgnored(back):
		found = ignored + ", and sent it nothing else"
	case leftOut:
		found = fmt.Sprintf("sent that player nothing%s, while every other got at least %s unasked",
			format.Either(back.After.Heard == 0, "", " but answers"), format.Plural(fewest, "message"))
	case isIgnored(back) && back.Since.Answered == 0 && back.After.Unprompted() > 0:
		j.raise(finding.RecoveryUnknown, "%s %s. It went on sending to the player, whom it may have made a "+
			"spectator on purpose. If not, give a returning player its seat again.", opening, ignored).Cause = "spectator"
		return
	case isIgnored(back):
		found = ignored
	default:
		return
	}
	raised := j.raise(finding.NoRecovery, "%s %s. %s", opening, found, cure)
	raised.Cause = format.Either(back.Early, "early return", "return")
}

// isLeftOut reports whether broadcasts reached all but the player, and the fewest that any other got.
func isLeftOut(back swarm.Return) (fewest int, leftOut bool) {
	// The others are also told that it went and came.
	const enough = 3
	fewest = back.Others[0].Unprompted()
	for _, other := range back.Others {
		fewest = min(fewest, other.Unprompted())
		// Where a scenario has no reply, an answer looks like a broadcast, and a player who sends nothing gets none.
		if back.After.Sent == 0 && other.Heard-other.Sent < enough {
			return 0, false
		}
	}
	// Its part may be to hear nothing.
	isOwed := back.Before.Unprompted() > 0 || back.Peers >= 2
	return fewest, isOwed && fewest >= enough && back.After.Unprompted() == 0
}

// isIgnored reports whether the room answered all commands but the player's.
func isIgnored(back swarm.Return) bool {
	answersOthers := slices.ContainsFunc(back.Others, func(other swarm.Service) bool { return other.Answered >= 2 })
	ignoresOthers := slices.ContainsFunc(back.Others, func(other swarm.Service) bool { return other.Unanswered > 0 })
	isOwed := back.Before.Answered > 0 || back.Peers > 0
	return isOwed && answersOthers && !ignoresOthers && back.After.Answered == 0 && back.After.Unanswered >= 2
}

// refusedAnyway reports whether every player who is missing after a restart met a refusal that a return meets
// without one. An error of the server is the game's fault either way.
func (r Restart) refusedAnyway() bool {
	refusals := r.Recovery.Refusals
	isNew := func(reason string) bool { return !slices.Contains(r.UsualRefusals, reason) || !isDeliberate(reason) }
	return r.Recovery.Missing > 0 && len(refusals) == r.Recovery.Missing && !slices.ContainsFunc(refusals, isNew)
}

// tooFast matches the refusals of a rate limit.
var tooFast = regexp.MustCompile(`(?i)HTTP 429|rate.?limit|too many requests`)

// rateLimited reports whether every player who is missing after a restart met a rate limit. Ours share one address,
// and a busy runtime gets their messages in bursts, so real players might not have met it.
func (r Restart) rateLimited() bool {
	refusals := r.Recovery.Refusals
	isOther := func(reason string) bool { return !tooFast.MatchString(reason) }
	return r.Recovery.Missing > 0 && len(refusals) == r.Recovery.Missing && !slices.ContainsFunc(refusals, isOther)
}

func (j *Judgement) returnLimited(room string, restart Restart) {
	found := j.raise(finding.ReturnRefused, "%s turned %s away after a restart (%s), so its recovery is not judged. "+
		"Roomscope's players may have come or sent faster than real ones would. Raise the game's rate limit for the "+
		"test, or play fewer --lanes.",
		room, format.Plural(restart.Recovery.Missing, "player"), restart.Recovery.Refusals[0])
	found.Cause = "rate limit"
}

func (j *Judgement) returnRefused(room string, restart Restart) {
	keepNext := "have the scenario keep the next: rules: [{when: {type: welcome}, capture: {token: reconnectToken}}], " +
		"with the game's own names, or repeat the request for it under onOpen"
	if restart.byBots {
		keepNext = "have the bot keep the next in localStorage, or ask for another"
	}
	j.raise(finding.ReturnRefused, "%s refused %s after a restart (%s), as the game does a player who returns "+
		"without one, so its recovery is not judged. If a token works only once, %s. "+
		"If the game allows no return, write accept: [%s].",
		room, format.Plural(restart.Recovery.Missing, "player"), restart.Recovery.Refusals[0], keepNext,
		finding.ReturnRefused.Code)
}

// refusalsOf is a sentence with a space before it, or "".
func refusalsOf(recovery swarm.Recovery) string {
	if len(recovery.Refusals) == 0 {
		return ""
	}
	counts := map[string]int64{}
	for _, reason := range recovery.Refusals {
		counts[reason]++
	}
	return " Their last tries met " + format.Commonest(counts, 3) + "."
}
