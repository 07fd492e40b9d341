package record

import (
	"testing"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/pricing"
	"github.com/roomscope/roomscope/internal/target/meter"
)

func TestOnlyWorkThatGoesOnWithNoKnownRootIsInDoubt(t *testing.T) {
	for name, test := range map[string]struct {
		root    string
		rows    [5]float64
		inDoubt bool
	}{
		"it goes on":        {"", [5]float64{0, 1, 2, 3, 4}, true},
		"its root is known": {"room", [5]float64{0, 1, 2, 3, 4}, false},
		"it stops":          {"", [5]float64{0, 1, 2, 2, 2}, false},
		"it comes once":     {"", [5]float64{0, 0, 0, 0, 1}, false},
	} {
		evidence := pricing.Evidence{Tails: map[string]pricing.Tail{"room": {{Until: pricing.YearSeconds, Pace: 1}}}}
		for i, rows := range test.rows {
			entry := meter.Entry{Account: meter.Account{Root: test.root}, Usage: estimator.Usage{RowsWritten: rows}}
			evidence.After = append(evidence.After, pricing.Mark{Seconds: float64(i), Entries: []meter.Entry{entry}})
		}
		if doubt := untracedWork(evidence); (doubt != "") != test.inDoubt {
			t.Errorf("%s: the doubt is %q", name, doubt)
		}
	}
}
