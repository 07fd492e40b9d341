package limits

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/seeded"
	"github.com/roomscope/roomscope/runs"
)

func TestTheRangeBracketsTheTrueLimit(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		truth := rapid.IntRange(0, 3000).Draw(t, "limit")
		tried := map[int]int{}
		limit, _ := Search{Least: 50, Most: 2000, Repeat: 3}.find(func(players int) (*failure, error) {
			if tried[players]++; players > truth {
				return &failure{gaveWay: gaveRoom}, nil
			}
			return nil, nil
		})
		switch {
		case truth >= 2000 && (limit.Holds != 2000 || limit.GaveWay != gaveNothing),
			truth < 2000 && (limit.Holds > truth || limit.FailsAt <= truth || float64(limit.FailsAt-1) > closeEnough*float64(limit.Holds)),
			truth > 0 && tried[limit.Holds] != 3:
			t.Fatalf("%+v after %v", limit, tried)
		}
	})
}

func TestASizeThatHeldOnlyOnceIsNotTheAnswer(t *testing.T) {
	tried := map[int]int{}
	limit, _ := Search{Least: 50, Most: 2000, Repeat: 3}.find(func(players int) (*failure, error) {
		if tried[players]++; players > 200 || players > 180 && tried[players] > 1 {
			return &failure{gaveWay: gaveRoom}, nil
		}
		return nil, nil
	})
	if limit.Holds > 180 || limit.Holds < 160 {
		t.Fatalf("%+v after %v", limit, tried)
	}
}

func TestAShortfallIsTheMachinesWhenTheGeneratorLagged(t *testing.T) {
	slow := runs.Result{Play: runs.Play{TicksPerSecond: &runs.Rate{Asked: 10, Median: 5}, FramesPerSecond: &runs.Rate{Median: 5}}}
	for gaveWay, findings := range map[string][]runs.Finding{gaveRoom: nil, gaveMachine: {{Code: "generator-lag"}}} {
		if failed := (&judge{Search: Search{Share: 0.95}}).weigh(record.Outcome{Result: slow, Findings: findings}); failed.gaveWay != gaveWay {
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
		if failed := (&judge{}).weigh(record.Outcome{Result: runs.Result{Play: test.play}}); (failed == nil) != test.holds {
			t.Errorf("%s: %+v", name, failed)
		}
	}
}
