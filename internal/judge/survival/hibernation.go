package survival

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/runs"
)

// hibernationPause leaves a room 10 s of quiet after a keepalive, an alarm or a short timer.
const hibernationPause = 35 * time.Second

// hibernationQuiet is how long a room must be left alone to hibernate.
const hibernationQuiet = 10 * time.Second

func (q *Inquiry) hibernation() Outcome {
	t := newTally(Hibernation)
	// A player who connects may mend the room. So only once do they return, to be told what only a joiner is.
	returning := q.late
	returning.plan.Returns = true
	var held string
	var heldAt []string
	for _, at := range q.points(q.early, returning, q.start) {
		// A tick loop that holds the room once does so all through the match, which is slow to play.
		if q.Ticks && held != "" && at.name == q.late.name {
			continue
		}
		at.plan.Disturbance = Hibernate
		at.plan.Pause = hibernationPause
		p, err := q.examine(at.plan)
		var why unjudged
		if errors.As(err, &why) && at.plan.Returns {
			at.plan.Returns = false
			p, err = q.examine(at.plan)
		}
		switch {
		case errors.Is(err, errNotDisturbed) && p.test.Stubborn:
			t.miss(at, unjudged("the local runtime would not hibernate the room, though nothing was seen to hold it"))
		case errors.Is(err, errNotDisturbed) && p.test.Held == "" && p.test.wasKeptBusy(hibernationQuiet):
			t.miss(at, botsDidNotPause(p.test))
			t.stopped = true
		case errors.Is(err, errNotDisturbed):
			held = whatHolds(p.test)
			heldAt = append(heldAt, at.name)
			// Such a socket holds it for as long as any player is there.
			t.stopped = p.test.Held == "accepted socket"
		case err != nil:
			t.miss(at, err)
		case p.isAny():
			t.Row.Points = append(t.Row.Points, at.name)
			t.raise(finding.BreaksAfterHibernation, runs.SeverityFail, p, q.describeHibernation(p))
		case p.answered:
			t.Row.Points = append(t.Row.Points, at.name)
			t.pass(finding.BreaksAfterHibernation)
		default:
			t.miss(at, unjudged("the room said nothing afterwards, hibernated or not. "+q.howToBeAnswered()))
		}
		if t.stopped {
			break
		}
	}
	switch {
	case held == "":
		return t.end("")
	case len(t.Row.Points)+len(t.gaps) > 0:
		slices.SortFunc(heldAt, inMatchOrder)
		return t.end("It could not hibernate at " + strings.Join(heldAt, ", ") + ": " + held)
	}
	t.Row.Outcome = runs.SurvivalCannotHappen
	return t.end("Once all its players are in, " + held)
}

func whatHolds(e Episode) string {
	switch e.Held {
	case "":
		return "an alarm or a keepalive reaches the room within every 10 s"
	case "accepted socket":
		return "the room is held in memory by sockets that it `accept()`ed"
	}
	return "the room is held in memory by a pending " + e.Held
}

func (q *Inquiry) describeHibernation(p pair) string {
	return fmt.Sprintf("%s, the players paused and the room hibernated. Then %s. The same pause did no harm "+
		"to a room that stayed in memory. Keep state in storage and in serializeAttachment(), and take up "+
		"ctx.getWebSockets() in the constructor.", capital(when(p.test)), q.describe(p.harm))
}
