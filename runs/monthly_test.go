package runs

import (
	"math"
	"testing"

	"github.com/roomscope/roomscope/estimator"
)

func TestMergedShardsKeepEachHabitsRate(t *testing.T) {
	shard := func(perSecond float64, habits ...estimator.Habit) Result {
		return Result{Rooms: 1, PerMatch: &estimator.Measured{PerSecond: estimator.Usage{RowsWritten: perSecond}, Habits: habits, Doubts: []string{"the same"}}}
	}
	save := func(every, rows float64) estimator.Habit {
		return estimator.Habit{Class: "Room", Cause: "timer", EverySeconds: every, Each: estimator.Usage{RowsWritten: rows}}
	}
	merged := shard(10).Plus(shard(0, save(5, 50))).Plus(shard(0, save(4, 40))).PerMatch
	if rows := merged.Match(estimator.Played{MatchSeconds: 600}).RowsWritten; math.Abs(rows-6000) > 0.01 || len(merged.Doubts) != 1 {
		t.Errorf("%v rows, want 6000, from %+v", rows, merged)
	}
}
