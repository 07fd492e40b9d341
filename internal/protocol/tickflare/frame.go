// Package tickflare is the player's side of the Tickflare protocol, versions 1 to 3, without I/O.
//
// Reading is split in two because of what it costs. Every player reads every frame into a Frame,
// which checks all of it and allocates nothing. Only witnesses go on to apply it to a View.
package tickflare

import "errors"

// ErrMalformed is wrapped by the error for a frame that breaks the protocol or one of our limits.
var ErrMalformed = errors.New("malformed frame")

// Kind says what a frame is.
type Kind uint8

// The kinds of frame that a room sends. Unknown is any other, and is to be ignored.
const (
	Unknown Kind = iota
	Welcome
	Patch
	State
	Presence
	Ack
	Reject
	Msg
	Error
	Pong
)

var kindNames = [...]string{"unknown", "welcome", "patch", "state", "presence", "ack", "reject", "msg", "error", "pong"}

// String gives the kind's name on the wire.
func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		k = Unknown
	}
	return kindNames[k]
}

// Frame is one message from a room. Reading overwrites all of it, and sets only the fields that
// belong to its Kind. Its slices alias the bytes that were read, and last as long as those do.
type Frame struct {
	Kind Kind
	// Binary is set for a binary patch, and ForgetKeys if that starts the list of keys again.
	Binary, ForgetKeys bool

	Seq, Tick uint64
	// From is the Seq of the view that a patch must be applied to.
	From uint64
	// Shown is the protocol's c: the player's newest command that this frame is the first to show.
	Shown uint64
	// ID is the command that an ack or a reject answers.
	ID uint64

	HasSeq, HasTick, HasFrom, HasShown bool

	// Version, TickRate and PatchRate come with a welcome, and are 0 when it leaves them out.
	Version             int
	TickRate, PatchRate float64

	// You and Reason are text, without quotes or escapes.
	You, Reason []byte
	// Body is the raw JSON of p, state or d. In a binary patch it is all that follows the header.
	Body []byte
	// Players, Set and Gone are raw JSON arrays, or nil.
	Players, Set, Gone []byte
}
