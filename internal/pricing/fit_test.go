package pricing_test

import (
	"testing"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/pricing"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

func TestFitCountsTheWindowBySecondAndTheRestOnce(t *testing.T) {
	result := runs.Result{
		Rooms:        2,
		Usage:        &estimator.Usage{RowsWritten: 100},
		UsageByPhase: &runs.Phases{Steady: estimator.Usage{RowsWritten: 80}},
		Steady:       runs.Steady{Seconds: 8, RoomSeconds: 16, PlayerSeconds: 64},
	}
	model := pricing.Fit(result, meter.Reading{Wakes: 2}, meter.Reading{Wakes: 34})
	match := model.Match(estimator.Played{MatchesPerDay: 1, MatchSeconds: 600})
	if match.RowsWritten != 10+5*600 || model.WakesOnce != 1 || model.WakesPerSecond != 2 || model.Players != 4 {
		t.Errorf("%v rows in a match of %+v", match.RowsWritten, model)
	}
}

func TestACronThatFiredDuringPlayIsInNoMatch(t *testing.T) {
	steady, cron := estimator.Usage{D1RowsRead: 10}, estimator.Usage{D1RowsRead: 5000}
	model := pricing.Fit(runs.Result{
		Rooms: 1, Usage: new(steady.Plus(cron)), CronUsage: cron, UsageByPhase: &runs.Phases{Steady: steady},
		Steady: runs.Steady{Seconds: 10, RoomSeconds: 10, PlayerSeconds: 10},
	}, meter.Reading{}, meter.Reading{})
	if rows := model.Match(estimator.Played{MatchSeconds: 600}).D1RowsRead; rows != 600 {
		t.Errorf("a match reads %v rows, want 600", rows)
	}
}
