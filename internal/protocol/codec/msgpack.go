package codec

import (
	"strconv"
	"unsafe"

	"github.com/tidwall/gjson"
	"github.com/tinylib/msgp/msgp"
)

type messagePack struct{}

// check has nothing to do, since the library checks each value as it is read.
func (messagePack) check([]byte) error { return nil }

func (messagePack) read(out, data []byte) (json []byte, opened head, rest []byte, err error) {
	switch msgp.NextType(data) {
	case msgp.MapType:
		length, rest, err := msgp.ReadMapHeaderBytes(data)
		return out, head{object, int(length)}, rest, err
	case msgp.ArrayType:
		length, rest, err := msgp.ReadArrayHeaderBytes(data)
		return out, head{list, int(length)}, rest, err
	}
	json, rest, err = readPackedScalar(out, data)
	return json, head{}, rest, err
}

func readPackedScalar(out, data []byte) (json, rest []byte, err error) {
	switch msgp.NextType(data) {
	case msgp.StrType:
		text, rest, err := msgp.ReadStringZC(data)
		return gjson.AppendJSONString(out, unsafe.String(unsafe.SliceData(text), len(text))), rest, err
	case msgp.BinType:
		value, rest, err := msgp.ReadBytesZC(data)
		return appendBytes(out, value), rest, err
	case msgp.IntType:
		value, rest, err := msgp.ReadInt64Bytes(data)
		return strconv.AppendInt(out, value, 10), rest, err
	case msgp.UintType:
		value, rest, err := msgp.ReadUint64Bytes(data)
		return strconv.AppendUint(out, value, 10), rest, err
	case msgp.Float32Type, msgp.Float64Type:
		value, rest, err := msgp.ReadFloat64Bytes(data)
		return appendFloat(out, value), rest, err
	case msgp.BoolType:
		value, rest, err := msgp.ReadBoolBytes(data)
		return strconv.AppendBool(out, value), rest, err
	case msgp.NilType:
		return append(out, "null"...), data[1:], nil
	}
	return readExtension(out, data)
}

// packedUndefined is how the JavaScript libraries msgpackr and notepack write undefined.
const packedUndefined = "\xd4\x00\x00"

// readExtension writes a time as a text, and any other extension as its bytes, head and all.
func readExtension(out, data []byte) (json, rest []byte, err error) {
	if rest, err = msgp.Skip(data); err != nil {
		return nil, nil, err
	}
	whole := data[:len(data)-len(rest)]
	if string(whole) == packedUndefined {
		return append(out, "null"...), rest, nil
	}
	if value, _, err := msgp.ReadTimeBytes(whole); err == nil {
		return appendTime(out, value), rest, nil
	}
	return appendBytes(out, whole), rest, nil
}

func (messagePack) appendHead(out []byte, opened head) []byte {
	if opened.brackets == object {
		return msgp.AppendMapHeader(out, uint32(opened.length))
	}
	return msgp.AppendArrayHeader(out, uint32(opened.length))
}

func (messagePack) appendScalar(out []byte, value any) ([]byte, error) {
	// The unsigned forms are the shorter ones, and those that a game's own client sends.
	if whole, ok := value.(int64); ok && whole >= 0 {
		value = uint64(whole)
	}
	return msgp.AppendIntf(out, value)
}
