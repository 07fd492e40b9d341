// Package codec turns MessagePack and CBOR into JSON and back, so that the rest of Roomscope knows only JSON.
//
// The libraries read and write each value. Lists and maps are walked here, because the libraries' own trees lose the
// order of keys, on which a message's kind and some servers depend.
package codec

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/protocol/jsonscan"
)

// MaxJSONBytes bounds a message's JSON form, which may be several times the size of the message.
const MaxJSONBytes = 32 << 20

// ErrOverLimit marks a message that is too deep or too large. Any other error means that it is not in the encoding.
var ErrOverLimit = errors.New("over the limit")

var (
	errTooDeep  = fmt.Errorf("a message's nesting is %w of %d levels", ErrOverLimit, jsonscan.MaxDepth)
	errTooLarge = fmt.Errorf("a message's JSON form is %w of %d MiB", ErrOverLimit, MaxJSONBytes>>20)
	errTrailing = errors.New("there are bytes after the value")
	errKey      = errors.New("a map's key is a list, a map or bytes")
)

// bytesKey is the only key of an object that stands for bytes, which JSON lacks.
const bytesKey = "$hex"

// Codec is one encoding.
type Codec struct {
	Name string
	format
}

// format is what differs between the encodings.
type format interface {
	// check refuses data that read could not walk safely.
	check(data []byte) error
	// read appends the first value of data to out as JSON, unless it is a list or a map, of which it reads the head.
	read(out, data []byte) (json []byte, opened head, rest []byte, err error)
	// appendHead begins a list or a map.
	appendHead(out []byte, opened head) []byte
	// appendScalar takes nil, a bool, a string, a []byte, an int64, a uint64 or a float64.
	appendScalar(out []byte, value any) ([]byte, error)
}

// head is the start of a list or a map. The zero value is neither.
type head struct {
	brackets string
	// length counts items or pairs, or is untilBreak.
	length int
}

const (
	list   = "[]"
	object = "{}"
	// untilBreak is the length of a CBOR list or map that ends with breakByte.
	untilBreak = -1
	breakByte  = 0xff
)

// Named returns the codec for a scenario's encoding, or nil for JSON.
func Named(name string) *Codec {
	switch name {
	case "msgpack":
		return &Codec{name, messagePack{}}
	case "cbor":
		return &Codec{name, cborFormat{}}
	}
	return nil
}

// Decode writes a message as JSON, reusing the room in buffer. The message must be exactly one value.
func (c *Codec) Decode(buffer, data []byte) ([]byte, error) {
	if err := c.check(data); err != nil {
		return nil, err
	}
	json, rest, err := c.decodeValue(buffer[:0], data, 0)
	if err == nil && len(rest) > 0 {
		return nil, errTrailing
	}
	return json, err
}

func (c *Codec) decodeValue(out, data []byte, depth int) (json, rest []byte, err error) {
	out, opened, data, err := c.read(out, data)
	switch {
	case err != nil:
		return nil, nil, err
	case len(out) > MaxJSONBytes:
		return nil, nil, errTooLarge
	case opened.brackets == "":
		return out, data, nil
	case depth == jsonscan.MaxDepth:
		return nil, nil, errTooDeep
	}
	out = append(out, opened.brackets[0])
	for i := 0; i != opened.length; i++ {
		if opened.length == untilBreak && data[0] == breakByte {
			data = data[1:]
			break
		}
		if i > 0 {
			out = append(out, ',')
		}
		if opened.brackets == object {
			if out, data, err = c.decodeKey(out, data); err != nil {
				return nil, nil, err
			}
		}
		if out, data, err = c.decodeValue(out, data, depth+1); err != nil {
			return nil, nil, err
		}
	}
	return append(out, opened.brackets[1]), data, nil
}

// decodeKey writes a key and its colon. A key such as a number becomes a text.
func (c *Codec) decodeKey(out, data []byte) (json, rest []byte, err error) {
	start := len(out)
	out, opened, data, err := c.read(out, data)
	switch {
	case err != nil:
		return nil, nil, err
	case opened.brackets != "" || out[start] == '{':
		return nil, nil, errKey
	case out[start] != '"':
		out = gjson.AppendJSONString(out[:start], string(out[start:]))
	}
	return append(out, ':'), data, nil
}

func appendBytes(out, data []byte) []byte {
	out = append(out, `{"`+bytesKey+`":"`...)
	return append(hex.AppendEncode(out, data), `"}`...)
}

// appendFloat writes null for what JSON has no number for, as JavaScript does.
func appendFloat(out []byte, value float64) []byte {
	size := math.Abs(value)
	switch {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return append(out, "null"...)
	case size >= 1e21 || size != 0 && size < 1e-6:
		return strconv.AppendFloat(out, value, 'e', -1, 64)
	}
	return strconv.AppendFloat(out, value, 'f', -1, 64)
}

// appendTime writes a time as JavaScript writes a Date.
func appendTime(out []byte, value time.Time) []byte {
	return value.UTC().AppendFormat(out, `"2006-01-02T15:04:05.000Z"`)
}

// Encode writes valid JSON in the encoding.
func (c *Codec) Encode(json []byte) ([]byte, error) {
	return c.encodeValue(nil, gjson.ParseBytes(json), 0)
}

func (c *Codec) encodeValue(out []byte, value gjson.Result, depth int) (_ []byte, err error) {
	switch value.Type {
	case gjson.Number:
		return c.appendScalar(out, numberOf(value))
	case gjson.JSON:
	default:
		return c.appendScalar(out, value.Value())
	}
	if depth == jsonscan.MaxDepth {
		return nil, errTooDeep
	}
	opened := head{brackets: list}
	if value.IsObject() {
		opened.brackets = object
	}
	var members []gjson.Result
	for key, member := range value.ForEach {
		if opened.brackets == object {
			members = append(members, key)
		}
		members = append(members, member)
		opened.length++
	}
	if opened == (head{object, 1}) && members[0].Str == bytesKey {
		data, err := hex.DecodeString(members[1].String())
		if err != nil {
			return nil, errors.New(bytesKey + " takes pairs of hexadecimal digits")
		}
		return c.appendScalar(out, data)
	}
	out = c.appendHead(out, opened)
	for _, member := range members {
		if out, err = c.encodeValue(out, member, depth+1); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// numberOf makes a float of a whole number past 32 bits, such as a time, since some JavaScript libraries read a 64-bit
// integer as a BigInt. One that a float cannot hold stays whole.
func numberOf(value gjson.Result) any {
	const exactInFloat = 1 << 53
	number := value.Num
	if number == math.Trunc(number) && number >= math.MinInt32 && number <= math.MaxUint32 {
		return int64(number)
	}
	if math.Abs(number) >= exactInFloat {
		if whole, err := strconv.ParseUint(value.Raw, 10, 64); err == nil {
			return whole
		}
		if whole, err := strconv.ParseInt(value.Raw, 10, 64); err == nil {
			return whole
		}
	}
	return number
}
