package job

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/internal/judge"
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
