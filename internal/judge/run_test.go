package judge

import (
	"slices"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func shardWith(index int, joins runs.Joins, completed bool) *runs.Run {
	result := runs.Result{Name: "game", Rooms: 1, Play: runs.Play{Joins: joins}, RoomRows: []runs.Room{{Completed: &completed}}}
	shard := &runs.Run{Shard: &runs.Shard{Index: index, Of: 2}}
	result.Derive(prices)
	play := Play(result, nil)
	shard.Findings = play.Findings
	result.Refused = play.Unplayed()
	shard.Results = []runs.Result{result}
	return shard
}

func TestShardsAreJudgedAsAWhole(t *testing.T) {
	for _, c := range []struct {
		first *runs.Run
		want  []string
	}{
		{shardWith(1, runs.Joins{OK: 12}, true), []string{"joins-refused"}},
		{shardWith(1, runs.Joins{OK: 1}, false), []string{"mostly-refused"}},
	} {
		merged, err := runs.Merge([]*runs.Run{c.first, shardWith(2, runs.Joins{Failed: 4}, false)}, nil)
		if err != nil {
			t.Fatal(err)
		}
		Merged(merged)
		var codes []string
		for _, finding := range merged.Findings {
			codes = append(codes, finding.Code)
		}
		if refused := merged.Results[0].Refused; !slices.Equal(codes, c.want) || refused != slices.Contains(c.want, "mostly-refused") {
			t.Errorf("found %v and refused is %t; want %v", codes, refused, c.want)
		}
	}
}
