package judge

import (
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

const (
	lagLimitWithoutTicksMs = 50
	// starvedPercent of a window spent waiting for a core makes a runtime's speed the machine's.
	starvedPercent    = 25
	fullThreadPercent = 90
	// botLagLimitMs is looser than Roomscope's own, since no round trip includes the bots' lag.
	botLagLimitMs = 100
)

// Leeway is the time that a room is given on top of its own, where the runtime that it shares has kept events waiting
// for as long as delay. A leave or a return is a few events in a row, and each may wait that long.
func Leeway(delay time.Duration) time.Duration { return 3 * delay }

// Machine judges whether this machine kept up with the test. askedTicks is 0 for rooms with no stated rate.
func Machine(result runs.Result, askedTicks float64, roomsAtOnce int) (j Judgement) {
	limit := float64(lagLimitWithoutTicksMs)
	if askedTicks > 0 {
		limit = 1000 / askedTicks / 2
	}
	if lag := result.Generator.LagMs; lag != nil && lag.P99 > limit {
		j.raise(finding.GeneratorLag, "Roomscope itself ran %s ms late at p99, over the limit of %s ms, "+
			"so these timings are partly its own. Use fewer players, or a machine with more free cores.",
			format.Number(lag.P99), format.Number(limit))
	}
	if lag := result.Generator.BotLagMs; lag != nil && lag.P95 > botLagLimitMs {
		j.raise(finding.GeneratorLag, "The bots ran %s ms late at p95, over the limit of %d ms, so they played more "+
			"slowly than was meant. Use fewer players, lighter bots, or a machine with more free cores.",
			format.Number(lag.P95), botLagLimitMs)
	}
	used := result.Runtime
	if used == nil || used.WaitPercent == nil {
		return j
	}
	if *used.WaitPercent > starvedPercent {
		j.raise(finding.RuntimeStarved, "The local runtime waited for a core for %.0f%% of the time, "+
			"so the room was slower than it can be. Stop other work on this machine.", *used.WaitPercent)
	}
	if roomsAtOnce > 1 && *used.ThreadPercent > fullThreadPercent {
		j.raise(finding.RuntimeShared, "%d rooms filled %.0f%% of the one thread that they share locally, "+
			"which they need not share on Cloudflare. Play fewer rooms at once.", roomsAtOnce, *used.ThreadPercent)
	}
	return j
}
