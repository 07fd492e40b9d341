package runs

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/seeded"
)

func twoShards() (shards []*Run) {
	for index := 1; index <= 2; index++ {
		shards = append(shards, &Run{
			Shard: &Shard{Index: index, Of: 2}, Target: Target{Kind: "url"}, StartedAt: time.Unix(1000, 0),
			Results: []Result{{Name: "game", Rooms: 1, Usage: &estimator.Usage{RowsWritten: 1e6}}},
		})
	}
	return shards
}

func TestShardsAreMergedAtTheirOwnPrices(t *testing.T) {
	dear := estimator.ListPrices()
	rows := dear.Meters[estimator.MeterRowsWritten]
	rows.USD *= 10
	dear.Meters[estimator.MeterRowsWritten] = rows
	shards, both := twoShards(), estimator.Usage{RowsWritten: 2e6}
	shards[0].PricedAt(dear)
	shards[1].PricedAt(dear)
	for given, want := range map[*estimator.Prices]float64{nil: dear.ListCost(both), new(estimator.ListPrices()): dear.ListCost(both) / 10} {
		merged, err := Merge(shards, given)
		if err != nil || *merged.Results[0].ListCostUSD != want || (merged.Prices == nil) != (given != nil) {
			t.Errorf("want a cost of %v, got %+v and %v", want, merged, err)
		}
	}
}

func TestShardsThatDifferAreNamed(t *testing.T) {
	for code, change := range map[string]func(*Run){
		"shard-mismatched": func(run *Run) { run.Prices = &estimator.Prices{} },
		"shard-versions":   func(run *Run) { run.Versions.Roomscope = "v2" },
		"shards-apart":     func(run *Run) { run.StartedAt = run.StartedAt.Add(8 * time.Second) },
	} {
		shards := twoShards()
		change(shards[1])
		if merged, err := Merge(shards, nil); err != nil || len(merged.Findings) == 0 || merged.Findings[0].Code != code {
			t.Errorf("want %s, got %+v and %v", code, merged, err)
		}
	}
}

func TestAMergedSeriesHoldsEveryPlayerWheneverShardsSampled(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		const seconds, players = 8, 10
		var merged Series
		offsets := rapid.SliceOfN(rapid.IntRange(0, 999), 2, 4).Draw(t, "milliseconds")
		for _, offset := range offsets {
			var series Series
			for second := range seconds {
				series = append(series, Point{AtSeconds: float64(second) + float64(offset)/1000, Seconds: 1, PlayerSeconds: players, Frames: 97})
			}
			merged = merged.plus(series)
		}
		var frames int64
		for _, point := range merged {
			frames += point.Frames
			allIn := point.AtSeconds >= 1 && point.AtSeconds+point.Seconds <= seconds
			if in := point.PlayerSeconds / point.Seconds / float64(len(offsets)); allIn && math.Abs(in-players) > 0.05*players {
				t.Fatalf("%v players for each shard in %+v", in, point)
			}
		}
		if frames != int64(97*seconds*len(offsets)) {
			t.Fatalf("%d frames", frames)
		}
	})
}

func TestOneShardDoesNotClearAnothersRoomsOfStayingAwake(t *testing.T) {
	shards := twoShards()
	shards[0].Results[0].Checks = map[string]Check{"awake-alone": Clear, "stall": Clear}
	shards[1].Results[0].Checks = map[string]Check{"awake-alone": NotChecked, "stall": NotChecked}
	merged, _ := Merge(shards, nil)
	if checks := merged.Results[0].Checks; checks["awake-alone"] != NotChecked || checks["stall"] != Clear {
		t.Errorf("checks are %v", checks)
	}
}
