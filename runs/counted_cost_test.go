package runs

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/estimator"
)

// deployedMatches has two completed matches that were counted, and any other rooms.
func deployedMatches(others ...Room) *Run {
	used := estimator.Usage{Source: estimator.SourceCloudflare, AwakeSeconds: 60, Requests: 2, RowsWritten: 100}
	match := Room{Joined: 2, PlayedSeconds: 60, Completed: new(true), Usage: &used}
	run := &Run{Target: Target{Kind: "url"}, Results: []Result{{
		Usage:    new(used.Times(2).Plus(estimator.Usage{WorkerRequests: 4})),
		Counted:  Counted{Rooms: 2, Of: 2 + len(others)},
		Played:   &estimator.Played{MatchesPerDay: 100_000},
		RoomRows: append([]Room{match, match}, others...),
	}}}
	run.Derive()
	return run
}

func TestAMatchThatWasNotCountedDoesNotMakeTheRestCheap(t *testing.T) {
	uncounted := Room{Joined: 2, PlayedSeconds: 600, Completed: new(true)}
	all, some := deployedMatches().Results[0], deployedMatches(uncounted, uncounted).Results[0]
	const match = 60*0.128*12.5e-6 + 2*0.15e-6 + 100*1e-6 + 2*0.3e-6
	if math.Abs(*some.MatchUSD-match) > 1e-9 || math.Abs(*some.RoomHourUSD-60*match) > 1e-7 {
		t.Errorf("a match costs %g and an hour %g, want %g and 60 times that", *some.MatchUSD, *some.RoomHourUSD, match)
	}
	if *some.MonthlyUSD != *all.MonthlyUSD {
		t.Errorf("the month is %g, and %g with every room counted", *some.MonthlyUSD, *all.MonthlyUSD)
	}
	if !strings.Contains(some.Counted.Basis, "2 of 4 rooms") || !strings.Contains(some.Estimate.Basis, "Cloudflare") {
		t.Errorf("the bases are %q and %q", some.Counted.Basis, some.Estimate.Basis)
	}
	for _, left := range []string{"any logs", "what rooms store", "the Worker's CPU time"} {
		if !slices.Contains(some.Estimate.NotPriced, left) {
			t.Errorf("%q is not among %q", left, some.Estimate.NotPriced)
		}
	}
}
