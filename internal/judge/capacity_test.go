package judge

import (
	"strings"
	"testing"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

func TestAShortfallIsTheMachinesWhenTheGeneratorLagged(t *testing.T) {
	slow := runs.Result{Play: runs.Play{TicksPerSecond: &runs.Rate{Asked: 10, Median: 5}, FramesPerSecond: &runs.Rate{Median: 5}}}
	for gaveWay, findings := range map[string][]runs.Finding{GaveRoom: nil, GaveMachine: {{Code: "generator-lag"}}} {
		if failed := (&Capacity{Share: 0.95}).Weigh(slow, findings); failed.GaveWay != gaveWay {
			t.Errorf("want %s, got %+v", gaveWay, failed)
		}
	}
}

func TestSlowAnswersFromAnIdleRuntimeAreNoWantOfCapacity(t *testing.T) {
	for percent, ending := range map[float64]string{
		1:  "237 ms, with the runtime at 1% of a core. So the delay comes from bursts, as when all act at once, or from waiting.",
		90: "237 ms, with the runtime at 90% of a core.",
	} {
		result := answered(70, 237)
		result.Runtime = &runs.Runtime{CPUPercent: percent}
		if failed := (&Capacity{}).Weigh(result, nil); !strings.HasSuffix(failed.Reason, ending) {
			t.Errorf("at %v%%: %s", percent, failed.Reason)
		}
	}
}

func TestFullerRoomsAreAdvisedOnlyWhereTheyMayFit(t *testing.T) {
	for name, test := range map[string]struct {
		limit  runs.Limit
		levers int
	}{
		"six seats":            {runs.Limit{Seats: 6, FailsAt: 7, GaveWay: GaveSeats}, 1},
		"eight seats":          {runs.Limit{Seats: 8, FailsAt: 9, GaveWay: GaveSeats}, 2},
		"the room gave way":    {runs.Limit{FailsAt: 8, GaveWay: GaveRoom}, 1},
		"the machine gave way": {runs.Limit{FailsAt: 8, GaveWay: GaveMachine}, 2},
	} {
		estimate := &estimator.Estimate{Levers: []estimator.Lever{
			{Change: "Fill rooms with 8 players, if the game can seat them, in half as many matches"},
			{Change: "Send half as many messages"},
		}}
		Tidy(&runs.Run{Limit: &test.limit, Results: []runs.Result{{Estimate: estimate}}})
		if len(estimate.Levers) != test.levers {
			t.Errorf("%s: %+v", name, estimate.Levers)
		}
	}
}

func TestOnlyCommandsThatTheRoomLostAreAShortfall(t *testing.T) {
	for name, test := range map[string]struct {
		play  runs.Play
		holds bool
	}{
		"the match ended": {runs.Play{Commands: runs.Commands{Unanswered: 2}}, true},
		"ignored":         {runs.Play{Commands: runs.Commands{Unanswered: 2, Ignored: 2}}, false},
		"dropped":         {runs.Play{Commands: runs.Commands{Unanswered: 2}, Joins: runs.Joins{Reconnects: 1}}, false},
	} {
		test.play.FramesPerSecond = &runs.Rate{Median: 1}
		if failed := (&Capacity{}).Weigh(runs.Result{Play: test.play}, nil); (failed == nil) != test.holds {
			t.Errorf("%s: %+v", name, failed)
		}
	}
}

func TestASearchHoldsARoomToTheFramesThatItMeansToSend(t *testing.T) {
	room := func(ticks, frames, askedFrames float64) (result runs.Result) {
		result.TicksPerSecond = &runs.Rate{Asked: 60, Median: ticks}
		result.FramesPerSecond = &runs.Rate{Asked: askedFrames, Median: frames}
		return result
	}
	for name, test := range map[string]struct {
		rooms []runs.Result
		holds bool
	}{
		"fewer by design":           {[]runs.Result{room(60, 20, 0)}, true},
		"fewer than a lighter room": {[]runs.Result{room(60, 20, 0), room(60, 12, 0)}, false},
		"after one that was late":   {[]runs.Result{room(30, 10, 0), room(60, 20, 0)}, true},
		"at its patch rate":         {[]runs.Result{room(60, 20, 20)}, true},
		"a timer that drifts":       {[]runs.Result{room(57.5, 57.5, 0), room(56.9, 56.9, 0)}, true},
		"behind even that":          {[]runs.Result{room(57.5, 57.5, 0), room(54, 54, 0)}, false},
		"batching from the first":   {[]runs.Result{room(60, 20, 60)}, false},
	} {
		capacity := Capacity{Share: 0.95}
		var last *Shortfall
		for _, result := range test.rooms {
			last = capacity.Weigh(result, nil)
		}
		if (last == nil) != test.holds {
			t.Errorf("%s: %+v", name, last)
		}
	}
}
