package judge

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/runs"
)

// Story is what a plan saw of one room, beyond what its players measured.
type Story struct {
	// SetupErr is why the room did not take its set-up.
	SetupErr error
	// Unfilled is set for one of the first rooms whose players were still joining when the time was up.
	Unfilled bool
	// NeverBegan is set if its players waited in vain for the scenario's playing.
	NeverBegan bool
	// Queued is how long the room waited for its turn to be filled.
	Queued time.Duration
	// TakesTurns is set if its players send only in answer to the room, so that a silence may be a deadlock.
	TakesTurns bool
	// HasMoves is set if its players are meant to make moves, so that a match with none was not played.
	HasMoves bool
	// SeesCrosstalk is set if its players can tell something from another room.
	SeesCrosstalk bool
	// Audited is set once a player's view has been compared with a fresh joiner's.
	Audited  bool
	Restarts []Restart
	// Rude is set for a room whose players misbehaved on purpose, and Returns is what those who came back met.
	Rude    bool
	Returns []swarm.Return
	// AfterIdle is the answer to a move that was sent after the room had been idle for IdleFor.
	AfterIdle *swarm.Answer
	IdleFor   time.Duration
}

// Restart is a restart of one room.
type Restart struct {
	runs.Restart
	// Recovery is zero if the players did not stay. They were waited for as long as Timeout.
	Recovery swarm.Recovery
	Timeout  time.Duration
	// MayLose is how many acknowledged commands the room's way of saving allows it to lose.
	MayLose int64
	// Delay is the longest that a local runtime kept an event waiting, from shortly before the restart.
	Delay time.Duration
	// MayHaveEnded is set for a match with an until, of which a kill can swallow the news.
	MayHaveEnded bool
	// Rooms were struck by the same restart, of which RoomsRecovered came back.
	Rooms, RoomsRecovered int
	// UsualRefusals are those that players met who came back without any restart.
	UsualRefusals []string
	// byBots is set if bots played the room.
	byBots bool
}

// lateSave is the delay from which a save that is made by the clock may have been late.
const lateSave = 500 * time.Millisecond

// endedUnheard reports whether the match may have been over, with nothing to come back to.
// That befalls a few matches, where a game that cannot recover loses most.
func (r Restart) endedUnheard() bool {
	nobodyCame := r.Recovery.Missing > 0 && r.Recovery.Missing == r.Recovery.Players
	return r.MayHaveEnded && nobodyCame && (r.Rooms == 1 || 2*r.RoomsRecovered >= r.Rooms)
}

// flagMessages take the room, how many players were flagged, the first of them, and the evidence.
var flagMessages = map[*finding.Kind]string{
	finding.BadFrame: "%s sent a frame that could not be read to %s, whose connection was ended. " +
		"The first, to %s: %s. Check what the room encodes.",
	finding.Crosstalk: "%s showed %s something from another room: %s %s. " +
		"Rooms share an isolate, so keep their state on the object, never in a module's variables.",
	finding.StateDiverged: "In %s the view of %s parted from the room's: %s %s. " +
		"Look for a change that no patch carries, or state that is changed after it was compared.",
	finding.StarvedPlayer: "%s served %s far worse than the rest: %s %s. " +
		"Look for a send loop that skips or stops early.",
	finding.Unsendable: "In %s a message of the scenario was not sent by %s. For %s, %s.",
	finding.StepFailed: "In %s a step of the scenario was skipped for %s. For %s, %s. " +
		"Use --trace to see what the room sends.",
	finding.PlayersLost: "%s lost %s who meant to stay; the first was %s (%s). " +
		"They count in the rates as players who were sent nothing more.",
}

