// Package tape holds what some players' browsers sent to a game and were sent. It is only ever in memory, since it
// has their credentials.
package tape

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// The limits of a recording. Of the pages and scripts, which are no part of it, only so much is read.
const (
	MaxBytes  = 32 << 20
	MaxEvents = 50_000
	MaxCode   = 32 << 20
	// MaxAnswer is how much is kept of an answer. A longer one is a map or a model, and no room's code.
	MaxAnswer = 1 << 20
)

// ErrFull is the error for a recording that is over its limits.
var ErrFull = fmt.Errorf("a recording holds at most %d MB, in 50,000 messages and requests", MaxBytes>>20)

// Kind is what an event is.
type Kind int

// The kinds of event.
const (
	Request Kind = iota
	// Open is a socket that was upgraded. It has the fields of a request.
	Open
	Send
	Receive
)

// Event is a request with its answer, the opening of a socket, or a message on one.
type Event struct {
	Kind   Kind
	Player int
	At     time.Time
	// Socket tells a player's sockets apart.
	Socket int
	// Data is a message, or a request's body.
	Data   []byte
	Binary bool

	Method string
	URL    *url.URL
	Header http.Header
	// Page is set for a document that the browser went to.
	Page bool
	// Sanitised is set for a request of an export that has no cookies.
	Sanitised bool

	Answered     time.Time
	Status       int
	AnswerHeader http.Header
	Answer       []byte
}

// Tape is a recording. Its methods may be called at the same time.
type Tape struct {
	mutex  sync.Mutex
	events []Event
	bytes  int
	code   strings.Builder
}

// Add keeps an event, unless the tape is full.
func (t *Tape) Add(event Event) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if len(event.Answer) > MaxAnswer {
		event.Answer = slices.Clone(event.Answer[:MaxAnswer])
	}
	t.bytes += len(event.Data) + len(event.Answer)
	if t.bytes > MaxBytes || len(t.events) >= MaxEvents {
		return ErrFull
	}
	t.events = append(t.events, event)
	return nil
}

// AddCode keeps a script of the client. A word that is in none was made up while playing.
func (t *Tape) AddCode(text []byte) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.code.Len()+len(text) <= MaxCode {
		t.code.Write(text)
	}
}

// Code is all the client's scripts, or "" if none was seen.
func (t *Tape) Code() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.code.String()
}

// Events returns them in the order of time.
func (t *Tape) Events() []Event {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	events := slices.Clone(t.events)
	slices.SortStableFunc(events, func(a, b Event) int { return a.At.Compare(b.At) })
	return events
}

// Play is one room of a scenario, as Roomscope's players played it.
type Play struct {
	// Events has every message, and the requests of those who were in. Its players are seats.
	Events []Event
	// Refusal is why a player did not get in, and Trouble what else went wrong for one. Either may be empty.
	Refusal, Trouble string
	Ended            bool
}
