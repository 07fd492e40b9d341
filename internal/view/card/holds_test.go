package card

import (
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestTheHoldsLine(t *testing.T) {
	for want, limit := range map[string]runs.Limit{
		"4 players, its seats. A full room takes 3% of a thread and 11 of its 128 MB": {
			Holds: 4, FailsAt: 5, GaveWay: "seats", Seats: 4, ThreadPercent: new(3.0), MemoryMB: 11,
		},
		"3 players, its seats (guests 2, host 1). A full room takes under 1% of a thread at the scenario's pace": {
			Holds: 3, FailsAt: 4, GaveWay: "seats", Seats: 3, SeatsByGroup: &runs.GroupSeats{"host": 1, "guests": 2},
			ThreadPercent: new(0.4), TakesTurns: true,
		},
		"3 players, its seats. The game spread 15 players over 5 objects": {
			Holds: 3, FailsAt: 4, GaveWay: "seats", Seats: 3, Spread: &runs.SpreadOver{Players: 15, Objects: 5},
		},
		"60 players of the 100 that it seats, and not 70. Its ticks fell behind": {
			Holds: 60, FailsAt: 70, GaveWay: "room", Seats: 100, Reason: "Its ticks fell behind.", ThreadPercent: new(80.0),
		},
		"it seats 2, but whether a full room keeps up is not known. Nothing was timed": {
			FailsAt: 3, GaveWay: "seats", Seats: 2, Unjudged: "Nothing was timed.",
		},
		"not known. Nothing was timed": {FailsAt: 98, GaveWay: "room", Unjudged: "Nothing was timed."},
		"at least 64 players, the most that were tried. Traffic grows with the square of the players": {
			Holds: 64, TrafficPower: 2,
		},
		"at least 64 players, the most that were tried": {Holds: 64, TrafficPower: 1.1},
	} {
		if got := holds(&runs.Run{Command: "limits", Limit: &limit}); got.Text != want || got.Bad {
			t.Errorf("want %q, got %+v", want, got)
		}
	}
}
