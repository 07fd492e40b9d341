// Package protocol says what a wire protocol must do so that a scenario's players can speak it.
// Each protocol has a folder beneath this one, and a row in the table in game/script/protocols.go.
// A protocol implements Protocol and Client. The scenario's side, in game/script, implements Compiler and Script.
package protocol

import (
	"context"
	"encoding/json"
	"net/url"
	"strings"
	"sync"
	"unsafe"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/scenarios"
)

// New sets a protocol up for a scenario. It reports mistakes to the compiler, and returns a Protocol even then.
type New func(c Compiler, scenario *scenarios.Scenario) Protocol

// Protocol is a wire protocol as one scenario uses it. Every room shares it, so no method may change it.
type Protocol interface {
	// CompileSend compiles a step that has a send or a sendHex. at is the step's place, such as "actions.0".
	// It reports to the compiler any key of the step that the protocol cannot honour.
	CompileSend(c Compiler, at string, step scenarios.Step) *Send
	// Role gives the keepalive and the reconnecting that the protocol has of itself. The scenario's are put over it.
	Role() swarm.Role
	// SeesCrosstalk reports whether players can notice something that belongs to another room.
	SeesCrosstalk() bool
	// NewClient makes one player's client, which lasts through all of that player's connections.
	NewClient(seat Seat, script Script) Client
}

// Client is one player's side of a protocol.
type Client interface {
	// Protocol reads the room's messages. Beyond its own contract, it calls Script.Open once on each
	// connection, as soon as the player may send, and Script.Hear for each message if the seat listens.
	// For a player who does not listen, Read allocates nothing.
	swarm.Protocol
	// Prepare does what must come between the player's setup and its first connection, such as waiting
	// in a queue. It runs off the loop and may block. An error is the reason why the player failed to join.
	Prepare(ctx context.Context, p *swarm.Player) error
	// Address says where to connect. It runs off the loop before each connection.
	Address() (wsclient.Address, error)
	// Send sends a command whose data came from send.Fill, and reports whether it left.
	// It runs on the loop, with the script locked.
	Send(p *swarm.Player, send *Send, command swarm.Command) bool
}

// Send is a compiled send.
type Send struct {
	Fill   func(*template.Scope) ([]byte, error)
	Binary bool
	// Encode, if set, puts a command whose data came from Fill into the scenario's encoding.
	Encode func(*swarm.Command) error
	// Reply is nil if no answer is awaited, or if the protocol itself says which message is the answer.
	Reply *Reply
	// IDInNumber is set if {id} is written next to digits or a placeholder, and so may be part of a longer number.
	IDInNumber bool
}

// Reply says which message answers a send: one that repeats its id at IDAt and matches When. Either may be unset.
type Reply struct {
	IDAt string
	When *template.Pattern
}

// Seat is what a client needs to know about its player.
type Seat struct {
	// Number is unique in the run.
	Number int
	Group  scenarios.Group
	// Witness asks the player to check the room's state, if the protocol can, whatever its number.
	Witness bool
	// Listens is set if the player has rules, or the scenario has playing, until, rejected or invariants.
	Listens bool
	// ReadsBinary is set if any pattern looks into binary messages, which costs a copy of each.
	ReadsBinary bool
	// NoSocket is set if its messages are the answers to its HTTP requests.
	NoSocket bool
}

// Compiler compiles the parts of a scenario. It keeps the first mistake, with its place in the file,
// so a caller need not check results: a scenario with a mistake is never played.
type Compiler interface {
	// Fail records a mistake at a place such as "actions.0.send". It ignores a nil error.
	Fail(at string, err error)
	Text(at, source string) *template.Text
	JSON(at string, source json.RawMessage) *template.JSON
	// Hex compiles bytes that are written in hexadecimal.
	Hex(at, source string) func(*template.Scope) ([]byte, error)
	// Fixed returns a text that is taken as it is written, and refuses a placeholder in it.
	Fixed(at, source string) string
	// Pattern is nil for no source, and then matches nothing.
	Pattern(at string, source json.RawMessage) *template.Pattern
	// Secret reads an environment variable, and keeps its value out of all output.
	Secret(name string) (string, error)
}

// Script is one player's progress through the scenario, as its client sees it.
type Script interface {
	// Locker guards the player's named values, which HTTP steps use off the loop. No two players share one.
	// Open, Belongs and Tracef are called without it, and every other method with it.
	sync.Locker
	// Open takes the onOpen steps. It runs on the loop.
	Open(p *swarm.Player)
	// Belongs reports whether a player with this id may be in the room.
	Belongs(playerID string) bool
	// Tracef adds a line to the conversation, if this player's is being traced.
	Tracef(format string, args ...any)
	// Scope is what the player's placeholders and patterns are filled from.
	Scope() *template.Scope
	// Set gives a placeholder such as {token} its value.
	Set(name string, value template.Value)
	// SetID makes {id} stand for a command, so that a reply's pattern can be tried for it.
	SetID(id uint64)
	// MoveTo changes {room}, when the game sends the player to another room.
	MoveTo(room string)
	// Path fills in the path and query of the player's WebSocket.
	Path() (*url.URL, error)
	// AddressOf adds the target's host and the scenario's headers and subprotocols to a path.
	AddressOf(path *url.URL) (wsclient.Address, error)
	// Rejects reports whether a message matches the scenario's rejected.
	Rejects(message gjson.Result) bool
	// Hear applies until, the rules and the invariants to a message. It keeps none of the message's bytes.
	Hear(p *swarm.Player, message gjson.Result)
	// ReadStamps counts the other players' stamps in a message as deliveries.
	ReadStamps(p *swarm.Player, data []byte)
}

// AsString returns bytes as a string without copying them. Whatever outlives the bytes must be cloned.
func AsString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

var reasonPaths = []string{"reason", "error.message", "error", "message", "code", "payload.message", "data.message"}

// ReasonOf copies the reason out of a refusal, or the whole message if it has none in a usual place.
func ReasonOf(message gjson.Result) string {
	if template.HasPrefix(message) && message.IsArray() {
		// An event is its name and then its data, and an acknowledgement only data.
		items := message.Array()
		if len(items) > 0 {
			message = items[min(1, len(items)-1)]
		}
	}
	if message.IsObject() {
		for _, path := range reasonPaths {
			if reason := message.Get(path); reason.Type == gjson.String {
				return strings.Clone(reason.Str)
			}
		}
	}
	return strings.Clone(template.ValueOf(message).Text)
}
