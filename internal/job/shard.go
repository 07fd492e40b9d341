package job

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/runs"
)

// MostShards is the most machines that a run is shared among.
const MostShards = 10_000

const (
	longestWait   = 6 * time.Hour
	lateAllowance = 5 * time.Second
)

// ParseShard reads a share such as 2/4. Spec.Check holds it to its bounds.
func ParseShard(text, label string) (*runs.Shard, error) {
	indexText, ofText, _ := strings.Cut(text, "/")
	index, indexErr := quantity.Whole(indexText)
	of, ofErr := quantity.Whole(ofText)
	if indexErr != nil || ofErr != nil {
		return nil, badShard(text)
	}
	return &runs.Shard{Index: index, Of: of, Label: label}, nil
}

// ParseStart reads a time as RFC 3339 or as Unix seconds.
func ParseStart(text string) (time.Time, error) {
	start, err := time.Parse(time.RFC3339, text)
	if seconds, notNumber := strconv.ParseInt(text, 10, 64); notNumber == nil {
		start = time.Unix(seconds, 0)
	} else if err != nil {
		return time.Time{}, badStart(text)
	}
	if time.Until(start) > longestWait {
		return time.Time{}, badStart(text)
	}
	return start, nil
}

func (s Spec) checkShard() error {
	if shard := s.Shard; shard != nil && (shard.Index < 1 || shard.Index > shard.Of || shard.Of > MostShards) {
		return badShard(fmt.Sprintf("%d/%d", shard.Index, shard.Of))
	}
	if time.Until(s.StartAt) > longestWait {
		return badStart(s.StartAt.Format(time.RFC3339))
	}
	return nil
}

func badShard(text string) error {
	return fmt.Errorf("--shard %s is not a share; write I/N, with I from 1 to N, such as 2/4", quantity.Quote(text))
}

func badStart(text string) error {
	return fmt.Errorf("--start-at %s is not a time within %s; write it like 2026-12-25T12:00:00Z",
		quantity.Quote(text), longestWait)
}

// awaitStart waits for a start that is not zero, and returns how late it already was.
func awaitStart(ctx context.Context, start time.Time, say func(string)) (late time.Duration, err error) {
	if start.IsZero() {
		return 0, nil
	}
	wait := time.Until(start)
	say("Starting at " + start.UTC().Format(time.RFC3339))
	clock.Sleep(ctx, wait)
	return max(0, -wait), ctx.Err()
}

// lateStart is the finding for a shard that began after the others.
func lateStart(late time.Duration) runs.Finding {
	return judge.New(finding.ShardLate, "This run began %s after --start-at, so its load did not line up with "+
		"the others'. Choose a later time.", late.Round(time.Second))
}
