package curve

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/roomscope/roomscope/estimator"
)

// PilesUp reports whether the twelfth month is dearer than the first by enough to show.
func PilesUp(e estimator.Estimate) bool {
	return e.TwelfthMonthUSD != nil && *e.TwelfthMonthUSD > 1.02*e.UnroundedUSD
}

// Dearest returns at most so many lines, without those that cost next to nothing. If any are left out, the last
// sums them up, and has no meter.
func Dearest(lines []estimator.CostLine, most int) []estimator.CostLine {
	var list, twelfth float64
	for _, line := range lines {
		list += line.ListUSD
		twelfth += line.TwelfthMonthUSD
	}
	var shown, rest []estimator.CostLine
	for _, line := range lines {
		matters := line.MonthlyUSD >= 0.1 || line.ListUSD >= list/1000 || line.TwelfthMonthUSD > twelfth/1000
		if matters && len(shown) < most-1 {
			shown = append(shown, line)
		} else {
			rest = append(rest, line)
		}
	}
	nameClasses(shown)
	if len(rest) < 2 {
		return slices.Concat(shown, rest)
	}
	sum := estimator.CostLine{Place: estimator.Place{What: fmt.Sprintf("%d more", len(rest))}}
	for _, line := range rest {
		sum.ListUSD += line.ListUSD
		sum.MonthlyUSD += line.MonthlyUSD
		sum.TwelfthMonthUSD += line.TwelfthMonthUSD
	}
	return append(shown, sum)
}

// nameClasses tells apart the lines that differ only in their class.
func nameClasses(lines []estimator.CostLine) {
	original := slices.Clone(lines)
	for i, line := range original {
		isTwin := func(other estimator.CostLine) bool {
			return other.Where() == line.Where() && other.What == line.What && other.Class != line.Class
		}
		if slices.ContainsFunc(original, isTwin) {
			lines[i].What += " in " + cmp.Or(line.Class, "the Worker")
		}
	}
}
