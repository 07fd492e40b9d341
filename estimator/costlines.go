package estimator

import (
	"cmp"
	"slices"
)

// CostLine is what one line of the game's source costs on one meter, for one cause.
type CostLine struct {
	Place
	// Source is the text of the line, trimmed and with secrets hidden. It is empty where that is not known.
	Source string `json:"source,omitempty"`
	Meter  Meter  `json:"meter"`
	// Quantity is the first month's, in the meter's unit, and ListUSD its cost with no allowance.
	Quantity float64 `json:"quantity"`
	ListUSD  float64 `json:"listUsd"`
	// MonthlyUSD is the line's share of what the meter is billed, before rounding.
	MonthlyUSD      float64 `json:"monthlyUsd"`
	TwelfthMonthUSD float64 `json:"twelfthMonthUsd"`
	Trend           Trend   `json:"trend,omitempty"`
}

// Trend is why a line costs more than a few seconds of play would suggest.
type Trend string

// The trends of a line.
const (
	// Grows is for a statement that reads more as the match goes on.
	Grows Trend = "grows"
	// Leaks is for work that never ends once a match has.
	Leaks Trend = "leaks"
	// PilesUp is for storage that is never deleted.
	PilesUp Trend = "piles up"
)

func (i item) trend() Trend {
	switch {
	case i.reads() && i.growth > 0.2*i.play:
		return Grows
	case !i.Endless || i.after[twelfthMonth] == 0:
		return ""
	case i.stored():
		return PilesUp
	}
	return Leaks
}

// costLines shares out each meter's bill among the lines, by how much of it they use.
func (p Prices) costLines(l ledger, perDay float64) []CostLine {
	type key struct {
		Place
		meter Meter
	}
	var lines []CostLine
	positions := map[key]int{}
	lineFor := func(i item, meter Meter) *CostLine {
		at, known := positions[key{i.Place, meter}]
		if !known {
			at = len(lines)
			positions[key{i.Place, meter}] = at
			lines = append(lines, CostLine{Place: i.Place, Meter: meter})
		}
		lines[at].Trend = cmp.Or(lines[at].Trend, i.trend())
		return &lines[at]
	}
	for _, in := range []month{firstMonth, twelfthMonth} {
		amounts := l.amounts(in, perDay)
		bill := p.Bill(l.sum(amounts))
		for n, i := range l.items {
			var used Usage
			*used.quantities()[i.field] = amounts[n]
			for m, charge := range p.Charges(used) {
				if charge.Quantity == 0 || bill.Lines[m].Quantity == 0 {
					continue
				}
				line := lineFor(i, charge.Meter)
				usd := bill.Lines[m].UnroundedUSD * charge.Quantity / bill.Lines[m].Quantity
				if in == twelfthMonth {
					line.TwelfthMonthUSD = tidy(line.TwelfthMonthUSD + usd)
					continue
				}
				line.Quantity += charge.Quantity
				line.ListUSD = tidy(line.ListUSD + charge.ListUSD)
				line.MonthlyUSD = tidy(line.MonthlyUSD + usd)
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b CostLine) int {
		return cmp.Or(cmp.Compare(b.MonthlyUSD, a.MonthlyUSD), cmp.Compare(b.ListUSD, a.ListUSD))
	})
	return lines
}
