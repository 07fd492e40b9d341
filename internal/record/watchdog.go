package record

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
	"github.com/roomscope/roomscope/runs"
)

const (
	watchdogEvery = 500 * time.Millisecond
	// usualSilence is well over the time between two of the meter's own drains.
	usualSilence = 2 * time.Second
	// trailTimeout bounds the search of a runtime's memory.
	trailTimeout = 3 * time.Second
)

// errBrokeDown ends a run whose runtime is of no more use. A finding says why.
var errBrokeDown = errors.New("the run ended early")

// watchdog follows a local runtime that has stopped answering. While it answers, nothing is asked of it.
type watchdog struct {
	trial   *Trial
	silence judge.Silence
	// answers and frames are the counts at the last look.
	answers, frames int64
	// moved is the runtime's load when it was last seen to get on.
	moved workerd.Load
}

// awaitSilence returns a finding as soon as the runtime is not worth waiting for, or none when ctx ends.
func (t *Trial) awaitSilence(ctx context.Context, interrupted func() bool) judge.Judgement {
	w := watchdog{trial: t}
	cpuLimit := cpuLimitOf(t.Site)
	// Time is counted in looks, so that a pause of Roomscope's own is not taken for the runtime's.
	for t.Site.Local() && clock.Sleep(ctx, watchdogEvery) {
		w.look(ctx)
		w.silence.Interrupted = interrupted()
		w.silence.CPULimit = cpuLimit
		w.noteSpin()
		if len(judge.Silent(w.silence).Findings) > 0 {
			w.silence.Place = t.Site.PlaceOf(w.silence.Trail.Source)
			return judge.Silent(w.silence)
		}
	}
	return judge.Judgement{}
}

// noteSpin keeps the longest that the Worker has run with no other handler beginning.
func (w *watchdog) noteSpin() {
	s := w.silence
	longest := w.trial.longestSpin.Load()
	if s.CPU < usualSilence || s.Trail.Begun == 0 || longest != nil && longest.CPU >= s.CPU {
		return
	}
	began := w.trial.Site.Meter().Totals().At
	w.trial.longestSpin.Store(&meter.Spin{Trail: s.Trail, At: began, CPU: s.CPU, Limit: s.CPULimit})
}

func (w *watchdog) look(ctx context.Context) {
	site := w.trial.Site
	if answers := site.Meter().Answers(); answers != w.answers {
		w.answers = answers
		w.silence = judge.Silence{}
		return
	}
	w.silence.For += watchdogEvery
	if w.silence.For < usualSilence {
		return
	}
	moved := w.gotOn(ctx)
	load, err := site.Load()
	if err != nil {
		return
	}
	w.silence.Still += watchdogEvery
	if moved || w.silence.For == usualSilence {
		w.moved = load
		w.silence.Still = 0
	}
	w.silence.CPU = load.MainThreadCPU - w.moved.MainThreadCPU
	w.silence.Waited = load.MainThreadWaited - w.moved.MainThreadWaited
}

// gotOn reports whether a player has been sent anything since the last look, or else a handler has begun.
func (w *watchdog) gotOn(ctx context.Context) bool {
	if frames := w.trial.frames.Load(); frames != w.frames {
		w.frames = frames
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, trailTimeout)
	defer cancel()
	before := w.silence.Trail.Begun
	w.silence.Trail, _ = w.trial.Site.Meter().Trail(ctx)
	return w.silence.Trail.Begun != before
}

// awaitFailure returns nil when ctx ends, or an error as soon as the site has ended by itself.
func (t *Trial) awaitFailure(ctx context.Context) error {
	err := t.Site.Wait(ctx)
	if failure, ok := errors.AsType[*workerd.Failure](err); ok {
		objects := max(t.Spec.RoomsAtOnce, len(t.Site.Meter().Latest().Objects))
		return t.breakDown(judge.Failed(*failure, objects))
	}
	return err
}

// breakDown records why the runtime is of no more use, and returns the error that ends the run.
// It returns nil if there is no finding, or an earlier one.
func (t *Trial) breakDown(cause judge.Judgement) error {
	if len(cause.Findings) == 0 || t.brokeDown.Swap(true) {
		return nil
	}
	// It is not kept like the rest, since it stands even in a probe.
	found := cause.Findings[0]
	found.Result = t.Spec.Name
	if t.survivesBreakdown(found) {
		found.Severity = runs.SeverityWarning
		t.breakdown = &found
	}
	t.recorder.Find(found)
	return fmt.Errorf("%w: see its finding %s", errBrokeDown, found.Code)
}

// despiteBreakdown leaves of a judgement only what a runtime that is stuck or gone cannot have caused.
func despiteBreakdown(judgement judge.Judgement) (standing judge.Judgement) {
	for _, found := range judgement.Findings {
		switch found.Code {
		case finding.Crosstalk.Code, finding.StateDiverged.Code, finding.BadFrame.Code, finding.LimitCrossed.Code:
			standing.Findings = append(standing.Findings, found)
		}
	}
	return standing
}
