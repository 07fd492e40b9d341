package judge

import (
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// causes are the ways in which play can fail to happen. Each can bring about those after it, so only the first that
// applies is raised: a room that closes every player also leaves commands unanswered and ends no match.
var causes = []func(*Judgement, runs.Result){
	outOfFiles, botsFailed, handlersThrow, playersCutOff, joinsMostlyRefused, neverBegan, commandsMostlyRefused,
	errorAnswers, roomsClosed, roomsUnfilled, roomsQueued, stepsFailed, endedWithoutMove, noAnswers, noTicks, playStuck,
	playersAway,
}

// unplayed are the findings of those causes.
var unplayed = []*finding.Kind{
	finding.HandlersThrow, finding.PlayersCutOff, finding.MostlyRefused, finding.ErrorAnswers, finding.RoomsClosed,
	finding.LittlePlayed, finding.NoTicks, finding.PlayStuck, finding.NotLocal, finding.GeneratorLimit,
	finding.BotFailed,
}

// ofPlay lists all that Play can raise.
var ofPlay = append([]*finding.Kind{
	finding.JoinsRefused, finding.NoMatchEnded, finding.RoomsUnplayed, finding.WorkerExceptions,
}, unplayed...)

// Play judges whether the play that was meant took place. A cause whose code is in accept is raised, and passed over.
// It needs nothing but the result, so that shards can be judged again as a whole.
func Play(result runs.Result, accept []string) (j Judgement) {
	for _, cause := range causes {
		cause(&j, result)
		j.blameWhatIsNotLocal(result.Worker)
		j.Accept(accept)
		if j.Unplayed() {
			break
		}
	}
	if !j.Unplayed() {
		j.lesserShortfalls(result)
	}
	j.exceptions(result.Worker)
	return j
}

// Unplayed reports whether the play that was meant did not happen, so that a bill or a limit would be wrong.
func (j Judgement) Unplayed() bool { return slices.ContainsFunc(j.Findings, IsUnplayed) }

// IsUnplayed reports whether a finding says that play did not happen.
func IsUnplayed(found runs.Finding) bool {
	return !found.Accepted && found.Cause != inWholeMatch && isOf(found, unplayed...)
}

func (j *Judgement) lesserShortfalls(result runs.Result) {
	turnout := result.Turnout
	if result.Joins.Failed > failedJoinsOf(RefusedGroups(result), result) {
		j.raise(finding.JoinsRefused, "%s. The rates are those of the players who got in.", RefusedJoins(result.Joins))
	}
	if result.Partial {
		return
	}
	if turnout.RoomsUnfilled > 0 {
		j.raise(finding.RoomsUnplayed, "%s", unfilledRooms(turnout))
	}
	switch {
	case noMatchEnded(result) && result.Bots:
		j.raise(finding.NoMatchEnded, "In %s no match ended, which is when all its bots have returned, so there is "+
			"none to price.%s Play for longer, or give match a length.",
			format.Seconds(result.Steady.Seconds), lastExchange(turnout))
	case noMatchEnded(result):
		j.raise(finding.NoMatchEnded, "No match reached its until in %s, so there is none to price.%s "+
			"Play for longer, or check until against --trace.",
			format.Seconds(result.Steady.Seconds), lastExchange(turnout))
	case turnout.RoomsStuck > 0:
		j.raise(finding.RoomsUnplayed, "%s", stuckRooms(result))
	}
}

func noMatchEnded(result runs.Result) bool {
	return result.Matches != nil && result.Matches.Completed == 0 && !endedOnFastClock(result)
}

// endedOnFastClock reports whether a whole match was seen to reach its until, which only then has such a model.
func endedOnFastClock(result runs.Result) bool {
	return result.PerMatch != nil && result.PerMatch.EndsByItself
}

// Worse says why play did not happen in a later result, or what its Worker threw or lacked that an earlier one's did
// not. It is empty if there is nothing of the kind.
func Worse(later, earlier runs.Result, accept []string) string {
	return worse(later, earlier, accept).Message
}

// inWholeMatch is the Cause of a finding that only a whole match showed. The window's play took place.
const inWholeMatch = "whole match"

// BrokeInMatch reports a fault of the game that a whole match has and the window had not. threwBy, which may be 0,
// is a time by which its exceptions had begun.
func BrokeInMatch(match, window runs.Result, threwBy time.Duration, accept []string) []runs.Finding {
	found := worse(match, window, accept)
	if !isOf(found, finding.HandlersThrow, finding.PlayersCutOff, finding.WorkerExceptions, finding.BotFailed) {
		return nil
	}
	when := "."
	if threwBy > 0 {
		when = ", and the first exception came in the first " + clockTime(threwBy) + "."
	}
	found.Message = "A whole match went wrong each time that it was played, though the window did not" + when + " " +
		found.Message
	found.Cause = inWholeMatch
	return []runs.Finding{found}
}

func worse(later, earlier runs.Result, accept []string) runs.Finding {
	findingsOf := func(result runs.Result) []runs.Finding {
		if result.Worker != nil {
			// An alarm that is retried has its own finding, and leaves the bill true.
			result.Worker = new(*result.Worker)
			result.Worker.FailedAlarms = nil
		}
		return slices.Concat(Play(result, accept).Findings, Unanswered(result.Worker).Findings)
	}
	before := findingsOf(earlier)
	for _, found := range findingsOf(later) {
		isKnown := slices.Contains(accept, found.Code) ||
			slices.ContainsFunc(before, func(other runs.Finding) bool { return other.Code == found.Code })
		if !isKnown && (IsUnplayed(found) || isOf(found, finding.WorkerExceptions, finding.BillInDoubt)) {
			return found
		}
	}
	return runs.Finding{}
}
