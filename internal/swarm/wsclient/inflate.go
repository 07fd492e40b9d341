package wsclient

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"
)

const (
	historyBytes = 32 << 10
	// historySlack is room to append to, so that the history is moved only now and then.
	historySlack = 8 << 10
)

// messageEnd restores the flush marker that the sender left off, and adds a final empty block.
var messageEnd = []byte{0, 0, 0xff, 0xff, 1, 0, 0, 0xff, 0xff}

// inflater is shared by a loop's connections: each keeps only its own history.
type inflater struct {
	input  []byte
	source bytes.Reader
	reader io.ReadCloser
	output []byte
}

// inflate returns a message that is valid until the next call.
func (f *inflater) inflate(compressed, history []byte) ([]byte, error) {
	f.input = append(append(f.input[:0], compressed...), messageEnd...)
	f.source.Reset(f.input)
	if f.reader == nil {
		f.reader = flate.NewReader(&f.source)
	}
	if err := f.reader.(flate.Resetter).Reset(&f.source, history); err != nil {
		return nil, err
	}
	f.output = f.output[:0]
	for {
		f.output = slices.Grow(f.output, historyBytes)
		n, err := f.reader.Read(f.output[len(f.output):cap(f.output)])
		f.output = f.output[:len(f.output)+n]
		switch {
		case len(f.output) > MaxMessageBytes:
			return nil, fmt.Errorf("message inflates to more than %d MiB", MaxMessageBytes>>20)
		case errors.Is(err, io.EOF):
			return f.output, nil
		case err != nil:
			return nil, fmt.Errorf("damaged compressed message: %w", err)
		}
	}
}

// remember returns the history with a message added.
func remember(history, message []byte) []byte {
	message = message[max(0, len(message)-historyBytes):]
	if len(history)+len(message) > historyBytes+historySlack {
		keep := historyBytes - len(message)
		history = history[:copy(history, history[len(history)-keep:])]
	}
	if needed := len(history) + len(message); needed > cap(history) {
		size := historyBytes + historySlack
		if needed <= historySlack {
			size = historySlack
		}
		history = append(make([]byte, 0, size), history...)
	}
	return append(history, message...)
}
