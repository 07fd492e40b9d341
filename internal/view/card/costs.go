package card

import (
	"fmt"
	"math"
	"strings"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/view/curve"
	"github.com/roomscope/roomscope/runs"
)

func costs(run *runs.Run) Answer {
	result := asWritten(run)
	if result == nil {
		return Answer{}
	}
	answer := Answer{Label: "Costs"}
	switch e := result.Estimate; {
	case e != nil && e.Match != nil:
		answer.Text = sentences(describeMonth(*e), describeFreePlan(e.FreePlan), describeLength(result.PerMatch),
			describeCount(run, result), describeDoubt(run, *result))
	case result.Refused:
		answer.Text = "not known, since the play that was meant did not happen"
	case result.RoomHourUSD != nil:
		answer.Text = sentences(Dollars(1000**result.RoomHourUSD)+" for a thousand room-hours, at list price",
			describeCount(run, result),
			format.Either(result.Played == nil, "For a month, give the scenario match: {length: 10m, perDay: 100}", ""))
	case result.Usage == nil && result.Counted.Of > 0:
		answer.Text = "not known, since the run has Cloudflare's count of none of its rooms"
	case result.Usage == nil:
		answer.Text = "not known, since nothing metered these rooms. Play with --project, or name their --worker"
	case result.Played == nil:
		answer.Text = "not known. For a month, give the scenario match: {perDay: 100}"
	case result.Matches != nil && result.Matches.Completed > 0 && result.Counted.Of > 0:
		answer.Text = "not known, since Cloudflare counted no match that was played to its end"
	default:
		answer.Text = "not known, since no match was played to its end"
	}
	return answer
}

func describeMonth(e estimator.Estimate) string {
	text := fmt.Sprintf("%s a month at %s a day", Dollars(e.UnroundedUSD), matchRate(e.Match.PerDay))
	const withinPlan = 0.005
	if e.UnroundedUSD-e.PlanUSD < withinPlan {
		text += ", which is just the paid plan"
	} else if Dollars(e.TotalUSD) != Dollars(e.UnroundedUSD) && e.TotalUSD > 1.05*e.UnroundedUSD {
		text += ", or " + Dollars(e.TotalUSD) + " as Cloudflare rounds it"
	}
	if curve.PilesUp(e) {
		text += ", rising to " + Dollars(*e.TwelfthMonthUSD) + " in the twelfth month"
	}
	return text
}

func matchRate(perDay float64) string {
	if perDay < 10 && perDay != float64(int(perDay)) {
		return format.Number(perDay) + " matches"
	}
	return matches(perDay)
}

func describeFreePlan(free estimator.FreePlan) string {
	switch {
	case free.Unavailable && strings.HasPrefix(string(free.First), "kv"):
		return "The Free plan cannot run its key-value objects (new_classes)"
	case free.Unavailable:
		return "It cannot run on the Free plan"
	case free.OnlyAtFirst:
		return "It fits the Free plan at first, and not in the twelfth month"
	case free.MatchesPerDay == nil:
		return format.Either(free.Fits, "It fits the Free plan", "It does not fit the Free plan")
	case *free.MatchesPerDay < 1:
		return "The Free plan does not last for one a day"
	}
	return "The Free plan lasts for " + format.Count(*free.MatchesPerDay) + " a day"
}

// describeCount is empty unless the cost is from Cloudflare's count.
func describeCount(run *runs.Run, result *runs.Result) string {
	if result.Counted.Rooms == 0 {
		return ""
	}
	text := "That is from Cloudflare's count of " + result.Counted.Describe()
	if result.PerMatch != nil && !result.PerMatch.EndsByItself {
		text += ", with the set-up taken for play"
	}
	if run.Target.Kind == "cloudflare" {
		return text
	}
	return text + ". It leaves out storage, logs, shared objects and other products"
}

func describeDoubt(run *runs.Run, result runs.Result) string {
	if len(findingsOf(run, finding.BillInDoubt.Code)) > 0 {
		return "That is in doubt: see bill-in-doubt"
	}
	if isDrawnOut(result) {
		return "That is drawn out from a few seconds, since no whole match was played"
	}
	return ""
}

func isDrawnOut(result runs.Result) bool {
	return result.TwelfthMonthUSD == nil && result.Matches == nil && result.Counted.Of == 0
}

// describeLength is empty if the matches that were priced were played to their stated length.
func describeLength(match *estimator.Measured) string {
	const near = 0.05
	if match == nil {
		return ""
	}
	played := format.Seconds(match.Seconds)
	whole := match.Whole
	switch {
	case whole != nil && math.Abs(match.Seconds-whole.StatedSeconds) <= near*match.Seconds:
		return ""
	case whole != nil && whole.CutShort && match.Seconds < whole.StatedSeconds:
		return "A match was played for " + played + ", and the rest is fitted"
	case match.EndsByItself:
		return "That is for matches of " + played + ", as played"
	}
	return ""
}

// Dollars writes whole dollars from 20 up, and otherwise cents.
func Dollars(usd float64) string {
	const wholeFrom, halfCent = 20, 0.005
	switch {
	case usd >= wholeFrom:
		return "$" + format.Count(usd)
	case usd > 0 && usd < halfCent:
		return "under $0.01"
	}
	return fmt.Sprintf("$%.2f", usd)
}
