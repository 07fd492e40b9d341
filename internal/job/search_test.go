package job

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/seeded"
)

func TestTheRangeBracketsTheTrueLimit(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		truth := rapid.IntRange(0, 3000).Draw(t, "limit")
		tried := map[int]int{}
		limit, _ := searchPlan{Least: 50, Most: 2000, Repeat: 3}.find(func(players int) (*judge.Shortfall, error) {
			tried[players]++
			if players > truth {
				return &judge.Shortfall{GaveWay: judge.GaveRoom}, nil
			}
			return nil, nil
		})
		switch {
		case truth >= 2000 && (limit.Holds != 2000 || limit.GaveWay != judge.GaveNothing),
			truth < 2000 && (limit.Holds > truth || limit.FailsAt <= truth || float64(limit.FailsAt-1) > closeEnough*float64(limit.Holds)),
			truth > 0 && tried[limit.Holds] != 3:
			t.Fatalf("%+v after %v", limit, tried)
		}
	})
}

func TestASizeThatHeldOnlyOnceIsNotTheAnswer(t *testing.T) {
	tried := map[int]int{}
	limit, _ := searchPlan{Least: 50, Most: 2000, Repeat: 3}.find(func(players int) (*judge.Shortfall, error) {
		tried[players]++
		if players > 200 || players > 180 && tried[players] > 1 {
			return &judge.Shortfall{GaveWay: judge.GaveRoom}, nil
		}
		return nil, nil
	})
	if limit.Holds > 180 || limit.Holds < 160 {
		t.Fatalf("%+v after %v", limit, tried)
	}
}
