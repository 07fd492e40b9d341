package job

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/target"
)

// stoppedForMemory is the doubt of a bill whose match was stopped.
const stoppedForMemory = "The whole match was stopped when a room crossed the limit on memory. The rest of it is " +
	"priced as if it went on, with none of the resets and rejoins that Cloudflare would cause."

// roomsThatFit is how many rooms as heavy as the warm-up's may share the local runtime's one heap.
func roomsThatFit(warmUp judge.Memory) int {
	// V8 gives up at 1,400 MB, and a room may go on growing.
	const spareMB = 400
	return max(1, int(spareMB/max(1, warmUp.PeakMB())))
}

// weighAlone plays one more match by itself, if those side by side held so much that one may be near the limit.
func (m matchPlan) weighAlone(ctx context.Context, together taken, ends time.Time) {
	if together.memory.IsUnsure() && time.Now().Before(ends) {
		m.window.Say("playing one match alone, to weigh its room")
		m.take(ctx, take{stretch: together.evidence.Stretch, ends: ends, matches: 1})
	}
}

// weighRoom returns the most that a room of so many players holds in a whole match, or 0 if none could be played
// soon enough. It records nothing.
func (p playPlan) weighRoom(ctx context.Context, run *running, players int) (megabytes float64) {
	const longest = 8 * time.Second
	ends := time.Now().Add(min(longest, p.matchTime))
	ctx, cancel := context.WithDeadline(ctx, ends)
	defer cancel()
	p.scenario = new(*p.scenario)
	p.scenario.Players = players
	p.scenario.Stages = nil
	spec := record.TrialSpec{WeighsMemory: true, JoinsPerSecond: p.joinsPerSecond(players)}
	client := target.NewClient()
	defer client.CloseIdleConnections()
	run.prepareFor(&spec, p.game, client)
	fast, err := run.OpenFast(ctx, spec, false)
	if err != nil {
		return 0
	}
	defer fast.Close()
	rooms := &fastRooms{matchPlan: matchPlan{p, playing{run: run}}, fast: fast, stretch: 1}
	rooms.memory = fast.WatchMemory(ctx, warmUpLength)
	defer rooms.memory.Close()
	// What comes after the play is of no interest, so neither is its error.
	_ = fast.WarmUp(ctx, func(ctx context.Context) {
		rooms.play(ctx, 1, rooms.longest(), ends, false)
		if ctx.Err() == nil {
			megabytes = rooms.memory.Memory().PeakMB()
		}
		cancel()
	}, 0)
	return megabytes
}
