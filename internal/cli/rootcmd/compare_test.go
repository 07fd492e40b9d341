package rootcmd

import (
	"testing"

	"github.com/roomscope/roomscope/estimator"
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

func TestARoomThatFailsItsPlayersDoesNotPass(t *testing.T) {
	priced := func(play runs.Play) runs.Result {
		result := runs.Result{
			Rooms: 1, Play: play, Usage: &estimator.Usage{}, Played: &estimator.Played{MatchesPerDay: 1000, MatchSeconds: 600},
			PerMatch: &estimator.Measured{Players: 2, PerSecond: estimator.Usage{AwakeSeconds: 1}},
		}
		result.Derive(estimator.ListPrices())
		return result
	}
	healthy := priced(runs.Play{Joins: runs.Joins{OK: 40}, Commands: runs.Commands{Sent: 48, Acked: 48}})
	for name, c := range map[string]struct {
		play         runs.Play
		percent, usd runs.Verdict
	}{
		"unanswered":     {runs.Play{Commands: runs.Commands{Sent: 48, Acked: 4, Unanswered: 44}}, runs.Fail, runs.Inconclusive},
		"rejected":       {runs.Play{Commands: runs.Commands{Sent: 48, Acked: 38, Rejected: 10}}, runs.Fail, runs.Inconclusive},
		"unsent":         {runs.Play{Commands: runs.Commands{Sent: 8, Acked: 8, Unsent: 40}}, runs.Fail, runs.Inconclusive},
		"failed joins":   {runs.Play{Joins: runs.Joins{OK: 30, Failed: 10}}, runs.Fail, runs.Inconclusive},
		"one unanswered": {runs.Play{Commands: runs.Commands{Sent: 48, Acked: 47, Unanswered: 1}}, runs.Pass, runs.Pass},
	} {
		broken := priced(c.play)
		percent, usd, mended := verdictOf(t, "25%", healthy, broken), verdictOf(t, "20usd", healthy, broken), verdictOf(t, "25%", broken, healthy)
		if percent != c.percent || usd != c.usd || mended != runs.Pass {
			t.Errorf("%s: %s at 25%%, %s at 20usd, and %s once mended", name, percent, usd, mended)
		}
	}
	joining := func(failed int64) runs.Result {
		return runs.Result{Play: runs.Play{Joins: runs.Joins{OK: 4 - failed, Failed: failed}}}
	}
	if got := verdictOf(t, "25%", joining(0), joining(1)); got != runs.Inconclusive {
		t.Errorf("one of four joins failed: %s", got)
	}
}

func TestBesideCloudflareOnlyTheMetersAreHeldToAGate(t *testing.T) {
	played := func(kind string, rows, roundTrip float64) *runs.Run {
		usage := &estimator.Usage{RowsWritten: rows}
		result := runs.Result{Usage: usage, RoomRows: []runs.Room{{Joined: 2, PlayedSeconds: 10, Usage: usage}}}
		result.Relay = &runs.Relay{DelayMs: &runs.Distribution{P50: roundTrip}}
		return &runs.Run{Target: runs.Target{Kind: kind}, Results: []runs.Result{result}}
	}
	for _, test := range []struct {
		failOn string
		rows   float64
		want   runs.Verdict
	}{{"25%", 120, runs.Pass}, {"25%", 130, runs.Fail}, {"20usd", 100, runs.Inconclusive}} {
		gates, gatesErr := parseGates([]string{test.failOn})
		comparison, err := runs.Compare(played("project", 100, 1), played("cloudflare", test.rows, 80))
		if gatesErr != nil || err != nil {
			t.Fatal(gatesErr, err)
		}
		if got, why := judge(gates, comparison); got != test.want {
			t.Errorf("%+v: %s", test, why)
		}
	}
}
