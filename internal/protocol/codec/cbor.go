package codec

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/protocol/jsonscan"
)

type cborFormat struct{}

// The top three bits of a value's first byte are its major type.
const (
	majorBits = 0xe0
	majorList = 0x80
	majorMap  = 0xa0
	majorTag  = 0xc0
	// lastKnownTag ends the tags of times and of large numbers.
	lastKnownTag = 3
)

// The options are constants within the library's bounds, so there is no error.
var cborReader, _ = cbor.DecOptions{
	MaxNestedLevels: jsonscan.MaxDepth, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32,
	UTF8: cbor.UTF8DecodeInvalid, BigIntDec: cbor.BigIntDecodePointer,
}.DecMode()

func (cborFormat) check(data []byte) error {
	err := cborReader.Wellformed(data)
	if _, tooDeep := errors.AsType[*cbor.MaxNestedLevelError](err); tooDeep {
		return errTooDeep
	}
	return err
}

func (cborFormat) read(out, data []byte) (json []byte, opened head, rest []byte, err error) {
	argument, rest := readArgument(data)
	// Any other tag only says what its value is for.
	for data[0]&majorBits == majorTag && (argument > lastKnownTag || argument < 0) {
		data = rest
		argument, rest = readArgument(data)
	}
	switch data[0] & majorBits {
	case majorList:
		return out, head{list, argument}, rest, nil
	case majorMap:
		return out, head{object, argument}, rest, nil
	}
	var value any
	rest, err = cborReader.UnmarshalFirst(data, &value)
	return appendCBORScalar(out, value), head{}, rest, err
}

// readArgument reads the number in the head of a well-formed value: a length or a tag.
func readArgument(data []byte) (argument int, rest []byte) {
	const firstLong, indefinite = 24, 31
	short := int(data[0] &^ majorBits)
	switch {
	case short < firstLong:
		return short, data[1:]
	case short == indefinite:
		return untilBreak, data[1:]
	}
	end := 1 + 1<<(short-firstLong)
	for _, digit := range data[1:end] {
		argument = argument<<8 | int(digit)
	}
	return argument, data[end:]
}

func appendCBORScalar(out []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		return gjson.AppendJSONString(out, value)
	case []byte:
		return appendBytes(out, value)
	case float64:
		return appendFloat(out, value)
	case time.Time:
		return appendTime(out, value)
	case bool, int64, uint64:
		return fmt.Append(out, value)
	case *big.Int:
		// Writing a huge number in decimal takes seconds.
		const mostBits = 1024
		if value.BitLen() > mostBits {
			return appendBytes(out, value.Bytes())
		}
		return value.Append(out, 10)
	}
	return append(out, "null"...)
}

// appendHead writes the length as a number, whose head differs only in its major type.
func (cborFormat) appendHead(out []byte, opened head) []byte {
	written, _ := cbor.Marshal(opened.length) // A number is never refused.
	if opened.brackets == object {
		written[0] |= majorMap
	} else {
		written[0] |= majorList
	}
	return append(out, written...)
}

func (cborFormat) appendScalar(out []byte, value any) ([]byte, error) {
	written, err := cbor.Marshal(value)
	return append(out, written...), err
}
