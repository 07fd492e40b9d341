package reports

import (
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestAChangeInDoubtOrInPriceIsNotCalledNoise(t *testing.T) {
	for want, change := range map[string]runs.ResultChange{
		"too few samples to be sure":          {Figures: []runs.FigureChange{{Old: 10, New: 2, Verdict: "too few samples"}}},
		"is no saving":                        {Money: &runs.MoneyChange{Doubt: "less play"}},
		"a thousand matches went from $1,000": {Money: &runs.MoneyChange{Each: "match", OldUSD: 1, NewUSD: 2, Percent: 100}},
	} {
		text := wordsOf(t, Comparison(runs.Comparison{Results: []runs.ResultChange{change}}, ""))
		if !strings.Contains(text, want) || strings.Contains(text, "Nothing changed") {
			t.Errorf("want %q in: %s", want, text)
		}
	}
}
