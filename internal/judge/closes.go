package judge

import (
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm"
)

// Goodbyes is how a room that has to answer close frames itself saw its players off.
type Goodbyes struct {
	swarm.Report
	// Threw is set if a close handler threw meanwhile.
	Threw bool
	// Delay is the longest that the runtime kept an event waiting meanwhile.
	Delay time.Duration
}

// Closes judges whether a room answered its players' closes.
func Closes(g Goodbyes) (j Judgement) {
	// A player waits 3 s for the answer, which takes a few turns of the runtime.
	const busyDelay = 750 * time.Millisecond
	unanswered := most(g.ClosesUnanswered, g.Closed)
	if g.Closed == 0 || unanswered && g.Delay >= busyDelay {
		return j
	}
	j.checked(finding.CloseUnanswered)
	if !unanswered {
		return j
	}
	cure := "Call ws.close(1000) in the close handler."
	if g.Threw {
		cure = "A close handler threw, as ws.close() does for the codes 1005 and 1006: call ws.close(1000) first in it."
	}
	found := j.raise(finding.CloseUnanswered, "%s did not answer %d of its players' %s, so a browser waits in "+
		"CLOSING and then reports 1006. Before the compatibility date 2026-04-07, or with "+
		"web_socket_manual_reply_to_close, the answer is left to the room. %s",
		g.Name, g.ClosesUnanswered, format.Plural(g.Closed, "close"), cure)
	found.Room = g.Name
	found.Cause = found.Code
	return j
}
