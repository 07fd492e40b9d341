package record

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

// fastWatch is what is kept of a fast runtime's faults.
type fastWatch struct {
	// began and ended are in the game's time. ended is zero until the players leave.
	began, ended time.Time
	// thrown counts the exceptions from before the match, and threwBy is the first mark that had more.
	thrown  int
	threwBy time.Time

	// trial is for the watchdog, and holds the longest that a handler has run.
	trial *Trial
	// stuck is set once the watchdog has stopped.
	stuck []runs.Finding
}

// Guard closes the runtime if a handler is stuck, which ends every wait for it. stop returns that finding, if any.
func (f *Fast) Guard(ctx context.Context) (stop func() []runs.Finding) {
	ctx, cancel := context.WithCancel(ctx)
	var guarding sync.WaitGroup
	guarding.Go(func() {
		// A runtime that is only slow is for --match-time to end.
		found := f.watch.trial.awaitSilence(ctx, func() bool { return false }).Findings
		if judge.Has(found, finding.HandlerStuck) {
			f.watch.stuck = found
			_ = f.Site.Close()
		}
	})
	return func() []runs.Finding {
		cancel()
		guarding.Wait()
		return f.watch.stuck
	}
}

// beginWatch leaves the warm-up behind. It is called just after a mark.
func (f *Fast) beginWatch() {
	reading := f.Site.Meter().Totals()
	f.Site.Meter().ForgetSizes()
	f.watch.began = reading.At
	f.watch.thrown = thrownInPlay(reading)
}

// noteThrown is called just after a mark.
func (f *Fast) noteThrown() {
	if reading := f.Site.Meter().Totals(); f.watch.threwBy.IsZero() && thrownInPlay(reading) > f.watch.thrown {
		f.watch.threwBy = reading.At
	}
}

func thrownInPlay(reading meter.Reading) (thrown int) {
	for _, count := range reading.Exceptions {
		thrown += count
	}
	return thrown - reading.CloseExceptions
}

// Began is when the match began, in the game's time. It is zero during the warm-up.
func (f *Fast) Began() time.Time { return f.watch.began }

// ThrewBy is a time in the match by which the Worker had begun to throw, or 0 if it did not.
func (f *Fast) ThrewBy() time.Duration {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.watch.threwBy.IsZero() {
		return 0
	}
	return f.watch.threwBy.Sub(f.watch.began)
}

// Limits returns how near the match and its aftermath have come to Cloudflare's limits. A growth is followed up to
// horizon.
func (f *Fast) Limits(horizon time.Duration) (watched []judge.Watched) {
	began, ended := f.watch.began, f.watch.ended
	if began.IsZero() {
		began = f.marker.started
	}
	if ended.IsZero() {
		ended = f.Site.Meter().Totals().At
	}
	for _, size := range f.Site.Meter().Sizes() {
		after := size
		if i := slices.IndexFunc(size.Peaks, func(peak meter.Peak) bool { return peak.At.After(ended) }); i >= 0 {
			size.Peaks, after.Peaks = size.Peaks[:i], size.Peaks[i:]
			watched = append(watched, f.afterTheMatch(after, ended))
		}
		during := judge.WatchedSize(size, began)
		during.Played = ended.Sub(began)
		during.Horizon = horizon
		watched = append(watched, during)
	}
	// What happened in the match comes first, and so stands.
	slices.SortStableFunc(watched, func(a, b judge.Watched) int { return len(a.During) - len(b.During) })
	return append(watched, f.watch.trial.spinsSince(began)...)
}

// afterTheMatch leaves out what a room wrote after Cloudflare would have evicted it, since it runs on here.
func (f *Fast) afterTheMatch(size meter.Size, ended time.Time) judge.Watched {
	watched := judge.WatchedSize(size, ended)
	watched.During = "the time after the match"
	for _, leak := range f.Leaks {
		if leak.Class == size.Class && leak.EvictedAfter > 0 && leak.AlarmEvery == 0 {
			watched.Samples = slices.DeleteFunc(watched.Samples, func(sample judge.Sample) bool {
				return sample.At > leak.EvictedAfter
			})
		}
	}
	return watched
}
