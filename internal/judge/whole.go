package judge

import (
	"slices"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// leastWorthRaising is what a line must cost in the twelfth month to be a finding, in dollars.
const leastWorthRaising = 1

// Whole reports statements that read more as a match goes on, storage that is never deleted, objects that get too
// many requests, and the doubts about a bill from whole matches.
func Whole(model estimator.Measured, played estimator.Played, prices estimator.Prices) (j Judgement) {
	estimate, err := prices.EstimateMeasured(model, played, estimator.DefaultPeak)
	if err != nil || model.Whole == nil || played.MatchesPerDay == 0 {
		return j
	}
	for _, line := range withTrend(estimate.CostLines, estimator.Grows) {
		each := line.Quantity / played.MatchesPerDay / estimator.DaysInMonth
		found := j.raise(finding.GrowingCost, "%s reads more as the match goes on: %s. That is %s reads in a match, "+
			"and %s a month. Index what it looks for, keep a running total, or run it less often.",
			line.Where(), line.What, format.Count(each), format.USD(line.MonthlyUSD))
		found.MonthlyUSD = line.MonthlyUSD
	}
	for _, line := range withTrend(estimate.CostLines, estimator.PilesUp) {
		first := format.Either(line.MonthlyUSD < format.HalfCent, "at no cost", "for "+format.USD(line.MonthlyUSD))
		found := j.raise(finding.StoragePilesUp, "Nothing deletes %s, so each match adds to it. That is %s GB on "+
			"average in the first month, %s, and %s in the twelfth. %s",
			line.What, format.Number(line.Quantity), first, format.USD(line.TwelfthMonthUSD),
			howToDelete(line.Meter))
		found.MonthlyUSD = line.MonthlyUSD
	}
	j.sharedOverloads(estimate.SharedLoads, played.MatchesPerDay)
	j.ownOverloads(model)
	for _, doubt := range estimate.Warnings {
		j.raise(finding.BillInDoubt, "%s", doubt)
	}
	return j
}

// withTrend returns the lines with a trend that are worth raising. A statement counts once, whatever set it off.
func withTrend(lines []estimator.CostLine, trend estimator.Trend) (dear []estimator.CostLine) {
	var places []estimator.Place
	sums := map[estimator.Place]estimator.CostLine{}
	for _, line := range lines {
		if line.Trend != trend {
			continue
		}
		line.Cause = ""
		sum, known := sums[line.Place]
		if !known {
			places = append(places, line.Place)
		}
		line.Quantity += sum.Quantity
		line.MonthlyUSD += sum.MonthlyUSD
		line.TwelfthMonthUSD += sum.TwelfthMonthUSD
		sums[line.Place] = line
	}
	for _, place := range places {
		if sums[place].TwelfthMonthUSD > leastWorthRaising {
			dear = append(dear, sums[place])
		}
	}
	return dear
}

func howToDelete(meter estimator.Meter) string {
	switch meter {
	case estimator.MeterD1Stored:
		return "Delete old rows, from a cron."
	case estimator.MeterWorkersKVStored:
		return "Give the keys an expirationTtl."
	case estimator.MeterR2Stored:
		return "Delete old objects, or give the bucket a lifecycle rule, which Roomscope cannot see."
	}
	return "Set an alarm that calls deleteAll() once a room is done with, or delete a shared object's old rows."
}

// mergedBills judges the lines of a merged run afresh. Each shard priced the whole month, so theirs do not add up.
func mergedBills(run *runs.Run) {
	kinds := []*finding.Kind{finding.GrowingCost, finding.StoragePilesUp, finding.ObjectOverloaded}
	if !slices.ContainsFunc(run.Results, func(result runs.Result) bool { return result.Played != nil }) {
		// A soak keeps no model from which to judge its overloaded objects again.
		return
	}
	run.Findings = slices.DeleteFunc(run.Findings, func(found runs.Finding) bool { return isOf(found, kinds...) })
	for _, result := range run.Results {
		if result.TwelfthMonthUSD == nil {
			continue
		}
		j := Whole(*result.PerMatch, *result.Played, run.PriceList())
		j.Accept(run.Accept)
		for _, found := range j.Findings {
			if isOf(found, kinds...) {
				found.Result = result.Name
				run.Findings = append(run.Findings, found)
			}
		}
	}
}
