// Package survival finds what a hibernation, a restart or an eviction does to a match, knowing nothing of the game.
//
// Each disturbed room has a control: a room with the same players and moves, left in memory. A fault is what
// the one shows and the other does not, three times running. The package asks for episodes, and plays none itself.
package survival

import "time"

// Phase is a part of an episode. They come in this order.
type Phase int

// The phases. Players move only in Before and After.
const (
	// Joining lasts until the last player connects, and Opening from then until the first move.
	Joining Phase = iota
	Opening
	Before
	// Disturbed holds the disturbance, and the return of every player but the last. Back is from then on.
	Disturbed
	Back
	After
	// Closing has the players drop and return once more, to be told the state as it has become.
	Closing
	// Idle has the players sit still, so that only the room's own timers speak. Its messages are only counted.
	Idle
)

// Disturbance is what is done to a room. A control has none.
type Disturbance string

// The disturbances. A deploy comes at a still moment, and a kill in the middle of a move.
const (
	Hibernate Disturbance = "hibernation"
	Deploy    Disturbance = "deploy"
	Kill      Disturbance = "kill"
	Evict     Disturbance = "eviction"
)

// The kinds of disturbance, as a user names them.
const (
	Hibernation = "hibernation"
	Restart     = "restart"
	Eviction    = "eviction"
)

// Kinds lists them.
var Kinds = []string{Hibernation, Restart, Eviction}

// Replay is the flag that plays it again.
func (d Disturbance) Replay() string {
	if d == Deploy || d == Kill {
		return "--disturb " + Restart
	}
	return "--disturb " + string(d)
}

// Stretch is some play: so many moves, or as many as are made in a time.
type Stretch struct {
	Moves  int
	Within time.Duration
}

// Plan says how to play an episode.
type Plan struct {
	// Seats are those to fill, or nil for all. With Lobby, the last is filled only after the disturbance.
	Seats []int
	Lobby bool
	// Lead is the play before the disturbance, and Follow that after it.
	Lead, Follow Stretch
	// Pause is how long the players then make no move. It ends early when the room hibernates or is evicted, if
	// that is the disturbance, and when it saves, with UntilSaved.
	Pause       time.Duration
	UntilSaved  bool
	Disturbance Disturbance
	// Returns has the players connect again: after a restart, or else one at a time, each having dropped.
	Returns bool
	// Idle is how long the players sit still at the end. A disturbed room is given longer, by the time that has
	// passed, since it may have started a timer afresh.
	Idle time.Duration
	// Scouts lets the play go on until it has shown what a match is like.
	Scouts bool
	Traced bool
}

// Episode is one room, played to some point, disturbed or not, and played on.
type Episode struct {
	Plan
	Told *Transcript
	// In lists the seats whose players got in at the start.
	In []int
	// Paused is how long the pause was.
	Paused time.Duration
	// Unpaused counts what bots sent during it, as from timers of their own.
	Unpaused int
	// Happened is set if the disturbance did, and with UntilSaved the save. If not, the episode stopped there, and
	// Held says what held the room awake, or Stubborn that nothing did and the runtime would not hibernate it.
	Happened bool
	Held     string
	Stubborn bool
	// Before is the play up to the disturbance, and After all from then on.
	Before, After Play
	// Missing counts the players who were not in when play was to go on, and Refusal is the commonest reason.
	Missing int
	Refusal string
	// Ended is set if the match was over when play was to go on.
	Ended bool
	// Stored is set if the room wrote anything that a restart would leave.
	Stored bool
	// QueueLost is set if the restart emptied a Queue, which only the local simulator does.
	QueueLost bool
}

// Play is what the players did in a part of an episode, and what came of it.
type Play struct {
	Moves  int
	Length time.Duration
	// Of the Commands that await an answer, some were Ignored and some Refused, mostly for the Reason.
	Commands, Ignored, Refused int64
	Reason                     string
	// Exception is the commonest that the Worker threw, or empty.
	Exception string
	// CutOff counts the players who were in at its start and not at its end, in a match that was still on.
	CutOff int
	Ended  bool
}
