package websocket

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/protocol"
	"github.com/roomscope/roomscope/internal/protocol/jsonscan"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

type client struct {
	game        *game
	script      protocol.Script
	readsBinary bool
	// awaited holds the commands that have no answer yet, oldest first.
	awaited []awaited
	// hexed is reused for each binary message.
	hexed []byte
}

type awaited struct {
	id uint64
	*protocol.Reply
}

func (*client) Prepare(context.Context, *swarm.Player) error { return nil }

func (c *client) Address() (wsclient.Address, error) {
	c.script.Lock()
	defer c.script.Unlock()
	path, err := c.script.Path()
	if err != nil {
		return wsclient.Address{}, err
	}
	return c.script.AddressOf(path)
}

func (c *client) Opened(p *swarm.Player) {
	c.awaited = c.awaited[:0]
	c.script.Open(p)
	if c.game.joined == nil {
		p.Admit()
	}
}

func (c *client) Send(p *swarm.Player, send *protocol.Send, command swarm.Command) bool {
	if send.Reply == nil {
		command.ID = 0
	}
	sent := p.Send(command)
	for len(c.awaited) > 0 && !p.Awaits(c.awaited[0].id) {
		c.awaited = c.awaited[1:]
	}
	if sent && send.Reply != nil {
		c.awaited = append(c.awaited, awaited{command.ID, send.Reply})
	}
	return sent
}

// Closed takes the codes from 4000, which are a game's own, as final.
func (*client) Closed(code int, _ string) (meaning string, reconnect bool) {
	const normal, policy, firstOfGame = 1000, 1008, 4000
	return "", code != normal && code != policy && code < firstOfGame
}

func (c *client) Read(p *swarm.Player, data []byte, binary bool) (string, error) {
	message, err := c.decode(p, data, binary)
	if err != nil {
		return "", err
	}
	c.script.Lock()
	defer c.script.Unlock()
	rejected := c.script.Rejects(message)
	if !p.In() {
		if rejected {
			p.Refuse(protocol.ReasonOf(message))
		} else if c.game.joined.Matches(message, c.script.Scope()) {
			p.Admit()
		}
	}
	c.countFrame(p, message)
	if c.game.relay {
		c.script.ReadStamps(p, data)
	}
	id := c.answered(message, rejected)
	if rejected && p.In() {
		p.Rejected(id, protocol.ReasonOf(message))
	} else if id != 0 {
		p.Acked(id)
	}
	c.script.Hear(p, message)
	if binary {
		return "binary", nil
	}
	return kindOf(message, c.game.kindAt), nil
}

// decode turns a message into what patterns see: JSON, or else a text.
func (c *client) decode(p *swarm.Player, data []byte, binary bool) (gjson.Result, error) {
	if binary && c.readsBinary {
		c.hexed = hex.AppendEncode(append(c.hexed[:0], protocol.HexPrefix...), data)
		return template.Message(protocol.AsString(c.hexed), false), nil
	}
	text := protocol.AsString(data)
	if binary || !startsLikeJSON(text) {
		return template.Message(text, false), nil
	}
	// A game may send any text, so only absurd nesting is a bad frame.
	err := p.Memo().Check(data)
	if errors.Is(err, jsonscan.ErrTooDeep) {
		return gjson.Result{}, err
	}
	return template.Message(text, err == nil), nil
}

func startsLikeJSON(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return text != "" && (text[0] == '{' || text[0] == '[')
}

// countFrame takes every message as a frame, unless the scenario says where a frame has its tick.
func (c *client) countFrame(p *swarm.Player, message gjson.Result) {
	if c.game.tickAt == "" {
		p.SawFrame()
		return
	}
	tick := message.Get(c.game.tickAt)
	if tick.Type != gjson.Number || message.Type != gjson.JSON {
		return
	}
	if tick.Uint() != p.LastTick() {
		p.SawFrame()
	}
	p.SawTick(tick.Uint())
}

// answered returns the id of the command that a message answers, or 0. A refusal
// that repeats no id is taken for the oldest command's.
func (c *client) answered(message gjson.Result, rejected bool) uint64 {
	// Most commands have their id at the same path, so it is looked up again only when the path changes.
	var path string
	var echoed gjson.Result
	i := slices.IndexFunc(c.awaited, func(command awaited) bool {
		if command.IDAt != path {
			path = command.IDAt
			echoed = message.Get(path)
		}
		if command.IDAt != "" && (!echoed.Exists() || echoed.Uint() != command.id) {
			return rejected && !echoed.Exists()
		}
		c.script.SetID(command.id)
		return rejected || command.When == nil || command.When.Matches(message, c.script.Scope())
	})
	if i < 0 {
		return 0
	}
	id := c.awaited[i].id
	c.awaited = slices.Delete(c.awaited, i, i+1)
	return id
}

var kindKeys = []string{"type", "t", "op", "kind", "event", "action"}

// kindOf names a message for the traffic table. The name shares the message's bytes.
func kindOf(message gjson.Result, kindAt string) (kind string) {
	switch {
	case message.Type != gjson.JSON:
		const longestWord = 16
		end := strings.IndexFunc(message.Str, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' })
		if end < 0 {
			end = len(message.Str)
		}
		if end == 0 || end > longestWord {
			return "text"
		}
		return message.Str[:end]
	case kindAt != "":
		return cmp.Or(template.ValueOf(message.Get(kindAt)).Text, "other")
	}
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
