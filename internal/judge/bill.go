package judge

import (
	"math"
	"slices"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/pricing"
)

// Bill raises each doubt, and each seldom seen habit, that can move the month's bill by over 5%.
func Bill(
	model estimator.Measured, doubts []pricing.Doubt, played estimator.Played, prices estimator.Prices,
) (j Judgement) {
	bill := func(m estimator.Measured) float64 {
		matches := m.Match(played).Times(played.MatchesPerDay * estimator.DaysInMonth)
		return prices.Bill(matches.Plus(m.EachMonth)).UnroundedUSD
	}
	priced := bill(model)
	weigh := func(text, otherwise string, other estimator.Measured) {
		if usd := bill(other); math.Abs(usd-priced) > 0.05*priced {
			j.raise(finding.BillInDoubt, "%s The month is priced at %s, and %s %s.",
				text, format.USD(priced), otherwise, format.USD(usd))
		}
	}
	for i, habit := range model.Habits {
		without := model
		without.Habits = slices.Delete(slices.Clone(model.Habits), i, i+1)
		alone := estimator.Measured{Seconds: model.Seconds, Habits: []estimator.Habit{habit}}
		for _, text := range alone.Warnings() {
			weigh(text, "without it would be", without)
		}
	}
	for _, doubt := range doubts {
		if doubt.PerSecond == nil {
			j.raise(finding.BillInDoubt, "%s", doubt.Text)
			continue
		}
		dearer := model
		dearer.PerSecond = model.PerSecond.Plus(*doubt.PerSecond)
		weigh(doubt.Text, "could be", dearer)
	}
	return j
}
