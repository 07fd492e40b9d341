package judge

import (
	"fmt"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

// most reports whether a part is over half of its whole.
func most[N int | int64 | float64](part, whole N) bool { return part > 0 && 2*part > whole }

func outOfFiles(j *Judgement, result runs.Result) {
	refusals := result.Joins.Refusals
	if ours := refusals[wsclient.ReasonNoFiles] + refusals[wsclient.ReasonNoPorts]; ours > 0 {
		j.raise(finding.GeneratorLimit, "This machine ran out of files or ports for %s (%s).",
			format.Plural(ours, "join"), format.Commonest(refusals, 3))
	}
}

func botsFailed(j *Judgement, result runs.Result) {
	if faults := result.BotFaults; len(faults) > 0 {
		j.raise(finding.BotFailed, "The bot failed for %s, so this is not the play that was meant: %s",
			format.Plural(total(faults), "player"), format.Commonest(faults, 3))
	}
}

// howToEnd is advice for a game that closes its players when a match is over.
func howToEnd(result runs.Result) string {
	return format.Either(result.Bots, "have the bot return", "set until to the message that says so")
}

// howToCheckAnswers is advice for commands that may have been answered in a way that the players did not expect.
func howToCheckAnswers(bots bool) string {
	return format.Either(bots, "check with --trace what the bot's commands wait for",
		"check the scenario's reply against --trace")
}

func handlersThrow(j *Judgement, result runs.Result) {
	if result.Worker == nil || result.Usage == nil || result.Worker.Events == 0 {
		return
	}
	// A close comes when play is over, and in a soak it is rude on purpose. One alarm throws up to seven times.
	thrown := total(apartFromAlarms(result.Worker)) - result.Worker.CloseExceptions
	share := float64(thrown) / float64(result.Worker.Events)
	// The ticks of a fast room would drown a handler that throws on every message.
	arrivals := int64(result.Usage.MessagesIn + result.Usage.Requests)
	if thrown >= 5 && (share >= 0.1 || 2*thrown >= arrivals) || thrown >= 2 && share >= 1.0/3 {
		j.raise(finding.HandlersThrow, "%s of the Worker's %s ended in an exception that nothing caught, most often "+
			"%s. The console, in the report, has its stack.", format.Count(thrown),
			format.Plural(result.Worker.Events, "event"), format.ByCount(result.Worker.Exceptions)[0])
	}
}

func playersCutOff(j *Judgement, result runs.Result) {
	// A run that broke off took its players with it.
	if cut := total(result.Closes.CutOff); most(cut, int64(result.Turnout.Players)) && !result.Partial {
		j.raise(finding.PlayersCutOff, "The game cut off %s of its %s in mid-play (%s). Look at where it closes sockets "+
			"or aborts. If this is how a match ends, %s.", format.Count(cut),
			format.Plural(result.Turnout.Players, "player"), format.Commonest(result.Closes.CutOff, 3), howToEnd(result))
	}
}

func roomsClosed(j *Judgement, result runs.Result) {
	closed := total(result.Closes.SentAway)
	if closed > 0 && most(closed+total(result.Closes.CutOff), int64(result.Turnout.Players)) {
		j.raise(finding.RoomsClosed, "The game closed %s of its %s, and left their rooms empty (%s). "+
			"If their match was over, %s; --trace shows it.", format.Count(closed),
			format.Plural(result.Turnout.Players, "player"), format.Commonest(result.Closes.SentAway, 3), howToEnd(result))
	}
}

// RefusedJoins says how many joins were refused, and why.
func RefusedJoins(joins runs.Joins) string {
	return fmt.Sprintf("%s of %s %s refused (%s)", format.Count(joins.Failed), format.Plural(joins.OK+joins.Failed, "join"),
		format.Either(joins.Failed == 1, "was", "were"), format.Commonest(joins.Refusals, 3))
}

func joinsMostlyRefused(j *Judgement, result runs.Result) {
	switch joins := result.Joins; {
	case joins.Failed > joins.OK:
		j.raise(finding.MostlyRefused, "%s, so little was played.", RefusedJoins(joins))
	case joins.OK == 0 && result.Rooms > 0 && !result.Partial:
		j.raise(finding.MostlyRefused,
			"No player was let in before the run ended. %s", format.Either(result.Bots,
				"Check with --trace what the bot waits for before it calls player.joined().",
				"If the scenario has joined, check it against --trace."))
	}
}

func commandsMostlyRefused(j *Judgement, result runs.Result) {
	commands := result.Commands
	if refused := total(commands.Rejections); commands.Sent > 0 && 2*refused >= commands.Sent {
		j.raise(finding.MostlyRefused, "The room sent %s for %s (%s), so this is not the play that was meant.%s",
			format.Plural(refused, "refusal"), format.Plural(commands.Sent, "command"),
			format.Commonest(commands.Rejections, 3), lastExchange(result.Turnout))
	}
}

// errorAnswers sets errors against the answers that the scenario can tell, and where it can tell none, against
// the commands and against all that the room said.
func errorAnswers(j *Judgement, result runs.Result) {
	commands := result.Commands
	errors := total(commands.Errors)
	var heard int64
	for _, traffic := range result.Traffic {
		heard += traffic.Frames
	}
	ofCommands := commands.Sent > 0 && errors > 0 && most(errors+total(commands.Rejections), commands.Sent)
	if ofCommands || most(errors, heard) || most(commands.AckedWithError, commands.Acked+commands.Rejected) {
		j.raise(finding.ErrorAnswers, "The room sent %s for %s (%s), so this is not the play that was meant.%s",
			format.Plural(errors, "error"), format.Plural(commands.Sent, "command"),
			format.Commonest(commands.Errors, 3), lastExchange(result.Turnout))
	}
}

func unfilledRooms(turnout runs.Turnout) string {
	return fmt.Sprintf("The time was up before %s of %s had filled, and they are in no price. "+
		"Raise joinRate or duration, or play fewer rooms.",
		format.Count(turnout.RoomsUnfilled), format.Plural(turnout.RoomsPlanned, "room"))
}

func roomsUnfilled(j *Judgement, result runs.Result) {
	if most(result.Turnout.RoomsUnfilled, result.Turnout.RoomsPlanned) && !result.Partial {
		j.raise(finding.LittlePlayed, "%s", unfilledRooms(result.Turnout))
	}
}

func neverBegan(j *Judgement, result runs.Result) {
	if turnout := result.Turnout; most(turnout.RoomsNotBegun, turnout.RoomsPlayed) && !result.Partial {
		j.raise(finding.LittlePlayed, "In %s of %s, no message matched playing, so play never began. "+
			"Check playing against --trace.", format.Count(turnout.RoomsNotBegun), format.Plural(turnout.RoomsPlayed, "room"))
	}
}

// roomsQueued is for matches that end sooner than new ones can be filled, so that few are ever played at once.
func roomsQueued(j *Judgement, result runs.Result) {
	planned := float64(result.Turnout.RoomsPlanned)
	if queued := result.Turnout.QueuedSeconds; most(queued, planned*result.Steady.Seconds) && !result.Partial {
		j.raise(finding.LittlePlayed, "Of %s at a time, on average %s were waiting for their turn to be filled, "+
			"since matches ended sooner than new ones could begin. Raise joinRate, or play fewer rooms.",
			format.Plural(result.Turnout.RoomsPlanned, "room"),
			format.Count(int(min(planned, queued/result.Steady.Seconds))))
	}
}

func stepsFailed(j *Judgement, result runs.Result) {
	if commands := result.Commands; commands.FailedSteps > commands.Sent {
		j.raise(finding.LittlePlayed, "The players skipped %s and sent only %s. The finding step-failed says why.",
			format.Plural(commands.FailedSteps, "step"), format.Plural(commands.Sent, "command"))
	}
}

func endedWithoutMove(j *Judgement, result runs.Result) {
	matches := result.Turnout.RoomsPlayed
	if result.Matches != nil {
		matches = result.Matches.Completed
	}
	without := result.Turnout.RoomsWithoutMove
	if most(without, matches) && result.Bots {
		j.raise(finding.LittlePlayed, "In %s of %s, the bots returned before any had made a move. "+
			"Check with --trace why the match ends.", format.Count(without), format.Plural(matches, "room"))
	} else if most(without, matches) {
		j.raise(finding.LittlePlayed, "In %s of %s, until came before any rule or action had made a move. "+
			"Check with --trace why the match ends, and that until and the rules match what is meant.",
			format.Count(without), format.Plural(matches, "room"))
	}
}

func noAnswers(j *Judgement, result runs.Result) {
	commands := result.Commands
	awaited := commands.Sent - commands.Untimed
	switch {
	case result.Partial:
	case most(commands.Unanswered, commands.Sent) && commands.Acked == 0:
		j.raise(finding.MostlyRefused, "The room answered none of %s, so there is no sign of play.%s %s",
			format.Plural(commands.Sent, "command"), lastExchange(result.Turnout), format.Either(result.Bots,
				"Check with --trace what the bot's commands wait for.", "If the scenario has reply, check it against --trace."))
	case most(commands.Ignored, awaited):
		j.raise(finding.LittlePlayed, "The room left %s of %s unanswered for %s or more.%s Look for a handler that "+
			"returns early or has fallen behind, or %s.",
			format.Count(commands.Ignored), format.Plural(awaited, "command"), format.Seconds(swarm.Patience.Seconds()),
			lastExchange(result.Turnout), howToCheckAnswers(result.Bots))
	}
}

func noTicks(j *Judgement, result runs.Result) {
	ticked := slices.ContainsFunc(result.Series, func(point runs.Point) bool { return point.Ticks > 0 })
	if result.Turnout.TickAt != "" && !ticked && !result.Partial {
		j.raise(finding.NoTicks, "No message had a rising number at %s, so no tick was seen.%s "+
			"Check tickAt against --trace, and that play begins within the run.",
			result.Turnout.TickAt, lastExchange(result.Turnout))
	}
}

func stuckRooms(result runs.Result) string {
	// Without a meter, a room's timers cannot be seen.
	orTimer := format.Either(result.Runtime == nil, ", or the room is waiting for a timer of its own", "")
	return fmt.Sprintf("Play stopped in %s, where no player had a move to make.%s "+
		"Either the game has deadlocked, or %s%s.",
		format.Plural(result.Turnout.RoomsStuck, "room"), lastExchange(result.Turnout),
		format.Either(result.Bots, "the bots wait for something that does not come", "no rule answers that"), orTimer)
}

func playStuck(j *Judgement, result runs.Result) {
	turnout := result.Turnout
	noneEnded := result.Matches != nil && result.Matches.Completed == 0
	mostOfTheTime := most(turnout.StuckSeconds, result.Steady.RoomSeconds)
	if turnout.RoomsStuck > 0 && (noneEnded || mostOfTheTime) && !result.Partial {
		j.raise(finding.PlayStuck, "%s", stuckRooms(result))
	}
}

func playersAway(j *Judgement, result runs.Result) {
	if away := result.Turnout.AwaySeconds; most(away, result.Steady.PlayerSeconds) && !result.Partial {
		j.raise(finding.LittlePlayed, "Players spent most of their time reconnecting, after the game closed them (%s).",
			format.Commonest(result.Closes.ByRoom, 3))
	}
}

// lastExchange is a sentence with a space before it, or "".
func lastExchange(turnout runs.Turnout) string {
	switch {
	case turnout.LastExchange == "":
		return ""
	case turnout.SilentSeconds >= shortestDeadlock.Seconds():
		return fmt.Sprintf(" The last exchange, before %s of silence: %s.",
			format.Seconds(turnout.SilentSeconds), turnout.LastExchange)
	}
	return " The last exchange: " + turnout.LastExchange + "."
}

// shortestDeadlock is the least silence that can be a deadlock, and not a slow answer.
const shortestDeadlock = 1500 * time.Millisecond

// Turnout is one room's part of the evidence that play happened. occupied is its objects before the players left,
// at the time now.
func Turnout(report swarm.Report, story Story, occupied []meter.Object, now time.Time) runs.Turnout {
	turnout := runs.Turnout{
		Players: report.Joined, AwaySeconds: report.Away.Seconds(),
		LastExchange: report.LastExchange, SilentSeconds: report.Silence.Round(time.Millisecond).Seconds(),
	}
	if story.Rude {
		// Its players are in none of the counts that these are set against.
		turnout = runs.Turnout{}
	}
	turnout.QueuedSeconds = story.Queued.Round(time.Millisecond).Seconds()
	if report.Joined > 0 {
		turnout.RoomsPlayed = 1
	}
	if story.NeverBegan {
		turnout.RoomsNotBegun = 1
	}
	if story.Unfilled {
		turnout.RoomsUnfilled = 1
	}
	if story.HasMoves && report.Completed && !report.Moved {
		turnout.RoomsWithoutMove = 1
	}
	mayGoOn := slices.ContainsFunc(occupied, func(object meter.Object) bool {
		// An open socket holds a room awake, and cannot make it speak.
		object.Awake = object.Awake && object.AwakeBecause != meter.BecauseAcceptedSocket
		return Stay{Object: object, Ended: now}.MayGoOn()
	})
	if story.TakesTurns && report.Silence >= shortestDeadlock && !mayGoOn {
		turnout.RoomsStuck = 1
		turnout.StuckSeconds = turnout.SilentSeconds
	}
	return turnout
}
