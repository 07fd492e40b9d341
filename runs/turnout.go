package runs

import (
	"cmp"
)

// Turnout sets what was planned against what was played. With Joins, Commands and Closes, it is the evidence that
// a result's play happened. A run of the first release has none.
type Turnout struct {
	// RoomsPlanned is the rooms at a time. RoomsUnfilled of them were still joining when the time was up.
	RoomsPlanned  int `json:"roomsPlanned"`
	RoomsUnfilled int `json:"roomsUnfilled,omitempty"`
	// RoomsPlayed had a player, and Players got into them.
	RoomsPlayed int `json:"roomsPlayed"`
	Players     int `json:"players"`
	// RoomsNotBegun never sent the message that the scenario gives as playing.
	RoomsNotBegun int `json:"roomsNotBegun,omitempty"`
	// RoomsWithoutMove reached the end of their match before any rule or action had sent anything.
	RoomsWithoutMove int `json:"roomsWithoutMove,omitempty"`
	// QueuedSeconds is the time that rooms of a game with until waited for their turn to be filled.
	QueuedSeconds float64 `json:"queuedSeconds,omitempty"`
	// AwaySeconds is the time that players spent reconnecting, apart from restarts and bad links.
	AwaySeconds float64 `json:"awaySeconds,omitempty"`
	// RoomsStuck fell silent with no timer known to be pending, for StuckSeconds in all.
	RoomsStuck   int     `json:"roomsStuck,omitempty"`
	StuckSeconds float64 `json:"stuckSeconds,omitempty"`
	// LastExchange is the last message each way in the unfinished room that was silent for longest, SilentSeconds.
	LastExchange  string  `json:"lastExchange,omitempty"`
	SilentSeconds float64 `json:"silentSeconds,omitempty"`
	// TickAt is where the scenario says that a message has its tick.
	TickAt string `json:"tickAt,omitempty"`
}

// Plus returns the turnout of two sets of rooms.
func (t Turnout) Plus(other Turnout) Turnout {
	t.RoomsPlanned += other.RoomsPlanned
	t.RoomsUnfilled += other.RoomsUnfilled
	t.RoomsPlayed += other.RoomsPlayed
	t.Players += other.Players
	t.RoomsNotBegun += other.RoomsNotBegun
	t.RoomsWithoutMove += other.RoomsWithoutMove
	t.QueuedSeconds += other.QueuedSeconds
	t.AwaySeconds += other.AwaySeconds
	t.RoomsStuck += other.RoomsStuck
	t.StuckSeconds += other.StuckSeconds
	t.TickAt = cmp.Or(t.TickAt, other.TickAt)
	if t.LastExchange == "" || other.SilentSeconds > t.SilentSeconds {
		t.LastExchange = other.LastExchange
		t.SilentSeconds = other.SilentSeconds
	}
	return t
}
