package judge

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

// Stalled is the evidence of a result's stalls.
type Stalled struct {
	Stalls []runs.Stall
	// SharedThread is set where several local rooms ran at once.
	SharedThread bool
	// Starved is set where the local runtime had to wait for a core.
	Starved bool
	// Timeline is nil without a local CPU profile. It began ProfiledAtSeconds into the run, and lasted ProfiledFor.
	Timeline          *profiles.V8
	ProfiledAtSeconds float64
	ProfiledFor       time.Duration
}

// Stalls raises one finding for all of a result's stalls, since a period may show only across rooms.
func Stalls(seen Stalled, prices estimator.Prices) (j Judgement) {
	if len(seen.Stalls) == 0 {
		return j
	}
	longest := slices.MaxFunc(seen.Stalls, func(a, b runs.Stall) int { return cmp.Compare(a.Ms, b.Ms) })
	message := fmt.Sprintf("%s kept %s waiting for %s, %s into the run.", longest.Room,
		format.Plural(longest.Players, "player"), format.Seconds(longest.Ms/1000), format.Seconds(longest.AtSeconds))
	if starts := distinctStarts(seen.Stalls); len(starts) > 1 {
		message += fmt.Sprintf(" It was the longest of %d stalls", len(starts))
		if period := periodOf(starts); period > 0 && seen.Starved {
			message += ", which recur every " + format.Seconds(period) + "."
		} else if period > 0 {
			message += ", which recur every " + format.Seconds(period) +
				": look for a save, an alarm or a clean-up with that period."
		} else {
			message += ", which keep no period."
		}
	}
	message += seen.whatRanDuring(longest)
	if seen.SharedThread {
		message += " Local rooms share a thread, so another room may be the cause."
	}
	var cost float64
	for _, stall := range seen.Stalls {
		cost += awakeCost(prices, stall.Ms/1000)
	}
	cure := format.Either(seen.Starved,
		"This machine was short of CPU, so the game may not be the cause: play again on a quiet one.",
		"Break up or move the work that blocks the room.")
	found := j.raise(finding.Stall, "%s %s Time stalled is billed, at %s.",
		message, cure, format.Thousand(awakeCost(prices, time.Hour.Seconds()), "hours"))
	found.Room = longest.Room
	found.CostUSD = cost
	return j
}

// whatRanDuring is a sentence on a stall from the profile, or "" if there is none that covers it.
func (s Stalled) whatRanDuring(stall runs.Stall) string {
	from := clock.Seconds(stall.AtSeconds - s.ProfiledAtSeconds)
	length := clock.Seconds(stall.Ms / 1000)
	if middle := from + length/2; s.Timeline == nil || middle < 0 || middle > s.ProfiledFor {
		return ""
	}
	during := s.Timeline.Between(from, from+length)
	culprit, found := profiles.Culprit(during)
	if sampled := time.Duration(profiles.Top(during).Total); !found || sampled < length/5 {
		return " Hardly any JavaScript ran during it, so the time went to storage, compression or another process."
	}
	return fmt.Sprintf(" During it %s was running, in %.0f%% of the samples.", locate(culprit), culprit.FlatPercent)
}

// distinctStarts counts stalls that overlap, in whichever rooms, as one.
func distinctStarts(stalls []runs.Stall) (starts []float64) {
	end := math.Inf(-1)
	for _, stall := range slices.SortedFunc(slices.Values(stalls), func(a, b runs.Stall) int { return cmp.Compare(a.AtSeconds, b.AtSeconds) }) {
		if stall.AtSeconds > end {
			starts = append(starts, stall.AtSeconds)
		}
		end = max(end, stall.AtSeconds+stall.Ms/1000)
	}
	return starts
}

// periodOf returns the interval that most of three or more starts keep to, or 0.
func periodOf(starts []float64) float64 {
	const tolerance = 0.12
	var gaps []float64
	for i := 1; i < len(starts); i++ {
		gaps = append(gaps, starts[i]-starts[i-1])
	}
	slices.Sort(gaps)
	period, kept := gaps[(len(gaps)-1)/2], 0
	for _, gap := range gaps {
		if math.Abs(gap-period) <= tolerance*period {
			kept++
		}
	}
	if kept < 2 || 3*kept < 2*len(gaps) {
		return 0
	}
	return period
}
