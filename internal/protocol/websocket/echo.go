package websocket

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/protocol"
	"github.com/roomscope/roomscope/internal/swarm"
)

var idInNumber = regexp.MustCompile(`[\d}]\{id\}|\{id\}[\d{]`)

// awaited is a command that has no answer yet.
type awaited struct {
	id uint64
	*protocol.Reply
	send *protocol.Send
	// sent is the message, and digits its id. They are kept only if the answer may repeat a text of it.
	sent, digits string
}

func await(send *protocol.Send, command swarm.Command) awaited {
	a := awaited{id: command.ID, Reply: send.Reply, send: send}
	if a.IDAt != "" && !send.Binary {
		plain, _ := command.Plain()
		a.sent = protocol.AsString(plain)
		a.digits = strconv.FormatUint(command.ID, 10)
	}
	return a
}

// isEchoedBy reports whether a value is the command's id, or the words of the message that hold it, such as c12.
func (a awaited) isEchoedBy(echoed gjson.Result) bool {
	if a.send.Binary {
		// The id went as one byte.
		return isNumber(echoed) && echoed.Uint()%256 == a.id%256
	}
	if isNumber(echoed) && !a.send.IDInNumber {
		// Any other number that the message holds is not its id.
		return echoed.Uint() == a.id
	}
	text := echoed.Raw
	if echoed.Type == gjson.String {
		text = echoed.Str
	}
	return text == a.digits || strings.Contains(text, a.digits) && hasWords(a.sent, text)
}

func isNumber(value gjson.Result) bool {
	return value.Type == gjson.Number || value.Str != "" && strings.Trim(value.Str, "0123456789") == ""
}

// hasWords reports whether text has words with no letter or digit on either side.
func hasWords(text, words string) bool {
	joins := func(at int) bool {
		return at >= 0 && at < len(text) && (unicode.IsLetter(rune(text[at])) || unicode.IsDigit(rune(text[at])))
	}
	for from := 0; ; from++ {
		skipped := strings.Index(text[from:], words)
		if skipped < 0 {
			return false
		}
		from += skipped
		if !joins(from-1) && !joins(from+len(words)) {
			return true
		}
	}
}
