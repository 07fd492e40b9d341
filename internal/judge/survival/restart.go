package survival

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

const (
	// savePause is how long a room is given to save on a timer.
	savePause = 310 * time.Second
	// evictionPause is past the 140 s after which Cloudflare has evicted a held room.
	evictionPause = 160 * time.Second
	// turnPause lets a turn's timer of up to a minute run out.
	turnPause = 65 * time.Second

	saveIt = "Save state when it changes, and load it in the constructor."
)

// losing is the tally of a disturbance that empties a room's memory and closes its sockets.
type losing struct {
	*tally
	*Inquiry
	// saved has the paths of which at least a part was seen to survive, and rebuilt those that play put back.
	saved, rebuilt map[string]bool
	// dropped has those that a player loses just by dropping.
	dropped map[string]bool
	// undone is the most play that a warning has told of.
	undone time.Duration
	stored bool
}

func (q *Inquiry) newLosing(kind string) *losing {
	return &losing{
		tally: newTally(kind), Inquiry: q,
		saved: map[string]bool{}, rebuilt: map[string]bool{}, dropped: map[string]bool{},
	}
}

func (q *Inquiry) restart() Outcome {
	l := q.newLosing(Restart)
	// The latest comes first, since what survives there was not lost earlier for want of being saved at all.
	for _, at := range q.points(q.late, q.early, q.start) {
		at.plan.Disturbance = Deploy
		if at.name == q.early.name {
			at.plan.Disturbance = Kill
		}
		if at.name == q.late.name && !q.Ticks {
			at.plan.Idle = turnPause
		}
		at.plan.Returns = true
		p, err := q.examine(at.plan)
		l.judge(at, p, err)
		if l.stopped {
			break
		}
	}
	return l.conclude()
}

// evictionQuiet is the least time without an event after which a room is evicted.
const evictionQuiet = 70 * time.Second

func (q *Inquiry) eviction() Outcome {
	l := q.newLosing(Eviction)
	at := q.early
	at.plan.Disturbance = Evict
	at.plan.Pause = evictionPause
	at.plan.Returns = true
	p, err := q.examine(at.plan)
	if errors.Is(err, errNotDisturbed) && !p.test.Ended && p.test.Held != "" && p.test.wasKeptBusy(evictionQuiet) {
		err = botsDidNotPause(p.test)
	}
	if errors.Is(err, errNotDisturbed) {
		l.Row.Outcome = runs.SurvivalCannotHappen
		return l.end(whyNotEvicted(p.test))
	}
	l.judge(at, p, err)
	return l.conclude()
}

func whyNotEvicted(e Episode) string {
	switch {
	case e.Ended:
		return "The match ends before a silent room would be evicted"
	case e.Held == "":
		return "Nothing holds a silent room, so it hibernates instead"
	}
	return "Keepalives, alarms or its compatibility date keep the room in memory through " +
		format.Seconds(e.Paused.Seconds()) + " without a move"
}

func (l *losing) judge(at point, p pair, err error) {
	if err == nil && p.isAny() && p.test.QueueLost {
		err = unjudged("the restart emptied a Queue of the local simulator, where Cloudflare's would keep its messages")
	}
	if err != nil {
		l.miss(at, err)
		return
	}
	l.Row.Points = append(l.Row.Points, at.name)
	l.stored = l.stored || p.test.Stored
	defer l.learn(p)
	ticksUnsaved := l.Ticks && !p.test.Stored && !l.scout.Stored
	if !p.isAny() && (!ticksUnsaved || len(p.losses) == 0) {
		return
	}
	onTimer, waited := l.savesOnTimer(p)
	switch {
	case onTimer:
		l.warnOfInterval(p, fmt.Sprintf("It saves on a timer: it had saved %s after the last move, and a restart then "+
			"lost nothing. To lose less, save sooner.", format.Seconds(waited.Paused.Seconds())))
	case ticksUnsaved && !waited.Stored:
		l.raise(finding.StateLost, runs.SeverityWarning, p, fmt.Sprintf("After %s, %s. The room ticks and stored "+
			"nothing in %s, so every restart or deploy ends its matches. If that is not meant, save every few seconds.",
			occasion(p.test), l.describe(p.harm), format.Seconds(l.watched(waited).Seconds())))
		l.stopped = true
	case l.isPartial(p):
		l.warnOfInterval(p, "That is what came since its last save. To lose nothing, save before you answer.")
	case len(p.faults()) > 0 || p.has(shutOut, ends, refuses):
		l.raise(finding.StateLost, runs.SeverityFail, p,
			fmt.Sprintf("After %s, %s. %s", occasion(p.test), l.describe(p.harm), saveIt))
	case p.isAny():
		l.raise(finding.NoRecovery, runs.SeverityFail, p, fmt.Sprintf("After %s, the players got back in, and "+
			"then %s. Players who return with no restart play on. Load the save in the constructor, and start the "+
			"match's timers again when a player returns.", occasion(p.test), l.describe(p.harm)))
	}
}