// Room judges a finished room. usage is nil where it is not known.
func Room(report swarm.Report, story Story, usage *estimator.Usage, prices estimator.Prices) (j Judgement) {
	if story.SetupErr != nil {
		j.raise(finding.SetupRefused, "%s did not take its set-up (%v), so it was not measured.",
			report.Name, story.SetupErr)
	}
	if story.AfterIdle != nil && !story.AfterIdle.Acked {
		j.raise(finding.NoRecovery, "%s did not answer a move after %s idle (%s). "+
			"Take up the hibernated sockets in the constructor.", report.Name, story.IdleFor, story.AfterIdle.Reason)
	}
	for _, restart := range story.Restarts {
		restart.byBots = report.Bots
		j.restart(report.Name, restart)
	}
	for _, back := range story.Returns {
		j.comeback(report.Name, back)
	}
	j.players(report)
	if story.SeesCrosstalk && report.Joined > 0 {
		j.checked(finding.Crosstalk)
	}
	if story.Audited {
		j.checked(finding.StateDiverged)
	}
	const leastThousandUSD = 0.01
	var thousandUSD float64
	if usage != nil && len(j.Findings) > 0 {
		thousandUSD = 1000 * prices.ListCost(*usage)
	}
	for i := range j.Findings {
		j.Findings[i].Room = report.Name
		j.Findings[i].Cause = cmp.Or(j.Findings[i].Cause, j.Findings[i].Code)
		if thousandUSD >= leastThousandUSD {
			j.Findings[i].Message += " A thousand such rooms cost " + format.USD(thousandUSD) + "."
		}
	}
	return j
}

func (j *Judgement) restart(room string, restart Restart) {
	recovery := restart.Recovery
	if restart.rateLimited() {
		j.returnLimited(room, restart)
		return
	}
	if restart.refusedAnyway() {
		j.returnRefused(room, restart)
		return
	}
	if restart.endedUnheard() {
		j.raise(finding.RecoveryUnknown, "Nobody came back to %s after a restart (%s), though all did to %d of %s. "+
			"Its match may have ended just as the runtime was killed, so it is not judged. More --lanes tell better.",
			room, restart.Kind, restart.RoomsRecovered, format.Plural(restart.Rooms, "room"))
		return
	}
	if recovery.Players > 0 {
		j.checked(finding.NoRecovery)
	}
	if recovery.Missing > 0 {
		j.raise(finding.NoRecovery, "%d of %s in %s "+notBack+" %s after a restart (%s).%s "+
			"Load the save in the constructor, and start any timers again when a player returns.",
			recovery.Missing, format.Plural(recovery.Players, "player"), room,
			format.Seconds(restart.Timeout.Seconds()), restart.Kind, refusalsOf(recovery))
	}
	if restart.LostCommands == nil {
		return
	}
	lost := *restart.LostCommands
	if lost > restart.MayLose && restart.MayLose > 0 && restart.Delay >= lateSave {
		return
	}
	j.checked(finding.LostCommands)
	if lost > restart.MayLose {
		j.raise(finding.LostCommands, "%s lost %s in a restart (%s), where its way of saving allows %d. "+
			"Write before the ack, or save as often as promised.",
			room, format.Plural(lost, "acknowledged command"), restart.Kind, restart.MayLose)
	}
}

func (j *Judgement) players(report swarm.Report) {
	if report.JudgedWaits {
		j.checked(finding.Stall, finding.StarvedPlayer)
	}
	if report.Ignored > 0 {
		j.raise(finding.IgnoredCommands, "%s left %s unanswered for %s or more on a live connection, and commandMs "+
			"times only those that it answered. Look for a handler that throws, returns early or has fallen behind, "+
			"or %s.",
			report.Name, format.Plural(report.Ignored, "command"), format.Seconds(swarm.Patience.Seconds()),
			howToCheckAnswers(report.Bots))
	}
	byCode := func(a, b *finding.Kind) int { return cmp.Compare(a.Code, b.Code) }
	for _, kind := range slices.SortedFunc(maps.Keys(report.Flags), byCode) {
		if kind == finding.InvariantBroken {
			// Invariants words these, from the rulings.
			continue
		}
		flagged := report.Flags[kind]
		found := j.raise(kind, flagMessages[kind],
			report.Name, format.Plural(len(flagged.Players), "player"), flagged.Player, flagged.Evidence)
		// The evidence of the other kinds holds figures and names, which differ from room to room.
		if kind == finding.PlayersLost || kind == finding.StepFailed {
			found.Cause = flagged.Evidence
		}
	}
}
