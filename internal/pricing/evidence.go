package pricing

import (
	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target/meter"
)

// YearSeconds is how far the clock follows what goes on after a match.
const YearSeconds = 365 * 24 * 3600

// Evidence is what the fast clock showed of a game. On one runtime, a short warm-up match is played and left to come
// to rest. Then the whole matches are played side by side, and left in their turn. All times are game time.
type Evidence struct {
	// Matches is how many were played side by side, and Players how many joined each, on average.
	Matches int
	Players float64
	// StatedSeconds is the scenario's match.length, or 0.
	StatedSeconds float64
	// EndsByItself is set for a game with until, and CutShort if the time ran out before the matches did.
	EndsByItself, CutShort bool
	// MatchSeconds is the mean length that a match was played for.
	MatchSeconds float64
	// Stretch is how many times longer than written the players thought, to make the match last. It is at least 1.
	Stretch float64

	// Warm holds the ids of the objects that the warm-up touched. Those that the players of the whole matches reached
	// too are shared by all rooms. The rest are the warm-up's own, and no part of a match.
	Warm map[string]bool
	// Shards has, by class, how a crowd of later rooms spread over the objects that they shared.
	Shards map[string]estimator.Shards
	// Idle is two marks of the time after the warm-up, in which only what goes on by itself went on.
	Idle [2]Mark
	// Play begins with a mark before the matches are set up, has one when all players are in, and ends just before
	// they leave. The others are spread between.
	Play []Mark
	// After begins with the last mark of Play, and ends when all was at rest or there was no time to play more.
	// Its marks are close at first, and then further and further apart.
	After []Mark
	// Tails has what still went on at the last mark of After, by the object's id. An object's tail is that of the
	// entries whose Root it is, and of its own time awake.
	Tails map[string]Tail
	// Late has what was stored at each leap that the clock took after that. Its marks have no entries.
	Late []Mark
}

// Mark is a reading at one moment.
type Mark struct {
	// Seconds counts from when the runtime started.
	Seconds float64
	// Entries has all that has been used since then.
	Entries []meter.Entry
	Stored  []Stored
}

// Stored is the size of what one object or one binding holds. An object that holds nothing has none.
type Stored struct {
	// Quantity is the JSON name of the field of estimator.Usage that it is billed in, such as storedGb.
	Quantity string
	// Name is the class of the object, or the binding. Object is an id, and empty for a binding.
	Name, Object string
	Bytes        float64
}

// Tail is how an object went on beyond the time that was played, as leaps of the clock showed. It is over when its
// last stretch is, and never if that is at YearSeconds or more after the match.
type Tail []Stretch

// Stretch is a part of a tail.
type Stretch struct {
	// Until is on the clock of Mark.Seconds. The stretch begins where the one before ends, or at the last mark of After.
	Until float64
	// Pace is 1 if it went on as in the last half of After, and 0.5 if its alarm came half as often.
	Pace float64
}
