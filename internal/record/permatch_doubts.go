package record

import (
	"fmt"
	"math"
	"slices"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// doubt is a reading of the run that may be wrong.
type doubt struct {
	text string
	// perSecond is what more a room uses if it is, and nil where that is not known.
	perSecond *estimator.Usage
}

// judgeDoubts returns a finding for each doubt, or seldom seen habit, that can move the month's bill by over 5%.
func judgeDoubts(model estimator.Measured, doubts []doubt, played estimator.Played, prices estimator.Prices) (findings []runs.Finding) {
	bill := func(m estimator.Measured) float64 {
		return prices.Bill(m.Match(played).Times(played.MatchesPerDay * estimator.DaysInMonth)).UnroundedUSD
	}
	find := func(message string) {
		findings = append(findings, runs.Finding{Code: "bill-in-doubt", Severity: runs.SeverityWarning, Message: message})
	}
	weigh := func(text, otherwise string, other estimator.Measured) {
		if priced, usd := bill(model), bill(other); math.Abs(usd-priced) > 0.05*priced {
			find(fmt.Sprintf("%s The month is priced at %s, and %s %s.", text, format.USD(priced), otherwise, format.USD(usd)))
		}
	}
	for i, habit := range model.Habits {
		without := model
		without.Habits = slices.Delete(slices.Clone(model.Habits), i, i+1)
		for _, text := range (estimator.Measured{Seconds: model.Seconds, Habits: []estimator.Habit{habit}}).Warnings() {
			weigh(text, "without it would be", without)
		}
	}
	for _, d := range doubts {
		if d.perSecond == nil {
			find(d.text)
			continue
		}
		dearer := model
		dearer.PerSecond = model.PerSecond.Plus(*d.perSecond)
		weigh(d.text, "could be", dearer)
	}
	return findings
}
