package judge

import (
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestCompressionIsToldOnlyBeyondNoise(t *testing.T) {
	room := func(compressed int64, cpu, noise, sent float64) runs.Result {
		return runs.Result{
			Play:     runs.Play{Joins: runs.Joins{OK: 50, Compressed: compressed}, SentKBPerSecond: &runs.Rate{Median: sent}},
			Profiles: []runs.Profile{{Players: 50, Seconds: 4, CPUSeconds: cpu, CPUNoisePercent: noise}},
		}
	}
	for name, test := range map[string]struct {
		with, without runs.Result
		want          float64
	}{
		"a clear saving":       {room(50, 2, 3, 40), room(0, 0.8, 3, 41), 60},
		"a small one":          {room(50, 2, 1, 40), room(0, 1.8, 1, 40), 0},
		"uneven play":          {room(50, 2, 20, 40), room(0, 1.2, 20, 40), 0},
		"less was sent":        {room(50, 2, 3, 40), room(0, 0.8, 3, 20), 0},
		"it never compressed":  {room(0, 2, 3, 40), room(0, 0.8, 3, 40), 0},
		"it still compressed":  {room(50, 2, 3, 40), room(50, 0.8, 3, 40), 0},
		"a room that is light": {room(50, 0.1, 3, 40), room(0, 0.04, 3, 40), 0},
		"no second play":       {room(50, 2, 3, 40), runs.Result{}, 0},
	} {
		got := Compression(test.with, test.without)
		if (got == nil) != (test.want == 0) || got != nil && *got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
