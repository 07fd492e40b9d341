package comparecmd

import (
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func verdictOf(t *testing.T, failOn string, before, after runs.Result) runs.Verdict {
	t.Helper()
	gates, gatesErr := parseGates([]string{failOn})
	comparison, err := runs.Compare(&runs.Run{Results: []runs.Result{before}}, &runs.Run{Results: []runs.Result{after}})
	if gatesErr != nil || err != nil {
		t.Fatal(gatesErr, err)
	}
	verdict, _ := judge(gates, comparison)
	return verdict
}

func TestTooFewSamplesPastTheGateIsInconclusive(t *testing.T) {
	ticking := func(rate float64) runs.Result {
		return runs.Result{Play: runs.Play{TicksPerSecond: &runs.Rate{Median: rate}}, Series: runs.Series{{PlayerSeconds: 1, Ticks: int64(rate)}}}
	}
	for rate, want := range map[float64]runs.Verdict{2: runs.Inconclusive, 9: runs.Pass, 20: runs.Pass} {
		if got := verdictOf(t, "25%", ticking(10), ticking(rate)); got != want {
			t.Errorf("from 10 ticks a second to %g: %s, want %s", rate, got, want)
		}
	}
}
