package runs

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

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

// lane is a shard in which one match was completed, and the next was cut short before it wrote its 100 rows.
func lane(tiedToRooms bool) Result {
	whole, cut := estimator.Usage{AwakeSeconds: 4, Requests: 2, RowsWritten: 100}, estimator.Usage{AwakeSeconds: 2, Requests: 2}
	all := whole.Plus(cut)
	result := Result{
		Rooms: 2, Wakes: 4, Usage: new(all.Plus(estimator.Usage{WorkerRequests: 6})), UsageByClass: map[string]estimator.Usage{"Room": all},
		LeftBehind: map[string]LeftBehind{"Room": {StoredBytes: 4096 + 12_288}}, Played: &estimator.Played{MatchesPerDay: 100_000},
		RoomRows: []Room{{Joined: 2, PlayedSeconds: 4, Completed: new(true)}, {Joined: 2, PlayedSeconds: 2, Completed: new(false)}},
	}
	if tiedToRooms {
		result.RoomRows[0].Usage, result.RoomRows[1].Usage = &whole, &cut
	}
	return result
}

func TestCutShortMatchesDoNotThinACompletedOne(t *testing.T) {
	want := estimator.Measured{
		EndsByItself: true, Seconds: 4, Players: 2, WakesOnce: 2, Once: estimator.Usage{AwakeSeconds: 4, Requests: 2, RowsWritten: 100, WorkerRequests: 3},
	}
	for tiedToRooms, warnings := range map[bool]int{true: 0, false: 1} {
		for _, result := range []Result{lane(tiedToRooms), lane(tiedToRooms).Plus(lane(tiedToRooms))} {
			result.Derive(estimator.ListPrices())
			diff := cmp.Diff(want, *result.PerMatch, cmpopts.EquateApprox(0, 1e-9), cmpopts.IgnoreFields(want, "Least", "Most", "Doubts"))
			if diff != "" || len(result.Estimate.Warnings) != warnings {
				t.Errorf("tied to rooms %v, with warnings %q (-want +got):\n%s", tiedToRooms, result.Estimate.Warnings, diff)
			}
		}
	}
}

func TestDeletedDatabasesAreNotStorage(t *testing.T) {
	for left, want := range map[int64]float64{2 * 4096: 0, 2 * 8192: 8192} {
		result := Result{
			Rooms: 2, PerMatch: &estimator.Measured{Objects: 1},
			UsageByClass: map[string]estimator.Usage{"Room": {RowsWritten: 4}}, LeftBehind: map[string]LeftBehind{"Room": {StoredBytes: left}},
		}
		if result.Derive(estimator.ListPrices()); result.PerMatch.StoredBytes != want {
			t.Errorf("of %d bytes a match leaves %v, want %v", left, result.PerMatch.StoredBytes, want)
		}
	}
}

func TestACronThatFiredDuringPlayIsInNoMatch(t *testing.T) {
	result := lane(true)
	result.CronUsage = estimator.Usage{WorkerRequests: 2, D1RowsRead: 5000}
	result.Usage = new(result.Usage.Plus(result.CronUsage))
	result.Derive(estimator.ListPrices())
	if once := result.PerMatch.Once; once.D1RowsRead != 0 || once.WorkerRequests != 3 {
		t.Errorf("a match uses %+v", once)
	}
}
