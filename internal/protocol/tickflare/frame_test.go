package tickflare

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// bytesOf takes a binary message as hex that starts with b1, and any other as it is.
func bytesOf(message string) (data []byte, binary bool) {
	data, err := hex.DecodeString(strings.ReplaceAll(message, " ", ""))
	if err != nil || !strings.HasPrefix(message, "b1") {
		return []byte(message), false
	}
	return data, true
}

func (f *Frame) read(data []byte, binary bool) error {
	if binary {
		return f.ReadBinary(data)
	}
	return f.ReadText(data, nil)
}

var goodFrames = map[string]Frame{
	`pong`: {Kind: Pong},
	`{"t":"welcome","v":3,"you":"p1","seq":4,"tick":0,"tickRate":20,"patchRate":2.5,"c":9,"state":{"a":1},"players":[]}`: {
		Kind: Welcome, Version: 3, You: []byte("p1"), Seq: 4, HasSeq: true, HasTick: true,
		TickRate: 20, PatchRate: 2.5, Body: []byte(`{"a":1}`), Players: []byte(`[]`),
	},
	`{"p":{"seq":[1],"t":["ack"]},"c":7,"new":[{}],"from":0,"tick":3,"seq":2,"t":"patch"}`: {
		Kind: Patch, Seq: 2, Tick: 3, Shown: 7, HasSeq: true, HasTick: true, HasFrom: true, HasShown: true,
		Body: []byte(`{"seq":[1],"t":["ack"]}`),
	},
	`{"t":"state","seq":1,"c":2,"state":null}`:    {Kind: State, Seq: 1, HasSeq: true, Shown: 2, HasShown: true, Body: []byte("null")},
	`{"t":"presence","set":[],"gone":["a"]}`:      {Kind: Presence, Set: []byte(`[]`), Gone: []byte(`["a"]`)},
	`{"t":"ack","id":5,"seq":6}`:                  {Kind: Ack, ID: 5, Seq: 6, HasSeq: true},
	`{"t":"reject","id":5,"reason":"not_yours"}`:  {Kind: Reject, ID: 5, Reason: []byte("not_yours")},
	`{"t":"msg","d":[1],"id":"of no concern"}`:    {Kind: Msg, Body: []byte(`[1]`)},
	`{"t":"error","reason":"invalid_json"}`:       {Kind: Error, Reason: []byte("invalid_json")},
	`{"t":"clock","tick":3,"seq":"of any shape"}`: {},
	`{}`: {},
	"b1 07 ac02 05 ab02 09 01 0161 01 01 0f 02 01 01 0c 01 00 0162 09 3ff8000000000000": {
		Kind: Patch, Binary: true, ForgetKeys: true, Seq: 300, Tick: 5, From: 299, Shown: 9,
		HasSeq: true, HasTick: true, HasFrom: true, HasShown: true,
		Body: []byte("\x01\x01a\x01\x01\x0f\x02\x01\x01\x0c\x01\x00\x01b\x09\x3f\xf8\x00\x00\x00\x00\x00\x00"),
	},
}

var badFrames = []string{
	``, `ping`, `[]`, `{"t":"patch","seq":1,"p":{"a":[1}}`, `{"t":"patch","seq":1}`, `{"t":"patch","p":[]}`,
	`{"t":"patch","seq":-1,"p":{}}`, `{"t":"ack"}`, `{"t":"reject","id":1,"reason":7}`,
	`{"t":"welcome","tickRate":"10"}`, `{"t":"welcome","v":99999999999}`, `{"t":"presence","set":{}}`,
	`{"t":"msg","d":` + strings.Repeat("[", 64) + strings.Repeat("]", 64) + `}`,
	"b1 08 00 00 00 00",                        // unknown flag
	"b1 00 00 00 00 00 00",                     // a byte too many
	"b1 00 8080808080808010 00 00 00",          // 2^53
	"b1 00 808080808080808000 00 00 00",        // a varint of nine bytes
	"b1 00 00 00 ffffffff0f 00",                // more keys than bytes
	"b1 00 00 00 01 01ff 00",                   // a key that is not UTF-8
	"b1 00 00 00 00 01 01 10",                  // unknown tag
	"b1 00 00 00 00 01 01 0b ffffffff0f",       // more elements than bytes
	"b1 00 00 00 00 01 01 0b 01 0e 00",         // a patch inside a value
	"b1 00 00 00 00 01 01 0f 01 01 00 0d",      // an element deleted
	"b1 00 00 00 00 01 01 0f 01 01 01 00",      // an index past the end
	"b1 00 00 00 00 01 01 0f ffffffff0f 00",    // an absurd length
	"b1 00 00 00 00 01 01 09 7ff0000000000000", // infinity
	"b1 00 00 00 00" + strings.Repeat("01 01 0e", 64) + "00",
	"b1 00 00 00 00 01 01" + strings.Repeat("0b 01", 64) + "00",
}

