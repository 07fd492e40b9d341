package record

import (
	"context"
	"fmt"
	"time"

	"github.com/roomscope/roomscope/internal/record/machine"
	"github.com/roomscope/roomscope/runs"
)

// sampleUntilDone samples each second and saves every other, until ctx ends or the run cannot be saved.
func (t *Trial) sampleUntilDone(ctx context.Context) error {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	sampled := time.Now()
	defer func() { t.sample(sampled) }()
	for turn := 0; ; turn++ {
		if turn%2 == 0 {
			if err := t.recorder.checkpoint(t.snapshot()); err != nil {
				return fmt.Errorf("cannot save the run: %w", err)
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
			sampled = t.sample(sampled)
			t.leaks.sweep()
			machine.FitHeadroom()
		}
	}
}

// sample adds a point for the time since the last, and returns when it ends.
func (t *Trial) sample(since time.Time) time.Time {
	point, census := t.Swarm.Sample()
	t.frames.Add(point.Frames)
	now := time.Now()
	point.AtSeconds = t.recorder.Since(since)
	point.Seconds = now.Sub(since).Round(time.Millisecond).Seconds()
	point.MemoryMB = machine.OwnMemoryMB(t.Swarm.Crews()...)
	t.Update(func(result *runs.Result) {
		result.Series = result.Series.Append(point)
		result.Generator.MemoryMB = max(result.Generator.MemoryMB, point.MemoryMB)
	})
	status := Status{Result: t.Spec.Name, Census: census, Point: point}
	if t.Site.Local() {
		status.CostUSD = new(t.recorder.Prices.ListCost(t.Site.Meter().Totals().Total))
	}
	t.recorder.Watcher.Status(status)
	return now
}
