package jsonscan

import (
	"bytes"
	"errors"
)

// Smaller values are checked as fast as they are compared, and larger ones are not worth holding.
const leastRemembered, mostRemembered = 128, 1 << 20

// Memo remembers the last large member that it found valid. A room sends the same bytes to player
// after player, and comparing them is far quicker than checking them again. Its verdicts are those
// of the functions of the same names. The zero value is ready, and a nil one remembers nothing.
type Memo struct{ valid []byte }

// Check reports whether doc is one JSON value of any type.
func (m *Memo) Check(doc []byte) error {
	if err := m.Fields(doc, func(_, _ []byte) {}); !errors.Is(err, ErrNotObject) {
		return err
	}
	return nil
}

func (m *Memo) skipMember(doc []byte, at int) int {
	if m == nil || peek(doc, at) != '{' && peek(doc, at) != '[' {
		return skipValue(doc, at, MaxDepth-1)
	}
	// An object or array ends itself, so what follows it cannot change what it is.
	if len(m.valid) > 0 && bytes.HasPrefix(doc[at:], m.valid) {
		return at + len(m.valid)
	}
	end := skipValue(doc, at, MaxDepth-1)
	if size := end - at; size >= leastRemembered && size <= mostRemembered {
		m.valid = append(m.valid[:0], doc[at:end]...)
	}
	return end
}
