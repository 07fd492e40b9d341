package reports

import (
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/view/curve"
	"github.com/roomscope/roomscope/internal/view/profileview"
	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

const (
	linesTitle  = "The dearest lines"
	leversTitle = "What saves the most"

	mostLines = 8
	// longestWhat keeps a long statement from burying the figures.
	longestWhat = 120
)

func shortWhat(place estimator.Place) string {
	return ansi.Truncate(format.Text(place.What), longestWhat, "…")
}

// addLines lists the dearest lines of code. The twelfth month has a column only where it differs from the first.
func addLines(p *Page, e estimator.Estimate) {
	isBilled := e.UnroundedUSD-e.PlanUSD >= format.HalfCent
	t := newTable(places("Where"), words("What"), words("Cause"), words("Meter"), leadFigure("A month"),
		figures("", "Twelfth", "List cost"), sourceCode("Source"))
	pilesUp := curve.PilesUp(e)
	nearPlan := e.UnroundedUSD < e.PlanUSD+1
	quoted := map[string]bool{}
	for _, line := range curve.Dearest(e.CostLines, mostLines) {
		showsTwelfth := pilesUp && line.TwelfthMonthUSD > 0
		showsList := nearPlan && line.ListUSD >= format.HalfCent
		if line.MonthlyUSD == 0 && !showsTwelfth && !showsList {
			continue
		}
		source := format.Either(line.Source == "" || quoted[line.Where()], missing, line.Source)
		quoted[line.Where()] = true
		where := format.Either(line.Meter == "", "", line.Where())
		what := shortWhat(line.Place)
		if line.Trend != "" {
			what += " (" + string(line.Trend) + ")"
		}
		t.add(cells(where, what, line.Cause, line.Meter.Label(),
			format.Either(isBilled, format.USD(line.MonthlyUSD), missing),
			format.Either(pilesUp, format.USD(line.TwelfthMonthUSD), missing),
			format.Either(nearPlan, format.USD(line.ListUSD), missing), source))
	}
	p.addTable(linesTitle, t, format.Either(isBilled,
		"Each has its share of what its meter is billed, so they add up to the month less the plan.",
		"The plan's allowances cover all of the first month. List cost is what that month would be without them."))
}

func addLevers(p *Page, e estimator.Estimate, most int) {
	t := newTable(words("Change"), leadFigure("Saves a month"), figures("", "In the twelfth"))
	for _, lever := range e.Levers[:min(most, len(e.Levers))] {
		twelfth := format.Either(curve.PilesUp(e), format.USD(lever.TwelfthMonthUSD), missing)
		if lever.TwelfthMonthUSD < format.HalfCent {
			twelfth = missing
		}
		first := format.Either(lever.SavesUSD >= format.HalfCent, format.USD(lever.SavesUSD), missing)
		t.add(cells(lever.Change, first, twelfth))
	}
	p.addTable(leversTitle, t, "Each is by itself, off the unrounded bill.")
}

// describeTwelfthMonth is empty unless the bill rises from month to month.
func describeTwelfthMonth(e estimator.Estimate) []string {
	if !curve.PilesUp(e) {
		return nil
	}
	twelfth := format.USD(*e.TwelfthMonthUSD)
	return []string{"What matches leave behind piles up, so the twelfth month is " + twelfth + "."}
}

// describeDearestLine is empty unless one line is a good part of the bill.
func describeDearestLine(e estimator.Estimate) []string {
	if len(e.CostLines) == 0 || e.CostLines[0].MonthlyUSD < e.UnroundedUSD/5 {
		return nil
	}
	line := e.CostLines[0]
	if tied := curve.Tied(e.CostLines); tied > 1 {
		return []string{fmt.Sprintf("%d lines tie as the dearest, at %s a month each. The first is %s: %s.",
			tied, format.USD(line.MonthlyUSD), line.Where(), shortWhat(line.Place))}
	}
	return []string{fmt.Sprintf("The dearest line, at %s a month, is %s: %s.",
		format.USD(line.MonthlyUSD), line.Where(), shortWhat(line.Place))}
}

// estimateOf is a result's estimate, with the lines that the result holds for it.
func estimateOf(result runs.Result) estimator.Estimate {
	e := *result.Estimate
	e.CostLines = result.CostLines
	return e
}

func dollarsChart(lines []estimator.CostLine) []chart {
	dollars := profileview.Dollars(lines)
	root := profiles.Flame(dollars)
	if root.Value <= 0 {
		return nil
	}
	root.Name = format.USD(float64(root.Value)/100) + format.Either(dollars.DefaultSampleType == "month",
		" a month, besides the plan", " at list price, all within the allowances")
	var meters []string
	for _, meter := range root.Callees[:min(len(flameKinds), len(root.Callees))] {
		if float64(meter.Value) >= flameThinnest*float64(root.Value) {
			meters = append(meters, meter.Name)
		}
	}
	return []chart{flameChart("The month by meter, cause and line", "Share of the cost (%)", root, meters)}
}

func addLineChanges(p *Page, results []runs.ResultChange) (moved bool) {
	t := newTable(words("Where"), words("What"), words("Cause"), words("Meter"), figures("A month", "old", "new"),
		leadFigure("At list price"))
	var changes []runs.LineChange
	for _, result := range results {
		if result.Money != nil {
			changes = append(changes, result.Money.Lines...)
		}
	}
	slices.SortStableFunc(changes, runs.LineChange.Compare)
	for _, change := range changes[:min(2*mostLines, len(changes))] {
		t.add(cells(change.Where()+format.Either(change.Gone, " (gone)", ""), shortWhat(change.Place), change.Cause,
			change.Meter.Label(), format.USD(change.OldMonthlyUSD), format.USD(change.NewMonthlyUSD),
			signedUSD(change.ListChangeUSD)))
	}
	var notes []string
	if more := len(changes) - len(t.rows); more > 0 {
		notes = append(notes, fmt.Sprintf("%d more moved by less, and --json lists them.", more))
	}
	p.addTable("Lines that moved", t, notes...)
	return len(changes) > 0
}
