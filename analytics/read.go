package analytics

import (
	"context"
	"errors"
	"time"
)

// Read reports on every room of the query's period, from Cloudflare and from the history.
func Read(_ context.Context, query Query) (*Report, error) {
	_, err := query.complete()
	return nil, errors.Join(err, errors.ErrUnsupported)
}

// Collected is what Collect did.
type Collected struct {
	// Added has the dates, as YYYY-MM-DD, that were written, and Kept those that the history had already.
	Added []string `json:"added"`
	Kept  []string `json:"kept"`
	// Gaps says what could not be collected.
	Gaps []string `json:"gaps,omitempty"`
}

// Collect adds the period's whole UTC days to the history. A zero Since means all that Cloudflare has.
func Collect(context.Context, Query) (*Collected, error) { return nil, errors.ErrUnsupported }

// Span is five minutes of one room.
type Span struct {
	Start        time.Time `json:"start"`
	AwakeSeconds float64   `json:"awakeSeconds"`
	// Connections is the most at once.
	Connections int `json:"connections"`
}

// RoomSpans returns a room's spans on one UTC day, in order. Those in which it did nothing are left out.
func RoomSpans(context.Context, Query, Room, time.Time) ([]Span, error) {
	return nil, errors.ErrUnsupported
}
