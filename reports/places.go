package reports

import (
	"cmp"
	"slices"

	"github.com/roomscope/roomscope/runs"
)

// addPlaces sets the results side by side by where their rooms were asked to be, which counts only on Cloudflare.
func addPlaces(p *Page, run *runs.Run) {
	hintOf := func(result runs.Result) string { return cmp.Or(result.Shape, &runs.Shape{}).Hint }
	results := slices.SortedStableFunc(slices.Values(run.Results), func(a, b runs.Result) int { return cmp.Compare(hintOf(a), hintOf(b)) })
	if len(results) == 0 || hintOf(results[len(results)-1]) == "" || run.Versions.Workerd != "" {
		return
	}
	t := newTable(words("Place"), words("Result"), figures("Ticks/s", "median", "worst"),
		figures("Join ms", "p50", "p99", "max"), figures("Command ms", "p50", "p99", "max"))
	for _, result := range results {
		t.add(cells(cmp.Or(hintOf(result), "nearby")), nameOf(result), medianAndWorst(result.TicksPerSecond), p50p99Max(result.JoinMs), p50p99Max(result.CommandMs))
	}
	p.addTable("By place", t, "A hint is a request that Cloudflare need not follow. Every player is on this machine.")
}
