package tickflare

import (
	"fmt"

	"github.com/roomscope/roomscope/internal/protocol/jsonscan"
)

const binaryMagic = 0xb1

const (
	flagFrom = 1 << iota
	flagShown
	flagForgetKeys
	knownFlags = flagFrom | flagShown | flagForgetKeys
)

const (
	tagNull = iota
	tagFalse
	tagTrue
	tagWhole
	tagNegativeWhole
	tagTenths
	tagNegativeTenths
	tagHundredths
	tagNegativeHundredths
	tagFloat
	tagString
	tagArray
	tagObject
	tagDelete
	tagPatch
	tagArrayPatch
)

var (
	errNotPatch = fmt.Errorf("%w: binary message that is not a b1 patch", ErrMalformed)
	errFlags    = fmt.Errorf("%w: binary patch with unknown flags", ErrMalformed)
	errTag      = fmt.Errorf("%w: binary patch with an unknown or misplaced tag", ErrMalformed)
	errTooDeep  = fmt.Errorf("%w: binary patch nested more than %d deep", ErrMalformed, jsonscan.MaxDepth)
	errTrailing = fmt.Errorf("%w: bytes after the end of a binary patch", ErrMalformed)
)

// ReadBinary reads a binary message, which is always a patch. It checks the structure of all of
// it without allocating; only a View can check its key numbers. After an error the Frame is empty.
func (f *Frame) ReadBinary(data []byte) error {
	c := cursor{data: data}
	if c.byte() != binaryMagic {
		c.fail(errNotPatch)
	}
	flags := c.byte()
	if flags&^knownFlags != 0 {
		c.fail(errFlags)
	}
	*f = Frame{
		Kind: Patch, Binary: true, ForgetKeys: flags&flagForgetKeys != 0,
		HasSeq: true, HasTick: true, HasFrom: flags&flagFrom != 0, HasShown: flags&flagShown != 0,
	}
	f.Seq = c.varint()
	f.Tick = c.varint()
	if f.HasFrom {
		f.From = c.varint()
	}
	if f.HasShown {
		f.Shown = c.varint()
	}
	f.Body = data[c.at:]
	err := checkBinaryBody(f.Body)
	if c.err != nil {
		err = c.err
	}
	if err != nil {
		*f = Frame{}
	}
	return err
}

// checkBinaryBody checks a frame's new keys and its patch.
func checkBinaryBody(body []byte) error {
	c := cursor{data: body}
	for n := c.count(); n > 0 && c.err == nil; n-- {
		c.text()
	}
	c.skipEntry(tagPatch, 0)
	if c.at != len(body) {
		c.fail(errTrailing)
	}
	return c.err
}

// skipEntry skips what follows the tag of an entry that is not a deletion.
func (c *cursor) skipEntry(tag byte, depth int) {
	switch tag {
	case tagPatch:
		for n := c.enter(depth); n > 0 && c.err == nil; n-- {
			c.skipKey()
			if tag := c.byte(); tag != tagDelete {
				c.skipEntry(tag, depth+1)
			}
		}
	case tagArrayPatch:
		length := c.varint()
		if length > MaxArrayLength {
			c.fail(errArrayLength)
		}
		for n := c.enter(depth); n > 0 && c.err == nil; n-- {
			if c.varint() >= length {
				c.fail(errIndex)
			}
			c.skipEntry(c.byte(), depth+1)
		}
	default:
		c.skipValue(tag, depth)
	}
}

func (c *cursor) skipValue(tag byte, depth int) {
	switch tag {
	case tagNull, tagFalse, tagTrue:
	case tagWhole, tagNegativeWhole, tagTenths, tagNegativeTenths, tagHundredths, tagNegativeHundredths:
		c.varint()
	case tagFloat:
		c.float()
	case tagString:
		c.text()
	case tagArray, tagObject:
		for n := c.enter(depth); n > 0 && c.err == nil; n-- {
			if tag == tagObject {
				c.skipKey()
			}
			c.skipValue(c.byte(), depth+1)
		}
	default:
		c.fail(errTag)
	}
}

// enter reads the count of a container that lies inside depth others.
func (c *cursor) enter(depth int) int {
	if depth >= jsonscan.MaxDepth {
		c.fail(errTooDeep)
	}
	return c.count()
}

func (c *cursor) skipKey() {
	if c.varint() == 0 {
		c.text()
	}
}
