package pricing

import (
	"math"
	"testing"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

// The room took 20 s to fill and was played for 10, so spreading its count over its life would give a third.
func TestACountedRoomThatFilledSlowlyIsNotCheap(t *testing.T) {
	ticking := estimator.Usage{AwakeSeconds: 30, Requests: 4, WorkerRequests: 4, MessagesIn: 204, RowsWritten: 50}
	sleeping := estimator.Usage{AwakeSeconds: 1}
	room := CountedRoom{
		Objects: []estimator.Usage{ticking, sleeping}, Steady: runs.Steady{RoomSeconds: 10, PlayerSeconds: 40},
		Joins: 4, Closes: 4,
	}
	unplayed := CountedRoom{Objects: []estimator.Usage{sleeping}}
	match := Counted([]CountedRoom{room, unplayed, room}).Match(estimator.Played{MatchSeconds: 600, WakeSeconds: 1})

	want := estimator.Usage{
		AwakeSeconds: 20 + 600 + 60, Requests: 4, WorkerRequests: 4, MessagesIn: 4 + 12_000, RowsWritten: 3000,
	}
	for name, off := range match.Minus(want).Quantities() {
		if math.Abs(off) > 1e-6 {
			t.Errorf("%s is off by %g", name, off)
		}
	}
	if model := Counted([]CountedRoom{unplayed}); model != nil {
		t.Errorf("a room without play was priced: %+v", model)
	}
}
