package judge

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// Silence is a time in which the local runtime has not answered the meter.
type Silence struct {
	For time.Duration
	// Still is the last part of it, in which no handler began and no player was sent anything.
	Still time.Duration
	// CPU and Waited are how long the rooms' thread ran, and waited for a core, while it was still.
	CPU, Waited time.Duration
	// Trail is the last handler that began, and is zero if that is not known. Place is its file and line, if known.
	Trail meter.Trail
	Place string
	// CPULimit is what Cloudflare allows one event.
	CPULimit time.Duration
	// Interrupted is set once the user has asked for the run to end.
	Interrupted bool
}

// patience is how much of a silence is borne: of CPU in one handler, of standing still with no wish to run, and in all.
type patience struct{ spinning, stopped, silent time.Duration }

var (
	usualPatience       = patience{spinning: 10 * time.Second, stopped: 10 * time.Second, silent: time.Minute}
	interruptedPatience = patience{spinning: time.Second, stopped: 2 * time.Second, silent: 8 * time.Second}
)

// Silent judges a silence. It finds nothing for as long as the runtime is worth waiting for, as an overloaded one is.
func Silent(s Silence) (j Judgement) {
	limit := usualPatience
	// A handler that is over Cloudflare's limit gets a third more, to tell one that is slow from one that is endless.
	limit.spinning = max(limit.spinning, s.CPULimit*4/3)
	if s.Interrupted {
		limit = interruptedPatience
	}
	switch {
	case s.CPU >= limit.spinning:
		j.stuck(s)
	case s.Still >= limit.stopped && s.CPU+s.Waited < s.Still/20:
		j.raise(finding.RuntimeUnresponsive, "The local runtime answered nothing for %s and was not running, so the "+
			"run was ended. Something stopped its process, or this machine's disk or memory is holding it up.",
			format.Seconds(s.For.Seconds()))
	case s.For < limit.silent:
	case !s.Interrupted && s.Still > s.For/2 && s.CPU > s.Still/4:
		// One handler is running, and will return or use up its CPU.
	case s.Waited > s.CPU && s.Still > s.For/2:
		j.raise(finding.RuntimeUnresponsive, "The local runtime answered nothing for %s and mostly waited for a "+
			"core, so the run was ended.%s Stop other work on this machine.",
			format.Seconds(s.For.Seconds()), s.lastBegun())
	default:
		j.raise(finding.RuntimeUnresponsive, "The local runtime was too busy to answer for %s, so the run was "+
			"ended.%s All objects share one thread here, which they need not on Cloudflare. "+
			"Play fewer rooms or players, or look for a handler that calls very many objects.",
			format.Seconds(s.For.Seconds()), s.lastBegun())
	}
	return j
}

func (j *Judgement) stuck(s Silence) {
	const cure = "Look for a loop that never ends, or break the work up: a room serves nobody while it runs."
	cpu := format.Seconds(s.CPU.Seconds())
	if s.Trail.Running {
		j.raise(finding.HandlerStuck, "%s had not returned after %s of CPU, so the run was ended. %s",
			s.handler(), cpu, cure)
	} else {
		j.raise(finding.HandlerStuck, "The Worker's code ran for %s of CPU without a break, so the run was ended.%s %s",
			cpu, s.lastBegun(), cure)
	}
	_, j.Findings[0].Room, _ = strings.Cut(s.Trail.Object, " ")
}

func (s Silence) handler() string {
	place := format.Either(s.Place == "", "", " ("+s.Place+")")
	return fmt.Sprintf("%s%s in %s", s.Trail.Handler, place, cmp.Or(s.Trail.Object, "the Worker"))
}

func (s Silence) lastBegun() string {
	if s.Trail.Handler == "" {
		return ""
	}
	return " The last handler to begin was " + s.handler() + "."
}

// isolateMB is the memory that Cloudflare allows an isolate.
const isolateMB = 128

// Failed judges a local runtime that died or ran out of something, with so many rooms or objects in it.
func Failed(failure workerd.Failure, objects int) (j Judgement) {
	const ranOut = "The local runtime ran out of %s, so the run was ended. "
	objects = max(objects, 1)
	switch {
	case failure.Shortage == workerd.OutOfHeap && failure.HeapMB > float64(isolateMB*objects):
		j.raise(finding.OutOfMemory, "The Worker ran out of memory, holding %s MB for %s, where Cloudflare allows "+
			"an isolate %d MB. Look for a list or a map that only grows; --profile heap shows what allocates.",
			format.Count(failure.HeapMB), format.Plural(objects, "object"), isolateMB)
	case failure.Shortage == workerd.OutOfHeap:
		j.raise(finding.RuntimeFailed, ranOut+"It held %s or more in one isolate, which they need not share on "+
			"Cloudflare. Play fewer rooms at once.", "memory", format.Plural(objects, "object"))
	case failure.Shortage == workerd.OutOfFiles:
		j.raise(finding.RuntimeFailed, ranOut+"Each object in memory takes about three here, a limit that Cloudflare "+
			"does not have. Use fewer objects at once, or raise ulimit -Hn.", failure.Shortage)
	case failure.Shortage != "":
		j.raise(finding.RuntimeFailed, ranOut+"Free some on this machine, or play fewer rooms at once.",
			failure.Shortage)
	case strings.Contains(failure.State, "killed"):
		j.raise(finding.RuntimeFailed, "The local runtime was killed from outside, so the run was ended. "+
			"The system does that when this machine runs out of memory.")
	default:
		j.raise(finding.RuntimeFailed, "The local runtime crashed (%s), so the run was ended. "+
			"Play again, and if it recurs, try another workerd with ROOMSCOPE_WORKERD.", failure.State)
	}
	return j
}
