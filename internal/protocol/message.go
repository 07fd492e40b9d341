package protocol

import (
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/template"
)

const (
	// HexPrefix begins a binary message as patterns and traces see it.
	HexPrefix = "hex:"
	// StampPrefix begins the value of {stamp}.
	StampPrefix = "rs-"
)

// AsString returns bytes as a string without copying them. Whatever outlives the bytes must be cloned.
func AsString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

var reasonPaths = []string{"reason", "error.message", "error", "message", "code", "payload.message", "data.message"}

// ReasonOf copies the reason out of a refusal, or the whole message if it has none in a usual place.
func ReasonOf(message gjson.Result) string {
	if message.IsObject() {
		for _, path := range reasonPaths {
			if reason := message.Get(path); reason.Type == gjson.String {
				return strings.Clone(reason.Str)
			}
		}
	}
	return strings.Clone(template.ValueOf(message).Text)
}
