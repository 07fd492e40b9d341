package rootcmd

import (
	"testing"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

func TestTheOnlyResultWithAMatchNeedsNoNaming(t *testing.T) {
	step := runs.Result{Name: "2 players", PerMatch: &estimator.Measured{}}
	game := runs.Result{Name: "game", PerMatch: &estimator.Measured{}, Played: &estimator.Played{}}
	for _, c := range []struct {
		results     []runs.Result
		named, want string
	}{
		{[]runs.Result{step, game}, "", "game"},
		{[]runs.Result{game, step}, "2 players", "2 players"},
		{[]runs.Result{step, game}, "unknown", ""},
		{[]runs.Result{game, game}, "", ""},
		{[]runs.Result{step, step}, "", ""},
	} {
		got, err := (&estimateFlags{result: c.named}).pickResult(&runs.Run{Results: c.results})
		if got.Name != c.want || (err == nil) != (c.want != "") {
			t.Errorf("--result %q picked %q, want %q: %v", c.named, got.Name, c.want, err)
		}
	}
}
