package tickplay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/protocol"
	"github.com/roomscope/roomscope/internal/protocol/tickflare"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/scenarios"
)

// game is a scenario's Tickflare settings.
type game struct {
	scenarios.Tickflare
	lockstep bool
	// secret signs join tokens, and is nil for a game that needs none.
	secret []byte
}

// New implements protocol.New.
func New(c protocol.Compiler, scenario *scenarios.Scenario) protocol.Protocol {
	const shortestSecret = 16
	g := &game{Tickflare: scenario.Tickflare, lockstep: scenario.Tickflare.Mode == "lockstep"}
	g.Queue = c.Fixed("tickflare.queue", g.Queue)
	if g.SecretEnv != "" {
		secret, err := c.Secret(g.SecretEnv)
		if err == nil && len(secret) < shortestSecret {
			err = fmt.Errorf("the secret in %s is shorter than %d characters", g.SecretEnv, shortestSecret)
		}
		c.Fail("tickflare.secretEnv", err)
		g.secret = []byte(secret)
	}
	return g
}

func (*game) CompileSend(c protocol.Compiler, at string, step scenarios.Step) *protocol.Send {
	if step.SendHex != "" || step.Reply != nil {
		c.Fail(at, errors.New("sendHex and reply are for protocol websocket"))
	}
	return &protocol.Send{Fill: c.JSON(at+".send", step.Send).Fill}
}

func (*game) Role() swarm.Role {
	return swarm.Role{Keepalive: []byte(tickflare.Ping), KeepaliveEvery: tickflare.PingEvery, Reconnect: true}
}

// SeesCrosstalk goes by presence lists, which prove nothing when a queue decides who plays together.
func (g *game) SeesCrosstalk() bool { return g.Queue == "" }

func (g *game) NewClient(seat protocol.Seat, script protocol.Script) protocol.Client {
	s := &scripted{Client: NewClient(seat.Number), game: g, group: seat.Group, script: script}
	if seat.Listens || seat.Witness || g.lockstep {
		s.View = &tickflare.View{}
	}
	if g.lockstep {
		s.Listeners = append(s.Listeners, Lockstep(s.View, g.TurnsPerSecond))
	}
	s.Listeners = append(s.Listeners, s.openOnWelcome)
	if seat.Listens {
		s.Listeners = append(s.Listeners, s.showToScript)
	}
	if g.SeesCrosstalk() {
		s.Belongs = script.Belongs
	}
	return s
}

// scripted is a Client that follows a scenario.
type scripted struct {
	*Client
	game   *game
	group  scenarios.Group
	script protocol.Script
	// message is the one being read.
	message []byte
	// opened is set once this connection's onOpen steps have been taken.
	opened bool
}

func (s *scripted) Opened(p *swarm.Player) {
	s.opened = false
	s.Client.Opened(p)
}

func (s *scripted) Read(p *swarm.Player, data []byte, binary bool) (string, error) {
	s.message = data
	return s.Client.Read(p, data, binary)
}

func (s *scripted) Closed(code int, reason string) (string, bool) {
	if code == tickflare.CloseMoved {
		s.moveTo(reason)
	}
	return s.Client.Closed(code, reason)
}

func (s *scripted) openOnWelcome(p *swarm.Player, frame *tickflare.Frame, _ bool) {
	if frame.Kind == tickflare.Welcome && !s.opened {
		s.opened = true
		s.script.Open(p)
	}
}

// showToScript shows patterns the whole view in place of a patch, since that is what a player reasons from.
func (s *scripted) showToScript(p *swarm.Player, frame *tickflare.Frame, _ bool) {
	text := s.message
	if frame.Kind == tickflare.Patch {
		whole := map[string]any{"t": "patch", "seq": frame.Seq, "tick": frame.Tick, "state": s.View.State()}
		text, _ = json.Marshal(whole)
	}
	message := template.Message(protocol.AsString(text), frame.Kind != tickflare.Pong)
	s.script.Lock()
	defer s.script.Unlock()
	if frame.Kind == tickflare.Msg && s.script.Rejects(message) {
		p.Rejected(0, protocol.ReasonOf(message.Get("d")))
	}
	s.script.Hear(p, message)
}

func (s *scripted) Send(p *swarm.Player, _ *protocol.Send, command swarm.Command) bool {
	if s.game.lockstep {
		command.Data = Input(command.Data)
	}
	command.Data = tickflare.AppendCommand(nil, command.ID, command.Data)
	return p.Send(command)
}

func (s *scripted) moveTo(room string) {
	s.script.Lock()
	defer s.script.Unlock()
	s.script.MoveTo(room)
}

// Prepare waits in the queue, if there is one, and moves the player to the room that it is given.
func (s *scripted) Prepare(ctx context.Context, p *swarm.Player) error {
	if s.game.Queue == "" {
		return nil
	}
	address, err := s.addressOf(s.game.Queue)
	if err != nil {
		return err
	}
	room, err := AwaitMatch(ctx, p, address)
	if err != nil {
		return errors.New("queue: " + wsclient.Reason(err))
	}
	s.script.Tracef("← matched into %s", room)
	s.moveTo(room)
	return nil
}

func (s *scripted) Address() (wsclient.Address, error) { return s.addressOf("") }

// addressOf returns the address of a queue, or of the player's room if queue is empty.
func (s *scripted) addressOf(queue string) (wsclient.Address, error) {
	s.script.Lock()
	defer s.script.Unlock()
	var token string
	if s.game.secret != nil {
		names := s.script.Scope().Names
		player, _ := names.Lookup("player")
		room, _ := names.Lookup("room")
		token = tickflare.Token(s.game.secret, player.Text, cmp.Or(queue, room.Text), s.script.Scope().Time().Add(time.Hour))
		s.script.Set("token", template.Value{Text: token})
	}
	path, err := s.script.Path()
	if err != nil {
		return wsclient.Address{}, err
	}
	if queue != "" {
		// The queue takes the same credentials as a room, so the query is kept.
		path = &url.URL{Path: "/matchmaking/" + queue, RawQuery: path.RawQuery}
	}
	s.addQuery(path, token)
	return s.script.AddressOf(path)
}

// addQuery adds the version, the form of patches and the token, except where the path has its own.
func (s *scripted) addQuery(path *url.URL, token string) {
	added := url.Values{}
	added.Set("v", strconv.Itoa(cmp.Or(s.group.Version, s.game.Version, Version)))
	if *cmp.Or(s.group.Binary, &s.game.Binary) {
		added.Set("patches", "b1")
	}
	if token != "" {
		added.Set("token", token)
	}
	for name := range path.Query() {
		added.Del(name)
	}
	path.RawQuery = strings.Trim(path.RawQuery+"&"+added.Encode(), "&")
}
