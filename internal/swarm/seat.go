package swarm

import (
	"context"
	"strconv"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/badlink"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

// Seat describes one player of a room.
type Seat struct {
	ID string
	// Number is unique in the run, and seeds the player's random numbers.
	Number int
	Role   *Role
	// Address says where to connect. It runs off the loop before each connection, and may block.
	Address  func(ctx context.Context, p *Player) (wsclient.Address, error)
	Protocol Protocol
	// Pilot, if set, takes the place of Address. Protocol still reads each message, and is told of no opening.
	Pilot Pilot
	// Sent, if set, is shown each command as it leaves.
	Sent func(Command)
	// Stays, if not nil, are the times in the window at which the player is there, in place of all through.
	Stays []Stay
}

// Stay is a time in a room, counted from the start of the steady window.
type Stay struct{ From, To time.Duration }

// PlayerID is the id of the player with this number.
func PlayerID(number int) string { return "p" + strconv.Itoa(number) }

// Role is what a kind of player has in common.
type Role struct {
	// Group names the results that these players are counted in.
	Group   string
	Actions []Action
	// Keepalive is sent every KeepaliveEvery, unless that is zero.
	Keepalive       []byte
	KeepaliveBinary bool
	KeepaliveEvery  time.Duration
	// Reconnect makes a player come back after a lost connection, if the protocol allows it.
	Reconnect bool
	// Link, if set, is a network made bad on purpose. Its players raise no stall and are never called starved.
	Link *badlink.Profile
	// Churn, if set, is how long a player stays on average before leaving and joining again.
	Churn time.Duration
	// Moves is set for players who are meant to make moves, and tell of them with Moved.
	Moves bool
	// Bot is set for players whom a bot plays.
	Bot bool
	// Uncounted keeps a visitor, who only checks on the room, out of the results.
	Uncounted bool
}

// Action is something that a player does at a rate, through the steady window.
type Action struct {
	PerSecond float64
	// Random makes the gaps exponential instead of even.
	Random bool
	// Do runs on the loop, whether or not the player is connected.
	Do func(p *Player, due netloop.Instant)
}

// Protocol is one player's side of a game's protocol. Its methods run on the loop,
// and tell the Player what each message meant: Admit, SawFrame, SawTick, Acked, Rejected.
type Protocol interface {
	// Opened is called when a connection has been upgraded.
	Opened(p *Player)
	// Read names the kind of a message. It is the hot path, and must not keep
	// data. An error ends the connection as a bad frame.
	Read(p *Player, data []byte, binary bool) (kind string, err error)
	// Closed says in a few words why a room closes with a code, if the protocol
	// knows, and whether a player then comes back.
	Closed(code int, reason string) (meaning string, reconnect bool)
}

// witnessEvery makes 1% of a run's players witnesses.
const witnessEvery = 100

// IsWitness reports whether the player with this number applies every patch.
func IsWitness(number int) bool { return number%witnessEvery == 0 }
