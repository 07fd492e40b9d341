package job

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/seeded"
	"github.com/roomscope/roomscope/runs"
)

// searchOf runs a search of a made-up game, and counts the rooms of each size.
func searchOf(plan searchPlan, game func(players, rush int) judge.Step) (runs.Limit, map[int]int) {
	tried := map[int]int{}
	limit, _ := plan.find(func(players, rush int) (judge.Step, error) {
		tried[players]++
		step := game(players, rush)
		step.Players = players
		return step, nil
	}, func() bool { return false })
	return limit, tried
}

func failingIf(fails bool) (step judge.Step) {
	if fails {
		step.Failed = &judge.Shortfall{GaveWay: judge.GaveRoom}
	}
	return step
}

func seating(seats, players int) judge.Step {
	step := failingIf(players > seats)
	if players > seats {
		step.Seats = seats
	}
	return step
}

func TestTheRangeBracketsTheTrueLimit(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		truth := rapid.IntRange(0, 3000).Draw(t, "limit")
		limit, tried := searchOf(searchPlan{Least: 50, Most: 2000, Repeat: 3}, func(players, _ int) judge.Step {
			return failingIf(players > truth)
		})
		switch {
		case truth >= 2000 && (limit.Holds != 2000 || limit.GaveWay != judge.GaveNothing),
			truth < 2000 && (limit.Holds > truth || limit.FailsAt <= truth || float64(limit.FailsAt-1) > closeEnough*float64(limit.Holds)),
			truth > 0 && tried[limit.Holds] != 3, limit.Seats != 0:
			t.Fatalf("%+v after %v", limit, tried)
		}
	})
}

func TestASizeThatHeldOnlyOnceIsNotTheAnswer(t *testing.T) {
	rooms := map[int]int{}
	limit, tried := searchOf(searchPlan{Least: 50, Most: 2000, Repeat: 3}, func(players, _ int) judge.Step {
		rooms[players]++
		return failingIf(players > 200 || players > 180 && rooms[players] > 1)
	})
	if limit.Holds > 180 || limit.Holds < 160 {
		t.Fatalf("%+v after %v", limit, tried)
	}
}

func TestSeatsAreFoundExactlyAndSoon(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		seats := rapid.IntRange(2, 500).Draw(t, "seats")
		plan := searchPlan{Least: rapid.IntRange(1, 8).Draw(t, "written"), Most: 2000, Stride: 4, Repeat: 1}
		limit, tried := searchOf(plan, func(players, _ int) judge.Step { return seating(seats, players) })
		if limit.Seats != seats || limit.Holds != seats || limit.GaveWay != judge.GaveSeats || len(tried) > 8 {
			t.Fatalf("%+v after %v", limit, tried)
		}
	})
}

func TestWhatOnlyLooksLikeSeats(t *testing.T) {
	for name, test := range map[string]struct {
		game  func(players, rush int) judge.Step
		seats int
	}{
		"a match that starts by the clock": {func(players, rush int) judge.Step { return seating(20*rush, players) }, 0},
		"one that has seats too":           {func(players, rush int) judge.Step { return seating(min(20*rush, 25), players) }, 25},
		"one crowd that was slow to get in": {func(players, rush int) judge.Step {
			if rush == 4 {
				return seating(17, players)
			}
			return seating(25, players)
		}, 25},
		"players hashed over four objects": {func(players, _ int) judge.Step {
			return judge.Step{Objects: 4, Seats: (players + 3) / 4}
		}, 0},
		"teams of three": {func(players, _ int) judge.Step {
			if players <= 3 {
				return judge.Step{}
			}
			return judge.Step{Objects: (players + 2) / 3, Seats: 3}
		}, 3},
	} {
		if limit, tried := searchOf(searchPlan{Least: 3, Most: 200, Stride: 4, Repeat: 1}, test.game); limit.Seats != test.seats {
			t.Errorf("%s: %+v after %v", name, limit, tried)
		}
	}
}

func TestARoomMayGiveWayBeforeItIsFull(t *testing.T) {
	limit, tried := searchOf(searchPlan{Least: 8, Most: 2000, Stride: 4, Repeat: 1}, func(players, _ int) judge.Step {
		step := seating(100, players)
		step.Failed = failingIf(players > 60).Failed
		return step
	})
	if limit.Seats != 100 || limit.Holds > 60 || limit.Holds < 50 || limit.GaveWay != judge.GaveRoom {
		t.Fatalf("%+v after %v", limit, tried)
	}
}

func TestASizeThatCouldNotBeJudgedIsNotHeld(t *testing.T) {
	plan := searchPlan{Least: 4, Most: 256, Stride: 4, Repeat: 1}
	limit, tried := searchOf(plan, func(int, int) judge.Step { return judge.Step{Unjudged: "one answer", Samples: 1} })
	if limit.Holds != 0 || limit.Unjudged == "" || len(tried) != 2 {
		t.Errorf("%+v after %v", limit, tried)
	}
	limit, tried = searchOf(plan, func(players, _ int) judge.Step {
		if players < 20 {
			return judge.Step{Unjudged: "few answers", Samples: int64(players)}
		}
		return judge.Step{}
	})
	if limit.Holds != 256 || limit.Unjudged != "" {
		t.Errorf("with an answer for each player: %+v after %v", limit, tried)
	}
}

func TestASearchWhoseTimeIsUpTriesOneLargerRoomAndSaysSo(t *testing.T) {
	limit, _ := searchPlan{Least: 4, Most: 256, Repeat: 1}.find(func(players, _ int) (judge.Step, error) {
		return judge.Step{Players: players}, nil
	}, func() bool { return true })
	if limit.Holds != 8 || !limit.TimeWasUp {
		t.Errorf("%+v", limit)
	}
}
