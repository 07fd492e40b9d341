package runs

import (
	"fmt"
	"slices"
	"testing"

	"github.com/roomscope/roomscope/estimator"
)

func TestOnlyLinesWhoseUseChangedHaveMoved(t *testing.T) {
	line := func(file string, number int, what string, usd float64) estimator.CostLine {
		place := estimator.Place{File: file, Line: number, What: what, Cause: "alarm"}
		return estimator.CostLine{Place: place, Meter: estimator.MeterRowsRead, Quantity: usd * 1e9, ListUSD: usd}
	}
	type lines = []estimator.CostLine
	before := lines{line("a.js", 10, "get", 100), line("a.js", 20, "get", 10)}
	for name, c := range map[string]struct {
		after lines
		want  []string
	}{
		"shifted":    {lines{line("a.js", 20, "get", 103), line("a.js", 30, "get", 10)}, nil},
		"reworded":   {lines{line("a.js", 10, "list", 100), before[1]}, nil},
		"new file":   {lines{line("b.js", 1, "get", 100), before[1]}, nil},
		"dearer":     {lines{line("a.js", 30, "get", 300), line("a.js", 20, "get", 100)}, []string{"a.js:30 +290"}},
		"gone":       {lines{before[1]}, []string{"a.js:10 -100"}},
		"new":        {append(lines{line("b.js", 5, "list", 50)}, before...), []string{"b.js:5 +50"}},
		"a trifle":   {append(lines{line("b.js", 5, "list", 0.5)}, before...), nil},
		"no figures": {nil, nil},
	} {
		var got []string
		for _, change := range compareLines(before, c.after) {
			got = append(got, fmt.Sprintf("%s %+g", change.Where(), change.ListChangeUSD))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %q moved, want %q", name, got, c.want)
		}
	}
}
