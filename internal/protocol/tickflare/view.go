package tickflare

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// Limits on what a few bytes from a room can make a View hold. All else costs the room as many
// bytes as it has parts, and nests no deeper than jsonscan.MaxDepth.
const (
	// MaxArrayLength is the greatest length that an array patch may set.
	MaxArrayLength = 1 << 20
	// MaxKeys is the most keys that binary patches may define. A room starts again after 8,192.
	MaxKeys = 1 << 16
)

// ErrOutOfStep is wrapped by the error for a patch that was made for another view than the one
// held: its from is wrong, it uses an unknown key number, or it does not fit. The cure is to reconnect.
var ErrOutOfStep = errors.New("out of step with the room")

// View is what one player knows of a room: its state and who is in it. The zero value is ready.
type View struct {
	state  any
	seq    uint64
	seats  roster
	binary binaryDecoder
}

// Apply brings the view up to date with a frame, and keeps none of the frame's bytes. Frames
// that say nothing of state or presence are ignored. An error wraps ErrOutOfStep or ErrMalformed,
// and leaves the view unreliable until the next welcome.
func (v *View) Apply(f *Frame) error {
	switch f.Kind {
	case Welcome:
		v.seats = roster{}
		if err := v.seats.apply(f); err != nil {
			return err
		}
		return v.replace(f)
	case State:
		return v.replace(f)
	case Patch:
		return v.patch(f)
	case Presence:
		return v.seats.apply(f)
	}
	return nil
}

// State returns the state in the types of encoding/json. The next Apply may change it in place.
func (v *View) State() any { return v.state }

// Seq returns the seq of the last welcome, state or patch.
func (v *View) Seq() uint64 { return v.seq }

// Players returns a copy of the list of seats, in the order of joining.
func (v *View) Players() []Seat { return slices.Clone(v.seats.seats) }

func (v *View) replace(f *Frame) error {
	var state any
	if err := unmarshal(f.Body, &state); err != nil {
		return err
	}
	v.state, v.seq = state, f.Seq
	return nil
}

// scratchEdits is shared by all views, which saves memory in a run where every player has one.
var scratchEdits = sync.Pool{New: func() any { return new([]edit) }}

func (v *View) patch(f *Frame) error {
	if f.HasFrom && f.From != v.seq {
		return fmt.Errorf("%w: patch from seq %d for a view at seq %d", ErrOutOfStep, f.From, v.seq)
	}
	scratch := scratchEdits.Get().(*[]edit)
	defer func() { clear(*scratch); scratchEdits.Put(scratch) }()
	decode := decodeText
	if f.Binary {
		decode = v.binary.decode
	}
	var err error
	*scratch, err = decode((*scratch)[:0], f)
	if err != nil {
		return err
	}
	state, err := apply(v.state, *scratch)
	if err != nil {
		return err
	}
	v.state, v.seq = state, f.Seq
	return nil
}

// unmarshal leaves into alone when the frame had no such field.
func unmarshal(raw []byte, into any) error {
	if raw == nil {
		return nil
	}
	if err := json.Unmarshal(raw, into); err != nil {
		return fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return nil
}
