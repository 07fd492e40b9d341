package reports

import (
	"fmt"
	"math"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// Comparison lays out what changed between two runs. gate is a sentence on its outcome, or "".
func Comparison(c runs.Comparison, gate string) Page {
	if c.Deployed {
		return deployedComparison(c, gate)
	}
	p := Page{title: "Roomscope: what changed"}
	if gate != "" {
		p.summary = []string{gate}
	}
	t := newTable(words("Figure"), figures("", "Old", "New", "Change"), words("Verdict"))
	var notable, notPriced []string
	for _, result := range c.Results {
		prefix := format.Either(len(c.Results) > 1, result.Name+": ", "")
		for _, figure := range result.Figures {
			if figure.Old == 0 && figure.New == 0 {
				continue
			}
			moved := optional(figure.Percent, signedPercent)
			t.add(cells(prefix+figure.Figure, format.Number(figure.Old), format.Number(figure.New), moved, figure.Verdict))
			if figure.Verdict != "within noise" {
				outcome := format.Either(figure.Verdict == "too few samples", "moved, on too few samples to be sure", "is "+figure.Verdict)
				notable = append(notable, fmt.Sprintf("%s%s %s: from %s to %s.", prefix, figure.Figure, outcome, format.Number(figure.Old), format.Number(figure.New)))
			}
		}
		if result.Money != nil {
			notable = append(notable, addMoney(t, prefix, *result.Money)...)
			notPriced = append(notPriced, result.Money.NotPriced...)
		}
	}
	p.addItems("Changes", notable)
	if linesMoved := addLineChanges(&p, c.Results); !linesMoved && len(notable) == 0 {
		p.summary = append(p.summary, "Nothing changed beyond the noise.")
	}
	addFindings(&p, "New findings", c.NewFindings)
	p.addItems("Warnings", c.Warnings)
	p.addTable("Figures", t, notPricedNotes(notPriced)...)
	return p
}

func addMoney(t *table, prefix string, money runs.MoneyChange) (notable []string) {
	if money.Doubt != "" {
		notable = append(notable, prefix+money.Doubt+": a fall in it is no saving.")
	}
	for _, meter := range money.Meters {
		if meter.Old == 0 && meter.New == 0 {
			continue
		}
		name, verdict := inSentence(meter.Meter, meter.Label)+" for each "+money.Each, ""
		if meter.Notable {
			verdict = format.Either(meter.New > meter.Old, "rose", "fell")
			notable = append(notable, fmt.Sprintf("%s%s %s from %s to %s: %s.",
				prefix, name, verdict, format.Number(meter.Old), format.Number(meter.New), priceOfChange(meter, money.Each)))
		}
		change := missing
		if meter.Old > 0 {
			change = signedPercent(100 * (meter.New/meter.Old - 1))
		}
		t.add(cells(prefix+name, format.Number(meter.Old), format.Number(meter.New), change, verdict))
	}
	listCost := prefix + "list cost of a thousand " + format.Nouns(money.Each)
	before, after := forAThousand(money.OldUSD), forAThousand(money.NewUSD)
	// Other prices move the cost and no meter.
	if len(notable) == 0 && math.Abs(money.Percent) > 5 && before != after {
		notable = append(notable, fmt.Sprintf("%s went from %s to %s.", listCost, before, after))
	}
	// So does usage that belongs to the month and to no match.
	monthMoved := money.MonthlyChangeUSD != nil && math.Abs(*money.MonthlyChangeUSD) > *money.OldMonthlyUSD/20
	if len(notable) == 0 && monthMoved {
		notable = append(notable, fmt.Sprintf("%sthe month went from %s to %s.",
			prefix, format.USD(*money.OldMonthlyUSD), format.USD(*money.NewMonthlyUSD)))
	}
	t.add(cells(listCost, before, after, signedPercent(money.Percent), ""))
	if money.MonthlyChangeUSD != nil {
		t.add(cells(prefix+"monthlyUsd", format.USD(*money.OldMonthlyUSD), format.USD(*money.NewMonthlyUSD),
			signedUSD(*money.MonthlyChangeUSD), ""))
	}
	if old, current := money.OldTwelfthMonthUSD, money.NewTwelfthMonthUSD; old != nil && current != nil {
		change := *current - *old
		t.add(cells(prefix+"twelfthMonthUsd", format.USD(*old), format.USD(*current), signedUSD(change), ""))
		if math.Abs(change-*money.MonthlyChangeUSD) > *old/20 {
			notable = append(notable, fmt.Sprintf("%sthe twelfth month went from %s to %s.",
				prefix, format.USD(*old), format.USD(*current)))
		}
	}
	return notable
}

func priceOfChange(meter runs.MeterChange, each string) string {
	text := signedUSD(1000*meter.ListChangeUSD) + " for a thousand " + format.Nouns(each) + " at list price"
	if monthly := meter.MonthlyChangeUSD; monthly != nil && *monthly != 0 {
		text = signedUSD(*monthly) + " a month"
	} else if monthly != nil {
		text += ", within the month's allowance"
	}
	if meter.Cause != "" {
		text += ", because " + meter.Cause
	}
	return text
}

// signedPercent has no sign where the change rounds to nothing.
func signedPercent(change float64) string { return signed(math.Round(10*change)/10+0, percent) }
