package tickflare

import (
	"encoding/binary"
	"fmt"
	"math"
	"unicode/utf8"
)

// maxVarint is the largest whole number that JavaScript holds exactly.
const maxVarint = 1<<53 - 1

var (
	errCutShort = fmt.Errorf("%w: binary patch cut short", ErrMalformed)
	errVarint   = fmt.Errorf("%w: varint over 8 bytes or 2^53-1", ErrMalformed)
	errNotUTF8  = fmt.Errorf("%w: string that is not UTF-8", ErrMalformed)
	errNotReal  = fmt.Errorf("%w: number that is not finite", ErrMalformed)
)

// cursor reads the scalars of a binary patch. Its first error sticks, and every read after it
// gives zero, so a caller need only check err to leave a loop and at the end.
type cursor struct {
	data []byte
	at   int
	err  error
}

func (c *cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.at = len(c.data)
}

func (c *cursor) byte() byte {
	if c.at < len(c.data) {
		c.at++
		return c.data[c.at-1]
	}
	c.fail(errCutShort)
	return 0
}

func (c *cursor) varint() uint64 {
	var n uint64
	for shift := 0; shift < 56; shift += 7 {
		b := c.byte()
		n |= uint64(b&0x7f) << shift
		if b < 0x80 {
			if n > maxVarint {
				break
			}
			return n
		}
	}
	c.fail(errVarint)
	return 0
}

// count reads how many things follow. Each takes a byte at least, which bounds a hostile count.
func (c *cursor) count() int {
	n := c.varint()
	if n > uint64(len(c.data)-c.at) {
		c.fail(errCutShort)
		return 0
	}
	return int(n)
}

func (c *cursor) text() []byte {
	size := c.count()
	text := c.data[c.at : c.at+size]
	c.at += size
	if !utf8.Valid(text) {
		c.fail(errNotUTF8)
	}
	return text
}

func (c *cursor) float() float64 {
	if len(c.data)-c.at < 8 {
		c.fail(errCutShort)
		return 0
	}
	n := math.Float64frombits(binary.BigEndian.Uint64(c.data[c.at:]))
	c.at += 8
	if math.IsNaN(n) || math.IsInf(n, 0) {
		c.fail(errNotReal)
	}
	return n
}
