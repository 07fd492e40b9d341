// Package tickplay makes the swarm's players speak the Tickflare protocol.
package tickplay

import (
	"errors"

	"github.com/roomscope/roomscope/internal/netloop"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/tickflare"
)

// Client is one player's side of the protocol. The zero value is an ordinary player.
type Client struct {
	// View, if set, has every patch applied to it, which makes the player a witness.
	View *tickflare.View
	// Heard, if set, is called after each frame has been counted.
	Heard func(p *swarm.Player, frame *tickflare.Frame)

	frame    tickflare.Frame
	welcomed bool
}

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
	if err := c.parse(data, binary); err != nil {
		return "", err
	}
	switch frame.Kind {
	case tickflare.Welcome:
		if c.welcomed {
			p.GiveUpCommands()
		}
		c.welcomed = true
		p.StartAtTick(frame.Tick)
		p.ExpectTicks(frame.TickRate)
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
		p.Acked(frame.ID)
	case tickflare.Reject:
		p.Rejected(frame.ID, string(frame.Reason))
	case tickflare.Error:
		p.Rejected(0, string(frame.Reason))
	}
	if c.Heard != nil {
		c.Heard(p, frame)
	}
	return frame.Kind.String(), nil
}

func (c *Client) parse(data []byte, binary bool) (err error) {
	if binary {
		err = c.frame.ReadBinary(data)
	} else {
		err = c.frame.ReadText(data)
	}
	switch {
	case err != nil:
		return err
	case !c.welcomed && (c.frame.Kind == tickflare.Patch || c.frame.Kind == tickflare.State):
		return errors.New("a " + c.frame.Kind.String() + " came before the welcome")
	case c.View != nil:
		return c.View.Apply(&c.frame)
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
	return swarm.Command{ID: id, Due: due, Data: tickflare.AppendCommand(make([]byte, 0, envelopeBytes+len(data)), id, data)}
}

// Send sends a command with this data, or counts it as unsent if the player is not in the room.
func Send(p *swarm.Player, due netloop.Instant, data []byte) {
	if p.In() {
		p.Send(Command(p, due, data))
	} else {
		p.Skip()
	}
}
