package judge

import (
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestAnInvariantThatNoRoomWasHeldToIsNoSilentPass(t *testing.T) {
	result := func(first, second runs.Invariant) runs.Result {
		invariants := map[string]runs.Invariant{"invariants.0": first, "invariants.1": second}
		return runs.Result{Checks: map[string]runs.Check{}, Invariants: invariants}
	}
	held := runs.Invariant{Outcome: runs.Clear, Matched: 1}
	unmatched := runs.Invariant{Outcome: runs.NotChecked, Reason: "no message"}
	pathless := runs.Invariant{Outcome: runs.NotChecked, Matched: 5, Reason: "no path"}
	run := &runs.Run{Results: []runs.Result{result(unmatched, unmatched), result(held, pathless)}}
	Tidy(run)
	if len(run.Findings) != 1 || !strings.Contains(run.Findings[0].Message, "(invariants.1) was not checked: no path") {
		t.Errorf("got %+v", run.Findings)
	}
	if check := run.Results[1].Checks["invariant-broken"]; check != runs.NotChecked {
		t.Errorf("with one of two held, the check is %s", check)
	}
}
