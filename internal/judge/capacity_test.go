package judge

import (
	"testing"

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
