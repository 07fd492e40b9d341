package job

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/judge/survival"
	"github.com/roomscope/roomscope/runs"
)

// counts is all that has happened in an episode by some moment.
type counts struct {
	runs.Play
	in         int
	ended      bool
	exceptions map[string]int64
	// writes is what the objects that players talk to have stored, their alarms aside.
	writes float64
}

func (e *episode) count(ctx context.Context) counts {
	c := counts{in: len(e.room.SeatsIn()), ended: e.room.MatchEnded(), exceptions: map[string]int64{}}
	for _, group := range e.Swarm.Totals().Groups {
		c.Play = c.Plus(group)
	}
	_ = e.Site.Meter().Drain(ctx) // A runtime that does not answer stops the clock, which reports it.
	reading := e.Site.Meter().Latest()
	for message, times := range reading.Exceptions {
		c.exceptions[message] = int64(times)
	}
	talkedTo := false
	for _, used := range reading.ByClass {
		talkedTo = talkedTo || used.MessagesIn > 0
	}
	for _, object := range reading.Objects {
		if used := object.Usage; used.MessagesIn > 0 || !talkedTo {
			// Setting an alarm is billed as a write.
			alarms := used.Alarms
			if !object.AlarmAt.IsZero() {
				alarms++
			}
			c.writes += max(0, writesIn(used)-alarms)
		}
	}
	return c
}

func writesIn(used estimator.Usage) float64 {
	return used.RowsWritten + used.KVWriteUnits + used.D1RowsWritten + used.WorkersKVWrites + used.R2ClassA
}

// since is the play between two counts.
func (c counts) since(earlier counts, moves int, length time.Duration) survival.Play {
	now, then := c.Commands, earlier.Commands
	play := survival.Play{Moves: moves, Length: length, Ended: c.ended}
	play.Commands = now.Sent - now.Untimed - (then.Sent - then.Untimed)
	if !c.ended {
		play.Ignored = max(0, play.Commands-(now.Acked+now.Rejected-then.Acked-then.Rejected))
		play.CutOff = max(0, earlier.in-c.in)
	}
	reasons := added(now.Rejections, then.Rejections)
	for reason, times := range added(now.Errors, then.Errors) {
		reasons[reason] += times
	}
	for _, times := range reasons {
		play.Refused += times
	}
	// A send that awaits no answer can be refused too.
	play.Commands = max(play.Commands, play.Refused)
	play.Reason = commonest(reasons)
	play.Exception = commonest(added(c.exceptions, earlier.exceptions))
	return play
}

// refusalSince says why players were not let in.
func (c counts) refusalSince(earlier counts) string {
	if reason := commonest(added(c.Joins.Refusals, earlier.Joins.Refusals)); reason != "" {
		return reason
	}
	if code := commonest(added(c.Closes.ByRoom, earlier.Closes.ByRoom)); code != "" {
		return "closed with " + code
	}
	return "their connections ended"
}

func added(now, then map[string]int64) map[string]int64 {
	more := map[string]int64{}
	for label, times := range now {
		if times > then[label] {
			more[label] = times - then[label]
		}
	}
	return more
}

func commonest(times map[string]int64) string {
	if len(times) == 0 {
		return ""
	}
	return format.ByCount(times)[0]
}
