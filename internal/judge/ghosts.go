package judge

import (
	"slices"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/target/meter"
)

// Haunted names the rooms that have a ghost: a socket that the room has closed, as on a refusal, and whose client has
// neither answered nor gone.
type Haunted map[string]bool

// MayHave reports whether an object of a room may have a ghost. room is empty for one that no room has claimed.
func (h Haunted) MayHave(room string) bool { return h[room] || room == "" && len(h) > 0 }

// Holds reports whether a ghost may be all that keeps an object awake. A socket that was taken with accept() does so
// whatever the game does, and is therefore no fault of it.
func (h Haunted) Holds(room, awakeBecause string) bool {
	return h.MayHave(room) && awakeBecause == meter.BecauseAcceptedSocket
}

// Explain drops the leaks that are only a ghost's own hold, and marks those that no room without a ghost has.
func (h Haunted) Explain(leaks []Leak) (kept []Leak) {
	for _, leak := range leaks {
		if h.Holds(leak.Room, leak.AwakeBecause) {
			leak.AwakeBecause = ""
		}
		if leak.AwakeBecause != "" || leak.AlarmEvery > 0 {
			kept = append(kept, leak)
		}
	}
	unclaimed := map[string]int{}
	for _, leak := range kept {
		if leak.Room == "" {
			unclaimed[leak.Class]++
		}
	}
	for i, leak := range kept {
		leaksAnyway := unclaimed[leak.Class] > len(h) || slices.ContainsFunc(kept, func(other Leak) bool {
			return other.Class == leak.Class && !h.MayHave(other.Room)
		})
		kept[i].ForGhost = !leaksAnyway && !leak.Shared
	}
	return kept
}

// ghostLeak prices the leak by the day, since it lasts only as long as the socket does.
func (j *Judgement) ghostLeak(leak Leak, name string, prices estimator.Prices) {
	what := "kept a timer running"
	switch {
	case leak.AlarmEvery > 0:
		what = "went on setting its alarm every " + format.Seconds(leak.AlarmEvery.Seconds())
	case leak.AwakeBecause != meter.BecauseTimer:
		what = "was kept awake by its " + leak.AwakeBecause
	}
	const day = 24 * 60 * 60
	cost := leak.costPerSecond(prices) * day
	money := format.USD(1000*cost) + " a day for a thousand such rooms"
	if !leak.IsEndless() {
		cost = leak.costPerSecond(prices) * leak.EvictedAfter.Seconds()
		money = format.Thousand(cost, "such rooms") + ", until they are evicted"
	}
	found := j.raise(finding.AwakeAlone, "%s %s after the last player left, for as long as a client that it had refused "+
		"or sent away did not answer the close. Other rooms came to rest. Cloudflare keeps such a socket, as CLOSING, "+
		"until it sees the client disconnect, and promises no time for that. At list price that is %s. Count only "+
		"sockets whose readyState is OPEN, or refuse with an HTTP status before accepting one.", name, what, money)
	found.Room = leak.Room
	found.Cause = leak.Class + ": unanswered close"
	found.CostUSD = cost
}
