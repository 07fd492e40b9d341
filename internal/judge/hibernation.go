package judge

import (
	"cmp"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/target/meter"
)

// A room that sends fewer frames a second than this is not running a game loop.
const slowestGameLoop = 2

var curesForIdle = map[string]string{
	meter.BecauseAcceptedSocket: "Its sockets are taken with accept(): use ctx.acceptWebSocket() and the " +
		"webSocketMessage handler.",
	meter.BecauseTimer: "A timer is pending: use an alarm for timeouts, and setWebSocketAutoResponse() for keepalives.",
	meter.BecauseStub: "A live RPC stub, such as a callback that another object keeps, holds both objects in " +
		"memory: dispose of it, and call the object through its namespace instead.",
}

// Hibernation warns of an object that was awake with nothing to do. The object is as it was just before the players
// left. For one that rooms share, room is empty and the report is that of any of them.
func Hibernation(object meter.Object, room string, report swarm.Report, prices estimator.Prices) (j Judgement) {
	if report.Joined == 0 {
		return j
	}
	j.checked(finding.NotHibernating)
	played := report.LastLeft.Sub(report.FirstJoined).Seconds()
	awake := object.Usage.AwakeSeconds
	needed := object.Events * estimator.DefaultWakeSeconds
	ticks := report.TicksPerSecond != nil || report.FramesPerSecond != nil && *report.FramesPerSecond >= slowestGameLoop
	cure := curesForIdle[object.AwakeBecause]
	if cure == "" || awake < 0.8*played || needed > awake/2 || ticks && object.AwakeBecause == meter.BecauseTimer {
		return j
	}
	wasted := awakeCost(prices, awake-needed)
	found := j.raise(finding.NotHibernating,
		"%s was awake for %s, where its %s needed about %s (%s). %s",
		describe(object), format.Seconds(awake), format.Plural(object.Events, "event"), format.Seconds(needed),
		format.Thousand(wasted/awake*3600, "room-hours"), cure)
	found.Room = cmp.Or(room, object.Name)
	found.Cause = object.Class + ": " + object.AwakeBecause
	found.CostUSD = wasted
	return j
}
