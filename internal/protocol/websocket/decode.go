package websocket

import (
	"cmp"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/protocol"
	"github.com/roomscope/roomscope/internal/protocol/codec"
	"github.com/roomscope/roomscope/internal/protocol/jsonscan"
	"github.com/roomscope/roomscope/internal/swarm"
)

// decode turns a message into what patterns see: JSON, or else a text. opaque is set for bytes that are neither.
func (c *client) decode(p *swarm.Player, data []byte, binary bool) (message gjson.Result, opaque bool, err error) {
	if binary {
		return c.decodeBinary(p, data)
	}
	text := protocol.AsString(data)
	start := strings.TrimLeft(text, " \t\r\n")
	if start == "" || start[0] != '{' && start[0] != '[' {
		return afterPrefix(p, data), false, nil
	}
	// A game may send any text, so only absurd nesting is a bad frame.
	err = p.Memo().Check(data)
	if errors.Is(err, jsonscan.ErrTooDeep) {
		return gjson.Result{}, false, err
	}
	return template.Message(text, err == nil), false, nil
}

// afterPrefix finds the JSON in a text such as 42["move",{}]. Any other is taken as a text.
func afterPrefix(p *swarm.Player, data []byte) gjson.Result {
	text := protocol.AsString(data)
	start := template.JSONStart(text)
	if start < 0 || p.Memo().Check(data[start:]) != nil {
		return template.Message(text, false)
	}
	p.Decoded(data[start:])
	return template.Prefixed(text, start)
}

func (c *client) decodeBinary(p *swarm.Player, data []byte) (message gjson.Result, opaque bool, err error) {
	if c.game.codec != nil {
		json, err := c.game.codec.Decode(c.converted, data)
		if errors.Is(err, codec.ErrOverLimit) {
			return gjson.Result{}, true, err
		}
		if err == nil {
			c.converted = json
			p.Decoded(json)
			if message = gjson.Parse(protocol.AsString(json)); message.Type != gjson.JSON {
				message = template.Message(template.ValueOf(message).Text, false)
			}
			return message, false, nil
		}
	}
	if c.readsBinary {
		c.converted = hex.AppendEncode(append(c.converted[:0], template.HexPrefix...), data)
		data = c.converted
	}
	return template.Message(protocol.AsString(data), false), true, nil
}

var kindKeys = []string{"type", "t", "op", "kind", "event", "action"}

// kindOf names a message for the traffic table. The name shares the message's bytes.
func kindOf(message gjson.Result, kindAt string) string {
	switch {
	case message.Type != gjson.JSON:
		return cmp.Or(firstWord(message.Str), "text")
	case kindAt != "":
		return cmp.Or(template.ValueOf(message.Get(kindAt)).Text, firstWord(message.Str), "other")
	case template.HasPrefix(message):
		return cmp.Or(firstWord(message.Str), eventName(message), kindByKeys(message))
	}
	return kindByKeys(message)
}

// firstWord is empty if the text does not begin with a short one.
func firstWord(text string) string {
	const longestWord = 16
	end := strings.IndexFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' })
	if end < 0 {
		end = len(text)
	}
	if end > longestWord {
		return ""
	}
	return text[:end]
}

// eventName is the text that a list begins with, as in Socket.IO. What its acknowledgements begin with is data.
func eventName(message gjson.Result) string {
	if strings.HasPrefix(message.Str, "43") {
		return "ack"
	}
	if !message.IsArray() {
		return ""
	}
	return message.Get("0").Str
}

func kindByKeys(message gjson.Result) (kind string) {
	message.ForEach(func(key, value gjson.Result) bool {
		// A number at "t" is a time or a tick, not a kind.
		isName := value.Type == gjson.String || value.Type == gjson.Number && key.Str != "t"
		if isName && slices.Contains(kindKeys, key.Str) {
			kind = template.ValueOf(value).Text
			return false
		}
		if kind == "" {
			kind = key.Str
		}
		return true
	})
	return cmp.Or(kind, "json")
}
