package codec

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/roomscope/roomscope/internal/protocol/jsonscan"
)

func decodeHex(name, digits string) (string, error) {
	data, _ := hex.DecodeString(digits)
	decoded, err := Named(name).Decode(nil, data)
	return string(decoded), err
}

func TestValuesGoBothWays(t *testing.T) {
	zeros := strings.Repeat("00", 300)
	for _, test := range []struct{ json, msgpack, cbor string }{
		{`{"z":1,"a":[true,null]}`, "82a17a01a16192c3c0", "a2617a01616182f5f6"},
		{`[200,-1,1.5]`, "93ccc8ffcb3ff8000000000000", "8318c820fb3ff8000000000000"},
		{`"é\""`, "a3c3a922", "63c3a922"},
		{`{"$hex":"01ff"}`, "c40201ff", "4201ff"},
		{`4294967296`, "cb41f0000000000000", "fb41f0000000000000"},
		{`18446744073709551615`, "cfffffffffffffffff", "1bffffffffffffffff"},
		{`[{},[]]`, "928090", "82a080"},
		{"[0" + strings.Repeat(",0", 299) + "]", "dc012c" + zeros, "99012c" + zeros},
	} {
		for name, digits := range map[string]string{"msgpack": test.msgpack, "cbor": test.cbor} {
			if got, err := Named(name).Encode([]byte(test.json)); hex.EncodeToString(got) != digits {
				t.Errorf("%s writes %s as %x (%v), want %s", name, test.json, got, err, digits)
			}
			if got, err := decodeHex(name, digits); got != test.json {
				t.Errorf("%s reads %s as %s (%v), want %s", name, digits, got, err, test.json)
			}
		}
	}
}

func TestWhatJSONLacksIsRead(t *testing.T) {
	for _, test := range []struct{ name, digits, want string }{
		{"msgpack", "8107ca7fc00000", `{"7":null}`},
		{"msgpack", "92d6ff514b67b0d40000", `["2013-03-21T20:04:00.000Z",null]`},
		{"msgpack", "92d40307d5050102", `[{"$hex":"d40307"},{"$hex":"d5050102"}]`},
		{"cbor", "bf079f01f7ff6161f97c00ff", `{"7":[1,null],"a":null}`},
		{"cbor", "d9d9f782c11a514b67b0d901028101", `["2013-03-21T20:04:00.000Z",[1]]`},
		{"cbor", "c249010000000000000000", `18446744073709551616`},
	} {
		if got, err := decodeHex(test.name, test.digits); got != test.want {
			t.Errorf("%s reads %s as %s (%v), want %s", test.name, test.digits, got, err, test.want)
		}
	}
}

func TestLimits(t *testing.T) {
	for name, lists := range map[string]struct{ one, huge string }{
		"msgpack": {"\x91", "\xc6\x01\x00\x00\x00"}, "cbor": {"\x81", "\x5a\x01\x00\x00\x00"},
	} {
		codec := Named(name)
		if _, err := codec.Decode(nil, []byte(strings.Repeat(lists.one, jsonscan.MaxDepth)+"\x01")); err != nil {
			t.Errorf("%s at the limit: %v", name, err)
		}
		tooDeep := []byte(strings.Repeat(lists.one, jsonscan.MaxDepth+1) + "\x01")
		tooLarge := append([]byte(lists.huge), make([]byte, 1<<24)...)
		for _, data := range [][]byte{tooDeep, tooLarge} {
			if _, err := codec.Decode(nil, data); !errors.Is(err, ErrOverLimit) {
				t.Errorf("%s, %d bytes: %v", name, len(data), err)
			}
		}
		for _, digits := range []string{"", "0101", "ddffffffff", "9affffffff", "c1"} {
			if got, err := decodeHex(name, digits); err == nil || errors.Is(err, ErrOverLimit) {
				t.Errorf("%s reads %q as %s (%v)", name, digits, got, err)
			}
		}
	}
}

func TestAnyBytesGiveJSONOrAnError(t *testing.T) {
	start := []byte("\x93\x83\x81\xa1\x61\xbf\x9f\xd4\xd8\xc7\xc1\x00\x01\xff")
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(start), rapid.Byte()), 0, 12).Draw(t, "data")
		for _, name := range []string{"msgpack", "cbor"} {
			for end := range len(data) + 1 {
				if got, err := Named(name).Decode(nil, bytes.Clone(data[:end])); err == nil && !json.Valid(got) {
					t.Fatalf("%s reads %x as %s", name, data[:end], got)
				}
			}
		}
	})
}
