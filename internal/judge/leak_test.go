package judge

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

func TestALeakCostsWhatCloudflareWouldLetIt(t *testing.T) {
	hourAwake := estimator.Usage{AwakeSeconds: 3600}
	alarms := estimator.Usage{Requests: 360, Alarms: 360, RowsWritten: 360}
	for name, c := range map[string]struct {
		leak          Leak
		once, monthly float64
		severity      runs.Severity
		says          string
	}{
		"a timer until eviction": {
			Leak{AwakeBecause: meter.BecauseTimer, EvictedAfter: 140 * time.Second, Used: hourAwake},
			0.000224, 0, runs.SeverityFail, "only Cloudflare's eviction would end it, after up to 2.3 min",
		},
		"a timer that its alarm keeps": {
			Leak{AwakeBecause: meter.BecauseTimer, AlarmEvery: 30 * time.Second, Used: hourAwake},
			0, 4.2048, runs.SeverityFail, "the first month has 1,521 of them",
		},
		"an alarm": {
			Leak{AlarmEvery: 10 * time.Second, Used: alarms, Wakes: 360},
			0, 262_800 * (0.15e-6 + 1e-6 + 0.02*1.6e-6), runs.SeverityFail, "alarm every 10.0 s",
		},
		"a room that a lobby visits, whose constructor sets an alarm": {
			Leak{AlarmEvery: 10 * time.Second, Used: estimator.Usage{Requests: 1080, Alarms: 360}},
			0, 262_800 * 3 * 0.15e-6, runs.SeverityFail, "was called 720 times an hour",
		},
		"a lobby's alarm": {
			Leak{AlarmEvery: 10 * time.Second, Used: alarms, Shared: true},
			0, 262_800 * 1.15e-6, runs.SeverityWarning, "which all rooms share",
		},
	} {
		c.leak.Played = time.Hour
		found := Leaked(c.leak, &estimator.Played{MatchesPerDay: 100}, estimator.ListPrices()).Findings[0]
		wrongMoney := math.Abs(found.CostUSD-c.once)+math.Abs(found.MonthlyUSD-c.monthly) > 1e-6
		if wrongMoney || found.Severity != c.severity || !strings.Contains(found.Message, c.says) {
			t.Errorf("%s: %+v", name, found)
		}
	}
}

func TestALoopMayBeCountingUntilEnoughOfItHasBeenPlayed(t *testing.T) {
	for _, c := range []struct {
		played, evictedAfter time.Duration
		sure                 bool
	}{
		{5 * time.Minute, 140 * time.Second, false},
		{12 * time.Minute, 140 * time.Second, true},
		{12 * time.Minute, 0, false},
		{time.Hour, 0, true},
	} {
		leak := Leak{AwakeBecause: meter.BecauseTimer, Played: c.played, EvictedAfter: c.evictedAfter}
		if leak.IsSure() != c.sure {
			t.Errorf("%+v: sure is %v", c, leak.IsSure())
		}
	}
}

func TestAWholeMatchIsNotWorseForWhatIsAccepted(t *testing.T) {
	threw := runs.Result{Worker: &runs.Worker{Exceptions: map[string]int64{"Error: late": 1}, Events: 1000}}
	if worse := Worse(threw, runs.Result{}, nil); !strings.Contains(worse, "Error: late") {
		t.Errorf("a new exception gave %q", worse)
	}
	if worse := Worse(threw, runs.Result{}, []string{"worker-exceptions"}) + Worse(threw, threw, nil); worse != "" {
		t.Errorf("one that is accepted or known gave %q", worse)
	}
}
