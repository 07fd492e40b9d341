// Package soak plays many short-lived rooms, and leaves and restarts them in every way.
package soak

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm"
)

// Ending is how a room's story ends.
type Ending string

// The endings of a soak's rooms.
const (
	Clean  Ending = "clean"
	Reset  Ending = "reset"
	Silent Ending = "silent"
	// CloseInRestart closes the connections just as the room restarts.
	CloseInRestart Ending = "close-in-restart"
	// Restart stays through a restart of a ticking room, and EventRestart of one in event mode.
	Restart      Ending = "restart"
	EventRestart Ending = "event-restart"
	// Quiet sends only keepalives.
	Quiet Ending = "quiet"
)

// Game is what a soak plays.
type Game interface {
	// Endings lists those that the game's rooms can have.
	Endings() []Ending
	// Players bounds the size of a room.
	Players() (least, most int)
	// SilenceTimeout is how long a room keeps a silent socket, or 0 if that is not known.
	SilenceTimeout() time.Duration
	JoinsPerSecond() float64
	// Open seats the players of a room, who must reconnect when dropped.
	Open(ctx context.Context, trial *record.Trial, plan Plan) (*Match, error)
}

// Plan is one room of a soak. It depends only on the seed and the room's number.
type Plan struct {
	Name            string
	Number, Players int
	// FirstPlayer is the first player's number. One number past the last player's is kept for a visitor.
	FirstPlayer int
	Ending      Ending
	Stay        time.Duration
}

// Match is a game's room with its players seated. The functions after Owns may be nil.
type Match struct {
	Room      *swarm.Room
	EventMode bool
	// Start lets the players in, and reports whether there is a room to play.
	Start func(ctx context.Context) bool
	Owns  record.Owner
	// Abort makes the room restart itself, and reports whether it agreed.
	Abort func(ctx context.Context) bool
	// CountLosses is called before a restart. It returns a function for afterwards, whose result is nil if it cannot tell.
	CountLosses func() func() *Loss
	// Audit checks the players' views against the room's.
	Audit func(ctx context.Context)
}

// Loss is how many acknowledged commands a restart undid, and how many it may.
type Loss struct {
	Lost, Allowed int64
}

const (
	shortestStay = 3 * time.Second
	longestStay  = 4 * time.Minute
	staysInLane  = 10
)

func (s Soak) usualStay() time.Duration { return min(s.duration()/staysInLane, longestStay) }

func (s Soak) planOf(trial *record.Trial, lane, round int) Plan {
	number := round*s.Lanes + lane
	random := rand.New(rand.NewPCG(trial.Seed, uint64(number)))
	least, most := s.Game.Players()
	endings := s.Game.Endings()
	return Plan{
		Name: trial.RoomName("s", number+1), Number: number, FirstPlayer: number * (most + 1),
		// Even on a log scale, because small rooms are the common ones.
		Players: int(math.Round(float64(least) * math.Pow(float64(most)/float64(least), random.Float64()))),
		Ending:  endings[(lane+round)%len(endings)],
		Stay:    max(shortestStay, time.Duration(float64(s.usualStay())*(0.5+random.Float64()))),
	}
}
