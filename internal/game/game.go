// Package game says who plays: the bench's players or a scenario's, behind one interface.
// A game knows how to get into a room and what to do there. When, and for how long, is the plan's business.
package game

import (
	"context"
	"net/http"
	"time"

	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/claims"
)

// Game is a kind of player. It is saved with the run as JSON, so its exported fields hold no secret.
type Game interface {
	// Traits are the same on every call.
	Traits() Traits
	// Seat makes one room's players, and takes whatever steps come before they connect. It may block, and is called
	// for several rooms at once. A step that fails is why each of those players then fails to join.
	Seat(ctx context.Context, order Order) Room
	// Forecast errs on the high side for a room that is played for so long. It is Unknown if the game cannot tell.
	Forecast(stay time.Duration) target.Forecast
}

// Preparer is a Game that may have steps to take on a site before any room is seated there.
type Preparer interface {
	NeedsPreparing() bool
	// Prepare is given an order that has no players, and is never called during play.
	Prepare(ctx context.Context, order Order) error
}

// Warmer is a Game that may have something to start before a swarm's window opens.
type Warmer interface {
	WarmUp(ctx context.Context, players *swarm.Swarm)
}

// Traits is what a plan needs to know of a game.
type Traits struct {
	// LeastPlayers and MostPlayers bound the size of a room in a soak.
	LeastPlayers, MostPlayers int
	// JoinsPerSecond is over all rooms, and 0 for all at once.
	JoinsPerSecond float64
	// SilenceTimeout is how long a room keeps a silent socket, or 0 if that is not known.
	SilenceTimeout time.Duration
	// SeesCrosstalk is set if players can tell something from another room.
	SeesCrosstalk bool
	// Ends is set if a match comes to an end by itself. With HasBots it only may.
	Ends, HasBots bool
	// TickAt is where the game is said to have its tick number, if it is up to the user to say so.
	TickAt string
	// AnnouncesPlay is set if a message is said to mean that play has begun.
	AnnouncesPlay bool
	// TakesTurns is set if players send only in answer to the room.
	TakesTurns bool
	// HasMoves is set if players are meant to make moves, and tell the swarm of them.
	HasMoves bool
	// SeatsPlayers is set if the game decides who plays together, as a matchmaker does.
	SeatsPlayers bool
	// NoSockets is set if every player is known to play over HTTP alone.
	NoSockets bool
	// CanAbort is set if a room can be told to restart itself.
	CanAbort bool
}

// Order is one room that a plan asks for.
type Order struct {
	Site target.Site
	// Client is for the players' own HTTP requests.
	Client *http.Client
	// Swarm lets a game bring visitors, who are not counted.
	Swarm *swarm.Swarm
	Seed  uint64
	Name  string
	// The players are numbered from FirstPlayer. In a soak, the number after the last is kept for a visitor.
	FirstPlayer, Players int
	// Soak asks for players who come back when they are dropped, of whom one checks all that it is sent.
	Soak bool
	// Quiet players send only their way in and keepalives.
	Quiet bool
	// Untraced keeps the room out of --trace.
	Untraced bool
	// TraceTo, if set, is given what --trace would print of the room, even if it is Untraced.
	TraceTo func(line string)
	// Stretch multiplies the players' thinking times. 0 stands for 1.
	Stretch float64
	// EventMode asks for a room that does not tick, if the game has the choice.
	EventMode bool
}

// Room is one room's players. The methods that take players are given the swarm's room that was opened from Spec.
type Room interface {
	Spec() swarm.RoomSpec
	// Claims says which objects are the room's. It may grow as the players learn more names.
	Claims() *claims.Set
	// Start is called once the players are in. It fails if the room is then not fit to be played.
	Start(ctx context.Context, players *swarm.Room) error
	// Abort makes the room restart itself, and reports whether it agreed.
	Abort(ctx context.Context, players *swarm.Room) bool
	// SavesEveryCommand reports whether the room is known to save before each ack.
	SavesEveryCommand() bool
	// CountLosses is called before a restart. It returns a function for afterwards, which gives nil if it cannot tell.
	CountLosses(players *swarm.Room) func() *Loss
	// Audit flags a player whose view differs from the room's, and reports whether it could compare them.
	Audit(ctx context.Context, players *swarm.Room) bool
}

// Loss is how many acknowledged commands a restart undid, and how many it may.
type Loss struct{ Lost, Allowed int64 }

// Opaque is the part of a Room for a game that needs no set-up, and that cannot be steered or looked into.
type Opaque struct{}

// Start implements Room.
func (Opaque) Start(context.Context, *swarm.Room) error { return nil }

// Abort implements Room.
func (Opaque) Abort(context.Context, *swarm.Room) bool { return false }

// SavesEveryCommand implements Room.
func (Opaque) SavesEveryCommand() bool { return false }

// CountLosses implements Room.
func (Opaque) CountLosses(*swarm.Room) func() *Loss { return func() *Loss { return nil } }

// Audit implements Room.
func (Opaque) Audit(context.Context, *swarm.Room) bool { return false }
