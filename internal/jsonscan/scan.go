// Package jsonscan validates JSON and picks out an object's members without building a tree.
//
// Every player reads every frame, so this runs millions of times in a run. It accepts exactly
// what encoding/json accepts, down to MaxDepth, and allocates only to unescape a string.
package jsonscan

import (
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
func Fields(doc []byte, visit func(key, value []byte)) error {
	at := skipSpace(doc, 0)
	if peek(doc, at) != '{' {
		if err := Check(doc); err != nil {
			return err
		}
		return ErrNotObject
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
		end := skipValue(doc, start, MaxDepth-1)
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

// skipValue skips one value that nests no deeper than maxDepth. It keeps its own stack, because
// patches are mostly brackets and a call for each one would double the cost.
func skipValue(doc []byte, at, maxDepth int) int {
	var closers [MaxDepth]byte
	depth := 0
	for {
		if depth > 0 && closers[depth-1] == '}' {
			if at = skipKey(doc, at); at < 0 {
				return at
			}
		}
		at = skipSpace(doc, at)
		switch first := peek(doc, at); first {
		case '{', '[':
			if depth == maxDepth {
				return tooDeep
			}
			closer := first + 2 // as ASCII has it, for both kinds
			if at = skipSpace(doc, at+1); peek(doc, at) != closer {
				closers[depth] = closer
				depth++
				continue
			}
			at++
		case '"':
			at = skipString(doc, at)
		case 't', 'f', 'n':
			at = skipLiteral(doc, at)
		default:
			at = skipNumber(doc, at)
		}
		if at < 0 {
			return at
		}
		for ; depth > 0; depth-- {
			if at = skipSpace(doc, at); peek(doc, at) != closers[depth-1] {
				break
			}
			at++
		}
		if depth == 0 {
			return at
		}
		if peek(doc, at) != ',' {
			return malformed
		}
		at++
	}
}
