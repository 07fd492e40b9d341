// Package jsonscan validates JSON and picks out an object's members without building a tree.
//
// Every player reads every frame, so this runs millions of times in a run. It accepts exactly
// what encoding/json accepts, down to MaxDepth, and allocates only to unescape a string.
package jsonscan

import (
	"cmp"
	"errors"
	"fmt"
)

// MaxDepth is how many objects and arrays may be open at once.
const MaxDepth = 64

// The ways in which a document is refused. They hold no position, so that refusing costs nothing.
var (
	ErrMalformed = errors.New("malformed JSON")
	ErrTooDeep   = fmt.Errorf("JSON nested more than %d deep", MaxDepth)
	ErrNotObject = errors.New("JSON that is not an object")
	ErrNotArray  = errors.New("JSON that is not an array")
)

// The skip functions return the offset after what they skipped, or one of these.
const (
	malformed = -1
	tooDeep   = -2
)

// Check reports whether doc is one JSON value of any type.
func Check(doc []byte) error {
	return finish(doc, skipValue(doc, 0, MaxDepth))
}

// Fields calls visit with each member of the object doc, in order: the key unescaped, the value
// as it is written. Both alias doc, except a key that has escapes. The whole document is
// validated, but only as it is walked, so visit may have been called when an error is returned.
func Fields(doc []byte, visit func(key, value []byte)) error { return (*Memo)(nil).Fields(doc, visit) }

// Fields is like the function Fields, but skips a large member that it has just found valid.
func (m *Memo) Fields(doc []byte, visit func(key, value []byte)) error {
	at := skipSpace(doc, 0)
	if peek(doc, at) != '{' {
		return cmp.Or(Check(doc), ErrNotObject)
	}
	at = skipSpace(doc, at+1)
	if peek(doc, at) == '}' {
		return finish(doc, at+1)
	}
	for peek(doc, at) == '"' {
		keyEnd := skipString(doc, at)
		if keyEnd < 0 {
			break
		}
		colon := skipSpace(doc, keyEnd)
		if peek(doc, colon) != ':' {
			break
		}
		start := skipSpace(doc, colon+1)
		end := m.skipMember(doc, start)
		if end < 0 {
			return finish(doc, end)
		}
		key, _ := Text(doc[at:keyEnd])
		visit(key, doc[start:end:end])

		at = skipSpace(doc, end)
		if peek(doc, at) == '}' {
			return finish(doc, at+1)
		}
		if peek(doc, at) != ',' {
			break
		}
		at = skipSpace(doc, at+1)
	}
	return ErrMalformed
}

// Elements is like Fields, for an array.
func Elements(doc []byte, visit func(value []byte)) error {
	at := skipSpace(doc, 0)
	if peek(doc, at) != '[' {
		return cmp.Or(Check(doc), ErrNotArray)
	}
	if end := skipSpace(doc, at+1); peek(doc, end) == ']' {
		return finish(doc, end+1)
	}
	for {
		start := skipSpace(doc, at+1)
		end := skipValue(doc, start, MaxDepth-1)
		if end < 0 {
			return finish(doc, end)
		}
		visit(doc[start:end:end])
		if at = skipSpace(doc, end); peek(doc, at) != ',' {
			return finish(doc, closeWith(']', doc, at))
		}
	}
}

// finish turns the end of the outermost value into the document's verdict.
func finish(doc []byte, end int) error {
	switch {
	case end == tooDeep:
		return ErrTooDeep
	case end < 0 || skipSpace(doc, end) != len(doc):
		return ErrMalformed
	}
	return nil
}

// skipValue skips one value that nests no deeper than maxDepth.
func skipValue(doc []byte, at, maxDepth int) int {
	at = skipSpace(doc, at)
	switch first := peek(doc, at); {
	case first == '"':
		return skipString(doc, at)
	case first == 't' || first == 'f' || first == 'n':
		return skipLiteral(doc, at)
	case first != '{' && first != '[':
		return skipNumber(doc, at)
	case maxDepth == 0:
		return tooDeep
	case first == '{':
		return skipObject(doc, at, maxDepth-1)
	}
	return skipArray(doc, at, maxDepth-1)
}

// skipObject starts at the opening brace. Its members may nest maxDepth deep.
func skipObject(doc []byte, at, maxDepth int) int {
	if end := skipSpace(doc, at+1); peek(doc, end) == '}' {
		return end + 1
	}
	for {
		if end := skipPlain(doc, at+2); peek(doc, at+1) == '"' && peek(doc, end) == '"' && peek(doc, end+1) == ':' {
			at = end + 2
		} else if at = skipKey(doc, at+1); at < 0 {
			return at
		}

		// Patches are mostly 12, [12] and {…}, which are worth taking without a call or two.
		end := 0
		switch next := peek(doc, at); {
		case next == '[' && maxDepth > 0:
			if digitsEnd := skipWhole(doc, at+1); peek(doc, digitsEnd) == ']' {
				end = digitsEnd + 1
			}
		case next == '{' && maxDepth > 0:
			end = skipObject(doc, at, maxDepth-1)
		default:
			if digitsEnd := skipWhole(doc, at); peek(doc, digitsEnd) == ',' || peek(doc, digitsEnd) == '}' {
				end = digitsEnd
			}
		}
		if end == 0 {
			end = skipValue(doc, at, maxDepth)
		}
		if end < 0 {
			return end
		}

		if at = skipSpace(doc, end); peek(doc, at) != ',' {
			return closeWith('}', doc, at)
		}
	}
}

// skipArray starts at the opening bracket. Its elements may nest maxDepth deep.
func skipArray(doc []byte, at, maxDepth int) int {
	if end := skipSpace(doc, at+1); peek(doc, end) == ']' {
		return end + 1
	}
	for {
		if at = skipValue(doc, at+1, maxDepth); at < 0 {
			return at
		}
		if at = skipSpace(doc, at); peek(doc, at) != ',' {
			return closeWith(']', doc, at)
		}
	}
}

func closeWith(closer byte, doc []byte, at int) int {
	if peek(doc, at) != closer {
		return malformed
	}
	return at + 1
}
