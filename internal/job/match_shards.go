package job

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/estimator"
)

// findShards plays a crowd of short matches, to see how many objects of a shared class they reach.
func (f *fastRooms) findShards(ctx context.Context) map[string]estimator.Shards {
	const mostRooms, fewestRooms, mostPlayers = 48, 8, 512
	const longestPlay = time.Second
	rooms := min(mostRooms, mostPlayers/f.scenario.Players, roomsThatFit(f.memory.Memory()))
	if rooms < fewestRooms {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, overtime/2)
	defer cancel()
	return f.fast.FindShards(ctx, rooms, func(ctx context.Context) {
		f.play(ctx, rooms, warmUpLength, time.Now().Add(longestPlay), false)
	})
}
