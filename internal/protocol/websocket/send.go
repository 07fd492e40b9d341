package websocket

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/protocol"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/scenarios"
)

func (g *game) CompileSend(c protocol.Compiler, at string, step scenarios.Step) *protocol.Send {
	send := &protocol.Send{}
	value := gjson.ParseBytes(step.Send)
	var prefix string
	// mayBeJSON is set for a list or an object, and for a placeholder that stands alone, which may give one.
	mayBeJSON := value.Type == gjson.JSON
	switch {
	case step.SendHex != "":
		send.Binary = true
		send.Fill = c.Hex(at+".sendHex", step.SendHex)
	case value.Type == gjson.String:
		text := c.Text(at+".send", value.Str)
		send.Fill = text.Bytes
		mayBeJSON = text.IsOnePlaceholder()
	default:
		send.Fill = c.JSON(at+".send", step.Send).Fill
	}
	switch {
	case step.Prefix != "" && g.codec != nil:
		c.Fail(at+".prefix", fmt.Errorf("prefix is for JSON, and does not go with encoding: %s", g.codec.Name))
	case step.Prefix != "" && !mayBeJSON:
		c.Fail(at+".prefix", errors.New("prefix goes before a list or a set of keys; in a text, write it in the text"))
	case g.codec != nil && (mayBeJSON || step.Send != nil && value.Type != gjson.String):
		send.Encode = g.encoder(value.Type == gjson.String)
	case mayBeJSON:
		prefix = cmp.Or(step.Prefix, g.prefix)
	}
	if prefix != "" {
		send.Fill = withPrefix(c.Text(at+".prefix", prefix), send.Fill)
	}
	written := prefix + string(step.Send) + step.SendHex
	send.IDInNumber = idInNumber.Match(step.Send)
	send.Reply = g.replyTo(c, at, step, written)
	return send
}

// isListOrObject reports whether a filled send is one.
func isListOrObject(data []byte) bool {
	return len(data) > 0 && (data[0] == '[' || data[0] == '{') && json.Valid(data)
}

type filler = func(*template.Scope) ([]byte, error)

func withPrefix(prefix *template.Text, fill filler) filler {
	return func(scope *template.Scope) ([]byte, error) {
		body, err := fill(scope)
		if err != nil || !isListOrObject(body) {
			return body, err
		}
		start, err := prefix.Bytes(scope)
		return append(start, body...), err
	}
}

// encoder returns a Send's Encode. A send that is written as a text stays one unless it gives a list or an object.
func (g *game) encoder(isText bool) func(*swarm.Command) error {
	return func(command *swarm.Command) error {
		if isText && !isListOrObject(command.Data) {
			return nil
		}
		encoded, err := g.codec.Encode(command.Data)
		if err != nil {
			return fmt.Errorf("%w, so %w", err, template.ErrUnsendable)
		}
		command.JSON = command.Data
		command.Data = encoded
		command.Binary = true
		return nil
	}
}

// replyTo returns the step's own reply, or else the scenario's if that applies: to any send
// that holds {id}, and, when it looks for no id, to every other send outside onOpen.
// written is all that the step sends, as the scenario has it.
func (g *game) replyTo(c protocol.Compiler, at string, step scenarios.Step, written string) *protocol.Reply {
	hasID := strings.Contains(written, "{id}")
	if own := compileReply(c, at+".reply", step.Reply); own != nil {
		if own.IDAt != "" && !hasID {
			c.Fail(at+".reply", errors.New("idAt needs {id} in the send"))
		}
		return own
	}
	// Where messages have a prefix, a number alone is the transport's, such as a pong, and the game does not answer it.
	if g.prefix != "" && strings.Trim(written, `"0123456789`) == "" {
		return nil
	}
	if hasID || g.reply != nil && g.reply.IDAt == "" && !strings.Contains(at, "onOpen") {
		return g.reply
	}
	return nil
}

func compileReply(c protocol.Compiler, at string, source *scenarios.Reply) *protocol.Reply {
	if source == nil {
		return nil
	}
	if source.IDAt == "" && source.When == nil {
		c.Fail(at, errors.New("reply needs idAt or when"))
	}
	idAt := template.JSONPath(c.Fixed(at+".idAt", source.IDAt))
	return &protocol.Reply{IDAt: idAt, When: c.Pattern(at+".when", source.When)}
}
