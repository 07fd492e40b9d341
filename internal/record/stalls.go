package record

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

const maxStalls = 500

// judgeStalls raises one finding for all of a result's stalls, since a period may show only across rooms.
func (t *Trial) judgeStalls(stalls []runs.Stall) {
	if len(stalls) == 0 {
		return
	}
	longest := slices.MaxFunc(stalls, func(a, b runs.Stall) int { return cmp.Compare(a.Ms, b.Ms) })
	starts := distinctStarts(stalls)
	message := fmt.Sprintf("%s kept %s waiting for %s, %s into the run.", longest.Room,
		format.Plural(longest.Players, "player"), format.Seconds(longest.Ms/1000), format.Seconds(longest.AtSeconds))
	if len(starts) > 1 {
		message += fmt.Sprintf(" It was the longest of %d stalls", len(starts))
		if period := periodOf(starts); period > 0 {
			message += ", which recur every " + format.Seconds(period) + ": look for a save, an alarm or a clean-up with that period."
		} else {
			message += ", which keep no period."
		}
	}
	message += t.whatRanDuring(longest)
	if t.Site.Runtime != nil && t.Spec.RoomsAtOnce > 1 {
		message += " Local rooms share a thread, so another room may be the cause."
	}
	var stalled float64
	for _, stall := range stalls {
		stalled += stall.Ms / 1000
	}
	cost := t.AwakeCost(stalled)
	t.Find(runs.Finding{
		Code: "stall", Severity: runs.SeverityWarning, Room: longest.Room, CostUSD: cost,
		Message: message + " The time stalled cost " + format.USD(cost) + ". Break up or move the work that blocks the room.",
	})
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