// watched is the longest that one room was seen for.
func (l *losing) watched(waited Episode) time.Duration {
	return max(l.scout.Before.Length+l.scout.After.Length, waited.Before.Length+waited.Paused)
}

func (l *losing) learn(p pair) {
	maps.Copy(l.saved, p.kept)
	maps.Copy(l.rebuilt, p.rebuilt)
	maps.Copy(l.dropped, p.dropped)
	for _, gone := range p.faults() {
		l.saved[gone.path] = l.saved[gone.path] || gone.partial
	}
}

// savesOnTimer plays the same again, and restarts the room only once it has saved by itself.
func (l *losing) savesOnTimer(p pair) (bool, Episode) {
	if p.test.Disturbance == Evict || p.isOfTimersOnly() {
		return false, p.test
	}
	plan := p.test.Plan
	plan.Disturbance = Deploy
	plan.Pause = savePause
	plan.UntilSaved = true
	plan.Traced = false
	plan.Idle = 0
	waited, err := l.play(plan)
	if err != nil || !waited.Happened || waited.Before.Ended || !p.isAny() {
		return false, waited
	}
	return !p.and(l.usual.compare(waited, p.control)).isAny(), waited
}

// isPartial reports whether all that was lost is the latest part of something that the room does save.
func (l *losing) isPartial(p pair) bool {
	faults := p.faults()
	isWhole := func(gone loss) bool { return !gone.partial && !l.saved[gone.path] }
	return len(faults) > 0 && !slices.ContainsFunc(faults, isWhole) && !p.has(shutOut, ends)
}

func (l *losing) warnOfInterval(p pair, advice string) {
	var undone time.Duration
	for _, gone := range p.faults() {
		undone = max(undone, gone.undone)
	}
	// With nothing that went back only part of the way, the time since the last save is not known.
	isBound := !slices.ContainsFunc(p.faults(), func(gone loss) bool { return gone.partial })
	if isBound {
		undone = p.test.Before.Length
	}
	if len(l.Findings) > 0 && undone <= l.undone {
		return
	}
	l.undone = undone
	l.Row.LostSeconds = undone.Round(time.Millisecond).Seconds()
	amount := format.Either(isBound, "up to ", "the last ") + format.Seconds(undone.Seconds()) + " of play"
	if p.test.Lead == (Stretch{}) {
		amount = "all that had happened"
	}
	l.raise(finding.StateLost, runs.SeverityWarning, p, fmt.Sprintf("%s undid %s: %s. %s",
		capital(occasion(p.test)), amount, l.describe(p.harm), advice))
}

func occasion(e Episode) string {
	switch e.Disturbance {
	case Kill:
		return "a crash " + when(e)
	case Evict:
		return fmt.Sprintf("an eviction (which Cloudflare makes after 70 to 140 s without an event) %s", when(e))
	}
	return "a restart " + when(e)
}

// conclude passes the game only if some of its state was seen to survive.
func (l *losing) conclude() Outcome {
	maps.DeleteFunc(l.saved, func(_ string, saved bool) bool { return !saved })
	var note string
	switch {
	case len(l.Row.Points) == 0:
	case len(l.saved) > 0 && l.stored:
		l.pass(finding.StateLost)
		note = "It kept " + listPaths(l.saved) + "."
	case len(l.dropped) > 0:
		note = "Even with no " + l.Row.Of + ", players who drop and return are told " + listPaths(l.dropped) +
			" as in a new room. If the game has a way to resume, " + l.howToResume() + "."
	case l.Bots && l.scout.Told.isAllBinary():
		note = "Players got back in. The room's messages are binary, and nothing in them was seen to be kept or " +
			"lost. A bot that reconnects by itself can test its state with player.check()."
	case !l.stored:
		note = "Players got back in. The room stored nothing, and nothing that they are told was seen to be lost. " +
			"If it has state, add a move that changes what a joining player is told."
	default:
		note = "Players got back in, and nothing that they are told was seen to be kept or lost. Add a move that " +
			"changes what a joining player is told, or an invariant such as `{when: PATTERN, at: PATH, is: rising}`."
	}
	if len(l.rebuilt) > 0 {
		note += " The players' next moves rebuilt " + listPaths(l.rebuilt) + "."
	}
	return l.end(note)
}
