package record

import (
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

// NoteLimits adds to what the trial has seen of Cloudflare's limits, which is judged when it ends. Of two that say
// the same of one place, the first stands.
func (t *Trial) NoteLimits(watched ...judge.Watched) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.limits = append(t.limits, watched...)
}

// limitsInRealTime returns how near the trial's own rooms came to the limits. That is too short to show a trend.
func (t *Trial) limitsInRealTime() (watched []judge.Watched) {
	if t.Site.Platform() == nil {
		return nil
	}
	for _, size := range t.Site.Meter().Sizes() {
		watched = append(watched, judge.WatchedSize(size, t.opened))
	}
	watched = append(watched, t.spinsSince(t.opened)...)
	for i := range watched {
		if t.rolls() {
			watched[i].During = "the run"
		}
	}
	return watched
}

// spinsSince returns the handlers that ran for long. The meter times one up to its first await, and the watchdog
// sees those that go on after it, or never return.
func (t *Trial) spinsSince(began time.Time) (watched []judge.Watched) {
	for _, spin := range t.Site.Meter().Spins() {
		watched = append(watched, judge.WatchedCPU(spin, t.Site.PlaceOf(spin.Source), began))
	}
	if spin := t.longestSpin.Load(); spin != nil {
		silent := judge.WatchedCPU(*spin, t.Site.PlaceOf(spin.Source), began)
		silent.AtLeast = true
		watched = append(watched, silent)
	}
	return watched
}

func cpuLimitOf(site target.Site) time.Duration {
	if platform := site.Platform(); platform != nil {
		return platform.CPULimit
	}
	return meter.UsualCPULimit
}

// judgeLimits judges what the whole matches and the window showed. Only a whole match clears the check.
func (t *Trial) judgeLimits(window []judge.Watched) {
	judgement := judge.Limits(slices.Concat(t.limits, window)...)
	unweighed := t.playedWhole && t.result.RoomMemoryMB == 0
	if unweighed {
		t.Say("a room's memory could not be read, so %s is not cleared", finding.LimitCrossed.Code)
	}
	if !t.playedWhole || unweighed {
		judgement.Checked = nil
	}
	if t.Spec.Probe && !t.Spec.Decisive {
		// A search seats more players than the game may ever have.
		judgement.Findings = slices.DeleteFunc(judgement.Findings, func(found runs.Finding) bool {
			return found.Severity != runs.SeverityFail
		})
		for i := range judgement.Findings {
			judgement.Findings[i].Severity = runs.SeverityWarning
		}
	}
	t.keep(judgement)
	if t.Site.Platform() != nil && !t.Spec.Probe && t.Spec.Whole == nil &&
		t.result.Checks[finding.LimitCrossed.Code] == runs.NotChecked {
		t.Say("%s is not checked beyond what was played: a whole match needs %s", finding.LimitCrossed.Code,
			format.Either(t.Spec.Played != nil || t.Spec.Traffic != nil, "a --match-time above 0",
				"match: {length: 10m, perDay: 100} in the scenario"))
	}
}
