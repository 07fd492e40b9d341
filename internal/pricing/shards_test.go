package pricing

import (
	"strconv"
	"testing"

	"github.com/roomscope/roomscope/estimator"
)

func TestACrowdTellsShardsFromRoomsAndFromOneLobby(t *testing.T) {
	// got gives each of so many objects the same count, and the first ones their own.
	got := func(objects int, each float64, first ...float64) map[string]float64 {
		counts := map[string]float64{}
		for i := range objects {
			counts[strconv.Itoa(i)] = each
		}
		for i, count := range first {
			counts[strconv.Itoa(i)] = count
		}
		return counts
	}
	first := []string{"0"}
	for name, test := range map[string]struct {
		crowd Crowd
		want  estimator.Shards
	}{
		"one lobby": {
			Crowd{Got: got(1, 480), WarmUp: got(1, 10), Shared: first, Returned: true},
			estimator.Shards{Objects: 1, BusiestShare: 1},
		},
		"four shards that chance dealt unevenly": {
			Crowd{Got: got(4, 100, 180), WarmUp: got(1, 10), Returned: true},
			estimator.Shards{Objects: 4, BusiestShare: 0.25},
		},
		"one hot shard of four": {
			Crowd{Got: got(4, 40, 360), WarmUp: got(1, 10), Returned: true},
			estimator.Shards{Objects: 4, BusiestShare: 0.75},
		},
		"many shards, of which two rooms met in one": {
			Crowd{Got: got(40, 12), WarmUp: got(1, 10), Shared: first, Returned: true},
			estimator.Shards{Objects: 40, BusiestShare: 0.025},
		},
		"an object for each player":   {crowd: Crowd{Got: got(96, 5), WarmUp: got(2, 5), Returned: true}},
		"a new object for each party": {crowd: Crowd{Got: got(12, 40)}},
		"a lobby of the rooms' class": {
			crowd: Crowd{Got: got(49, 10, 96), WarmUp: got(2, 10, 2), Shared: first, Returned: true},
		},
		"reached by no short match": {crowd: Crowd{WarmUp: got(1, 10), Shared: first}},
	} {
		test.crowd.Rooms = 48
		if shards, sharded := test.crowd.Shards(); shards != test.want || sharded != (test.want.Objects > 0) {
			t.Errorf("%s: %+v, %t, want %+v", name, shards, sharded, test.want)
		}
	}
}
