// Package websocket speaks any game's own protocol, as the scenario describes it.
package websocket

import (
	"encoding/hex"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/protocol"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/scenarios"
)

// game is what a scenario says about its game's messages.
type game struct {
	joined *template.Pattern
	// reply is for the sends that have none of their own.
	reply          *protocol.Reply
	kindAt, tickAt string
	relay          bool
}

// New implements protocol.New.
func New(c protocol.Compiler, scenario *scenarios.Scenario) protocol.Protocol {
	return &game{
		joined: c.Pattern("joined", scenario.Joined),
		reply:  compileReply(c, "reply", scenario.Reply),
		kindAt: template.JSONPath(scenario.KindAt),
		tickAt: template.JSONPath(scenario.TickAt),
		relay:  scenario.Relay,
	}
}

func (*game) Role() swarm.Role { return swarm.Role{} }

// SeesCrosstalk needs relay, since only a stamp says which room a message came from.
func (g *game) SeesCrosstalk() bool { return g.relay }

func (g *game) NewClient(seat protocol.Seat, script protocol.Script) protocol.Client {
	return &client{game: g, script: script, readsBinary: seat.ReadsBinary}
}

func (g *game) CompileSend(c protocol.Compiler, at string, step scenarios.Step) *protocol.Send {
	send := &protocol.Send{Reply: g.replyTo(c, at, step)}
	value := gjson.ParseBytes(step.Send)
	switch {
	case step.SendHex != "":
		send.Binary = true
		send.Fill = compileHex(c, at+".sendHex", step.SendHex)
	case value.Type == gjson.String:
		send.Fill = c.Text(at+".send", value.Str).Bytes
	default:
		send.Fill = c.JSON(at+".send", step.Send).Fill
	}
	return send
}

// replyTo returns the step's own reply, or else the scenario's if that applies: to any send
// that holds {id}, and, when it looks for no id, to every other send outside onOpen.
func (g *game) replyTo(c protocol.Compiler, at string, step scenarios.Step) *protocol.Reply {
	hasID := strings.Contains(string(step.Send)+step.SendHex, "{id}")
	if own := compileReply(c, at+".reply", step.Reply); own != nil {
		if own.IDAt != "" && !hasID {
			c.Fail(at+".reply", errors.New("idAt needs {id} in the send"))
		}
		return own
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
	return &protocol.Reply{IDAt: template.JSONPath(source.IDAt), When: c.Pattern(at+".when", source.When)}
}

var (
	placeholder = regexp.MustCompile(`\{[^}]*\}`)
	notHex      = regexp.MustCompile(`[^\s0-9a-fA-F]`)
)

func compileHex(c protocol.Compiler, at, source string) func(*template.Scope) ([]byte, error) {
	if notHex.MatchString(placeholder.ReplaceAllString(source, "")) {
		c.Fail(at, errors.New("sendHex takes pairs of hexadecimal digits, spaces and placeholders"))
	}
	text := c.Text(at, source)
	return func(scope *template.Scope) ([]byte, error) {
		digits, err := text.Fill(scope, hexDigits)
		if err != nil {
			return nil, err
		}
		return hex.DecodeString(strings.Join(strings.Fields(digits), ""))
	}
}

// hexDigits writes a number as one byte and a stamp as its text. Any other value is taken to be hex already.
func hexDigits(_ string, value template.Value) string {
	if number, err := strconv.ParseInt(value.Text, 10, 64); err == nil && value.IsJSON {
		return hex.EncodeToString([]byte{byte(number)})
	}
	if strings.HasPrefix(value.Text, protocol.StampPrefix) {
		return hex.EncodeToString([]byte(value.Text))
	}
	return value.Text
}
