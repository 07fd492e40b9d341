// Package websocket speaks any game's own protocol, as the scenario describes it.
package websocket

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/protocol"
	"github.com/roomscope/roomscope/internal/protocol/codec"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/scenarios"
)

// game is what a scenario says about its game's messages.
type game struct {
	joined *template.Pattern
	// reply is for the sends that have none of their own.
	reply          *protocol.Reply
	kindAt, tickAt string
	relay          bool
	// prefix is for the sends that have none of their own. codec is nil for JSON.
	prefix string
	codec  *codec.Codec
}

// New implements protocol.New.
func New(c protocol.Compiler, scenario *scenarios.Scenario) protocol.Protocol {
	c.Text("prefix", scenario.Prefix)
	return &game{
		prefix: scenario.Prefix,
		codec:  codec.Named(scenario.Encoding),
		joined: c.Pattern("joined", scenario.Joined),
		reply:  compileReply(c, "reply", scenario.Reply),
		kindAt: template.JSONPath(c.Fixed("kindAt", scenario.KindAt)),
		tickAt: template.JSONPath(c.Fixed("tickAt", scenario.TickAt)),
		relay:  scenario.Relay,
	}
}

func (*game) Role() swarm.Role { return swarm.Role{} }

// SeesCrosstalk needs relay, since only a stamp says which room a message came from.
func (g *game) SeesCrosstalk() bool { return g.relay }

func (g *game) NewClient(seat protocol.Seat, script protocol.Script) protocol.Client {
	return &client{game: g, script: script, readsBinary: seat.ReadsBinary, noSocket: seat.NoSocket}
}

// client is one player's side of the game's protocol.
type client struct {
	game        *game
	script      protocol.Script
	readsBinary bool
	noSocket    bool
	// awaited holds the commands that have no answer yet, oldest first.
	awaited []awaited
	// converted is reused for each binary message, as JSON or in hexadecimal.
	converted []byte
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
		c.awaited = append(c.awaited, await(send, command))
	}
	return sent
}

// Closed takes the codes from 4000, which are a game's own, as final.
func (*client) Closed(code int, _ string) (meaning string, reconnect bool) {
	const normal, policy, firstOfGame = 1000, 1008, 4000
	return "", code != normal && code != policy && code < firstOfGame
}

func (c *client) Read(p *swarm.Player, data []byte, binary bool) (string, error) {
	message, opaque, err := c.decode(p, data, binary)
	if err != nil {
		return "", err
	}
	c.script.Lock()
	defer c.script.Unlock()
	// An HTTP answer belongs to its request, and may be a refusal by its status alone.
	var request uint64
	var reason string
	if c.noSocket {
		request, reason = p.Answering()
	}
	rejected := reason != ""
	if c.script.Rejects(message) {
		rejected = true
		reason = protocol.ReasonOf(message)
	}
	if !p.In() && rejected {
		p.Refuse(reason)
	} else if !p.In() && c.game.joined.Matches(message, c.script.Scope()) {
		p.Admit()
	}
	c.countFrame(p, message)
	if c.game.relay {
		c.script.ReadStamps(p, data)
	}
	id := request
	if id == 0 {
		id = c.answered(message, rejected)
	}
	var acked bool
	if rejected && (p.In() || request != 0) {
		p.Rejected(id, reason)
	} else if id != 0 {
		acked = p.Acked(id)
	}
	c.script.Hear(p, message)
	if opaque {
		return "binary", nil
	}
	kind := kindOf(message, c.game.kindAt)
	if !rejected && isError(message, kind) {
		p.HeardError(protocol.ReasonOf(message), acked)
	}
	return kind, nil
}

// isError reports whether a message is of the kind "error", or has something at a top-level "error".
func isError(message gjson.Result, kind string) bool {
	// Searching the bytes first is far quicker than walking a large frame's keys. It begins at the r, since JSON is
	// full of quotes.
	if message.Type == gjson.JSON && strings.Contains(message.Raw, `rror"`) {
		if value := message.Get("error"); value.Exists() {
			return !slices.Contains([]string{"null", "false", "0", `""`, "[]", "{}"}, value.Raw)
		}
	}
	return strings.EqualFold(kind, "error")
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
		if command.IDAt != "" && (!echoed.Exists() || !command.isEchoedBy(echoed)) {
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
