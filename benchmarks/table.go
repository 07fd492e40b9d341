package main

import (
	"fmt"
	"io"
	"slices"
)

// printTable gives each figure's median over the rounds. A ratio is taken within each round.
func printTable(w io.Writer, cases []benchCase, results map[benchCase][]measured) {
	fmt.Fprintln(w, "| Client, players@rate | µs a frame | × floor | Roomscope ÷ this | Core | MB | Frames sent | Lag p99 ms |\n|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, c := range cases {
		rounds := results[c]
		if c.rate == 0 {
			megabytes := each(rounds, func(m measured) float64 { return m.megabytes })
			fmt.Fprintf(w, "| %s |  |  |  |  | %s |  |  |\n", c, withRange("%.0f", megabytes))
			continue
		}
		toFloor, ours, lag := "", "", ""
		if c.client != floor {
			toFloor = withRange("%.2f", ratios(rounds, results[benchCase{floor, plain, c.load}]))
		}
		if c.savesRun {
			lag = withRange("%.1f", each(rounds, func(m measured) float64 { return m.lagMs }))
		} else if c.client != floor {
			ours = withRange("%.2f", ratios(results[benchCase{rates, c.encoding, c.load}], rounds))
		}
		typical := func(figure func(measured) float64) float64 { return median(each(rounds, figure)) }
		fmt.Fprintf(w, "| %s | %.1f | %s | %s | %.0f%% | %.0f | %.0f%% | %s |\n", c,
			typical(func(m measured) float64 { return m.microseconds }), toFloor, ours,
			typical(func(m measured) float64 { return 100 * m.core }),
			typical(func(m measured) float64 { return m.megabytes }),
			typical(func(m measured) float64 { return 100 * m.sentShare }), lag)
	}
	for _, c := range cases {
		if toNode := ratios(results[c], results[benchCase{nodeWS, c.encoding, c.load}]); c.client == bots && toNode != nil {
			fmt.Fprintf(w, "\n%s takes %s times the CPU of Node ws.\n", c, withRange("%.2f", toNode))
		}
	}
}

func each(rounds []measured, figure func(measured) float64) (values []float64) {
	for _, m := range rounds {
		values = append(values, figure(m))
	}
	return values
}

func ratios(over, under []measured) (values []float64) {
	for round := range min(len(over), len(under)) {
		values = append(values, over[round].microseconds/under[round].microseconds)
	}
	return values
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func withRange(verb string, values []float64) string {
	if len(values) == 0 {
		return ""
	}
	return fmt.Sprintf(verb+" ("+verb+"–"+verb+")", median(values), slices.Min(values), slices.Max(values))
}
