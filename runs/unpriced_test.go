package runs

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/roomscope/roomscope/estimator"
)

func TestABillNamesWhatTheProjectUsesAndNothingElse(t *testing.T) {
	run := Run{Target: Target{
		Kind:        "project",
		StandIns:    []string{"D1 DB (1 migration)", "AI MODEL (mocked)", "service AUTH (mocked)"},
		Unavailable: []string{"Vectorize INDEX", "Durable Object CHAT"},
		Unmetered:   []string{"traces"},
	}}
	result := Result{Usage: &estimator.Usage{}, Worker: &Worker{
		Mocked:  map[string]int64{"MODEL": 1, "https://me:key@api.example/v1/*": 2, "https://unused.example/*": 0},
		Blocked: map[string]int64{"wss://feed.example": 1},
	}}
	want := []string{
		"Vectorize", "Workers AI", "Durable Object CHAT", "service AUTH", "traces",
		"calls to api.example", "calls to feed.example", "tax",
	}
	if diff := cmp.Diff(want, run.NotPriced(result)); diff != "" {
		t.Error(diff)
	}
}

func TestARunOfTheFirstReleaseKeepsItsBillAndSaysThatItCountedNoLogs(t *testing.T) {
	run, err := Read("testdata/format1/shard.json")
	if err != nil {
		t.Fatal(err)
	}
	saved := run.Results[0]
	again, err := run.PriceList().EstimateMeasured(*saved.PerMatch, *saved.Played, estimator.DefaultPeak)
	if err != nil || math.Abs(again.TotalUSD-saved.Estimate.TotalUSD) > 0.005 {
		t.Errorf("it was $%v and is $%v (%v)", saved.Estimate.TotalUSD, again.TotalUSD, err)
	}
	run.Target.Kind = "project"
	if names := run.NotPriced(saved); !slices.Contains(names, "any logs, which this run did not count") {
		t.Errorf("not priced: %q", names)
	}
}

func TestAComparisonSaysWhyLogsMovedAndWhatItCannotSee(t *testing.T) {
	logging := func(logs, bytes float64, worker *Worker) *Run {
		run := &Run{Results: []Result{{Name: "a", Usage: &estimator.Usage{LogEvents: logs}, Worker: worker}}}
		prices := estimator.ListPrices()
		prices.LogBytes = bytes
		run.PricedAt(prices)
		return run
	}
	money := func(before, after *Run) MoneyChange {
		comparison, err := Compare(before, after)
		if err != nil {
			t.Fatal(err)
		}
		return *comparison.Results[0].Money
	}
	usual := logging(100, 1000, nil)
	blocked := logging(100, 1000, &Worker{Blocked: map[string]int64{"https://api.example": 1}})
	for _, c := range []struct{ got, want string }{
		{money(usual, logging(200, 1000, nil)).Meters[0].Cause, "logs went from 100 to 200"},
		{money(usual, logging(120, 500, nil)).Meters[0].Cause, "a log is taken to be 500 bytes, where it was 1000"},
		{
			money(usual, blocked).Doubt,
			"calls to https://api.example had no mock, so the new cost is without their wait",
		},
		{money(usual, blocked).NotPriced[0], "calls to api.example"},
		{money(blocked, blocked).Doubt, ""},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
