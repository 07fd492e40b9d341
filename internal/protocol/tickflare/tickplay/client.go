// Package tickplay makes the swarm's players speak the Tickflare protocol.
package tickplay

import (
	"errors"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/protocol/tickflare"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// Version is the newest version of the protocol that players speak.
const Version = 3

// Client is one player's side of the protocol. The zero value is an ordinary player.
type Client struct {
	// View, if set, has every patch applied to it, which makes the player a witness.
	View *tickflare.View
	// Belongs, if set, lets a witness tell a player of its own room from a stranger.
	Belongs   func(playerID string) bool
	Listeners []Listener

	frame    tickflare.Frame
	welcomed bool
	// outOfStep is set while the view waits for a welcome.
	outOfStep bool
}

// Listener is called after each frame has been counted. acked is set for the ack of a counted command.
type Listener func(p *swarm.Player, frame *tickflare.Frame, acked bool)

// NewClient returns the client of the player with this number: a witness, or an ordinary one.
func NewClient(number int) *Client {
	if swarm.IsWitness(number) {
		return &Client{View: &tickflare.View{}}
	}
	return &Client{}
}

// Opened implements swarm.Protocol.
func (c *Client) Opened(*swarm.Player) {
	c.welcomed = false
	if c.View != nil {
		*c.View = tickflare.View{}
	}
}

// Read implements swarm.Protocol.
func (c *Client) Read(p *swarm.Player, data []byte, binary bool) (string, error) {
	frame := &c.frame
	if err := c.parse(p, data, binary); err != nil {
		return "", err
	}
	if c.View != nil {
		if err := c.witness(p); err != nil {
			return "", err
		}
	}
	var acked bool
	switch frame.Kind {
	case tickflare.Welcome:
		if c.welcomed {
			p.Resumed()
		}
		c.welcomed = true
		p.StartAtTick(frame.Tick)
		p.ExpectTicks(frame.TickRate)
		p.ExpectFrames(frame.PatchRate)
		p.Admit()
	case tickflare.Patch, tickflare.State:
		p.SawFrame()
		if frame.HasTick {
			p.SawTick(frame.Tick)
		}
	case tickflare.Ack:
		// A tick that changes nothing for this player shows only here.
		if frame.HasTick {
			p.SawTick(frame.Tick)
		}
		acked = p.Acked(frame.ID)
	case tickflare.Reject:
		p.Rejected(frame.ID, string(frame.Reason))
	case tickflare.Error:
		p.Rejected(0, string(frame.Reason))
	}
	for _, listener := range c.Listeners {
		listener(p, frame, acked)
	}
	return frame.Kind.String(), nil
}

func (c *Client) parse(p *swarm.Player, data []byte, binary bool) (err error) {
	if binary {
		err = c.frame.ReadBinary(data)
	} else {
		err = c.frame.ReadText(data, p.Memo())
	}
	switch {
	case err != nil:
		return err
	case !c.welcomed && (c.frame.Kind == tickflare.Patch || c.frame.Kind == tickflare.State):
		return errors.New("a " + c.frame.Kind.String() + " came before the welcome")
	}
	return nil
}

func (c *Client) witness(p *swarm.Player) error {
	kind := c.frame.Kind
	if kind == tickflare.Welcome {
		c.outOfStep = false
	}
	if c.outOfStep {
		return nil
	}
	if err := c.View.Apply(&c.frame); errors.Is(err, tickflare.ErrOutOfStep) {
		c.outOfStep = true
		p.Flag(finding.StateDiverged, "was sent a patch that does not follow from its view ("+err.Error()+")")
	} else if err != nil {
		return err
	}
	if c.Belongs != nil && (kind == tickflare.Welcome || kind == tickflare.Presence) {
		for _, seat := range c.View.Players() {
			if !c.Belongs(seat.ID) {
				p.Flag(finding.Crosstalk, "was told that "+quantity.Quote(seat.ID)+" is in the room")
			}
		}
	}
	return nil
}

// Closed implements swarm.Protocol.
func (*Client) Closed(code int, _ string) (meaning string, reconnect bool) {
	return tickflare.CloseMeaning(code), tickflare.ShouldReconnect(code)
}

// Command wraps a command's data, which is JSON, in its frame.
func Command(p *swarm.Player, due netloop.Instant, data []byte) swarm.Command {
	const envelopeBytes = 48
	id := p.NextID()
	frame := tickflare.AppendCommand(make([]byte, 0, envelopeBytes+len(data)), id, data)
	return swarm.Command{ID: id, Due: due, Data: frame}
}

// Send sends a command with this data, or counts it as unsent if the player is not in the room.
func Send(p *swarm.Player, due netloop.Instant, data []byte) {
	if p.In() {
		p.Send(Command(p, due, data))
	} else {
		p.Skip()
	}
}