func TestFramesAreReadWithoutAllocating(t *testing.T) {
	// One Frame for all, as a player has, so that what one read leaves behind would show.
	var got Frame
	for message, want := range goodFrames {
		data, binary := bytesOf(message)
		var err error
		if allocations := testing.AllocsPerRun(5, func() { err = got.read(data, binary) }); allocations != 0 {
			t.Errorf("%s: %v allocations, want none", message, allocations)
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: error %v, frame (-want +got):\n%s", message, err, diff)
		}
	}
}

func TestMalformedFramesAreRefused(t *testing.T) {
	for _, message := range badFrames {
		frame := Frame{Kind: Pong}
		if err := frame.read(bytesOf(message)); !errors.Is(err, ErrMalformed) || !cmp.Equal(frame, Frame{}) {
			t.Errorf("%s: got %v and %+v, want ErrMalformed and an empty frame", message, err, frame)
		}
	}
}

func TestABinaryPatchCutAnywhereIsRefused(t *testing.T) {
	data, _ := bytesOf("b1 07 ac02 05 ab02 09 01 0161 02 01 09 3ff8000000000000 00 0162 0a 026869")
	for size := range len(data) + 1 {
		if err := new(Frame).ReadBinary(data[:size]); (err == nil) != (size == len(data)) {
			t.Errorf("%d of %d bytes gave %v", size, len(data), err)
		}
	}
}

func TestKindsAreNamedAsOnTheWire(t *testing.T) {
	for kind := Welcome; kind < Pong; kind++ {
		var frame Frame
		err := frame.ReadText([]byte(`{"t":"`+kind.String()+`","id":1,"p":{}}`), nil)
		if err != nil || frame.Kind != kind {
			t.Errorf("%s was read as %s, with error %v", kind, frame.Kind, err)
		}
	}
	if got := Kind(200).String(); got != "unknown" {
		t.Errorf("Kind(200) is %q, want unknown", got)
	}
}

func addSeeds(f *testing.F, add func(data []byte, binary bool)) {
	f.Helper()
	for message := range goodFrames {
		add(bytesOf(message))
	}
	for _, message := range badFrames {
		add(bytesOf(message))
	}
}

func FuzzReadText(f *testing.F) {
	addSeeds(f, func(data []byte, _ bool) { f.Add(data) })
	f.Fuzz(func(t *testing.T, data []byte) {
		var frame Frame
		if err := frame.ReadText(data, nil); err != nil {
			if !errors.Is(err, ErrMalformed) {
				t.Fatalf("%v is not ErrMalformed", err)
			}
			return
		}
		for _, raw := range [][]byte{data, frame.Body, frame.Players, frame.Set, frame.Gone} {
			if raw != nil && frame.Kind != Pong && !json.Valid(raw) {
				t.Fatalf("accepted %q, which is not JSON", raw)
			}
		}
	})
}

func FuzzReadBinary(f *testing.F) {
	addSeeds(f, func(data []byte, _ bool) { f.Add(data) })
	f.Fuzz(func(t *testing.T, data []byte) {
		var frame Frame
		if frame.ReadBinary(data) != nil {
			return
		}
		d := binaryDecoder{keys: []string{"a", "b"}}
		_, err := d.decode(nil, &frame)
		if err == nil && d.at != len(frame.Body) {
			t.Fatalf("the decoder read %d of %d bytes", d.at, len(frame.Body))
		}
		if err != nil && !errors.Is(err, ErrOutOfStep) && len(data) < MaxKeys/2 {
			t.Fatalf("the decoder refused what ReadBinary accepted: %v", err)
		}
	})
}
