package infer

import (
	"github.com/roomscope/roomscope/internal/protocol/codec"
	"github.com/roomscope/roomscope/internal/recorder/tape"
)

// decoder names the encoding of a game's binary messages, or is empty.
type decoder string

// decoderFor returns the encoding under which nearly every binary message is a list or a set of keys.
func decoderFor(events []tape.Event) decoder {
	const nearlyAll = 0.9
	binary := filter(events, func(event tape.Event) bool { return event.Binary })
	for _, candidate := range []decoder{"msgpack", "cbor"} {
		read := filter(binary, func(event tape.Event) bool {
			_, ok := candidate.read(event.Data)
			return ok
		})
		if len(read) > 0 && float64(len(read)) >= nearlyAll*float64(len(binary)) {
			return candidate
		}
	}
	return ""
}

func (d decoder) read(data []byte) (json string, ok bool) {
	if d == "" {
		return "", false
	}
	decoded, err := codec.Named(string(d)).Decode(nil, data)
	return string(decoded), err == nil && len(decoded) > 0 && (decoded[0] == '{' || decoded[0] == '[')
}
