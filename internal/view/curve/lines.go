package curve

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/roomscope/roomscope/estimator"
)

// PilesUp reports whether the twelfth month is dearer than the first by enough to show.
func PilesUp(e estimator.Estimate) bool {
	return e.TwelfthMonthUSD != nil && *e.TwelfthMonthUSD > 1.02*e.UnroundedUSD
}

// Tied counts the lines that cost as much as the first, itself included. Writes for the same message often do.
func Tied(lines []estimator.CostLine) (count int) {
	const alike = 0.995
	for _, line := range lines {
		if line.MonthlyUSD >= alike*lines[0].MonthlyUSD {
			count++
		}
	}
	return count
}

// Dearest returns at most so many lines, to the cent, without those that cost next to nothing. If any are left out,
// the last sums them up, and has no meter.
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
	if len(rest) > 1 {
		rest = []estimator.CostLine{sumOf(rest)}
	}
	shown = append(shown, rest...)
	for i, line := range shown {
		shown[i].MonthlyUSD = math.Round(100*line.MonthlyUSD) / 100
		shown[i].TwelfthMonthUSD = math.Round(100*line.TwelfthMonthUSD) / 100
	}
	return shown
}

func sumOf(lines []estimator.CostLine) estimator.CostLine {
	sum := estimator.CostLine{Place: estimator.Place{What: fmt.Sprintf("%d more", len(lines))}}
	for _, line := range lines {
		sum.ListUSD += line.ListUSD
		sum.MonthlyUSD += line.MonthlyUSD
		sum.TwelfthMonthUSD += line.TwelfthMonthUSD
	}
	return sum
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
