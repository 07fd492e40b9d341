package swarm

import (
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/protocol/jsonscan"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/runs"
)

// state is where a player is on its way into and out of a room.
type state uint8

const (
	stateOut state = iota
	stateJoining
	stateIn
	// stateAway is between a lost connection and the next.
	stateAway
)

// Player is one simulated player. It may be used only on its room's loop.
type Player struct {
	// What every frame touches comes first, so that it takes few lines of the processor's cache.
	room    *Room
	tally   *tally
	state   state
	leaving bool
	sawEnd  bool
	// pinged is set from a keepalive until the next message, which is taken for its answer.
	pinged  bool
	restart restartStep
	// heardAt is when the bytes being read came off the socket.
	heardAt netloop.Instant
	// decoded is the JSON of the message that is being read, if that is not JSON as it stands.
	decoded []byte
	seen    observed
	served  service

	Seat

	conn    *wsclient.Conn
	leftAt  netloop.Instant
	joining attempt
	loss    loss
	flight  flight
	effort  effort

	keepalive *netloop.Timer
	actions   []*netloop.Timer

	lastID      uint64
	pending     []pendingCommand
	undelivered int
	uploaded    runs.Traffic
}

// Loop returns the loop that the player lives on.
func (p *Player) Loop() *netloop.Loop { return p.room.loop.Loop }

// Memo is shared by the players of a loop, who often read the same JSON one after another.
func (p *Player) Memo() *jsonscan.Memo { return &p.room.loop.memo }

// In reports whether the room has let the player in, and the player is not leaving.
func (p *Player) In() bool { return p.state == stateIn && !p.leaving }

// Playing reports whether the player has not left, and neither the match nor the steady window is over.
func (p *Player) Playing() bool { return !p.leaving && !p.room.over }

func (p *Player) isConnected() bool { return p.conn != nil || p.flight.open > 0 }

// Leaving reports whether we have taken the player out of the room.
func (p *Player) Leaving() bool { return p.leaving }

// Alone reports whether no other player is in the room.
func (p *Player) Alone() bool { return p.room.in == 1 && p.state == stateIn }

// HeardAt is when the message that is being read arrived.
func (p *Player) HeardAt() netloop.Instant { return p.heardAt }

// Decoded gives the JSON of the message that is being read, for transcripts. Sizes stay those of the message.
func (p *Player) Decoded(json []byte) { p.decoded = json }

func (p *Player) moveTo(next state) {
	p.room.loop.countPlayerTime()
	if next != stateAway {
		p.countTimeAway()
	}
	p.addToCounts(-1)
	p.state = next
	p.addToCounts(1)
}

// addToCounts changes the room's and the loop's counts of the players who are in this player's state.
func (p *Player) addToCounts(by int) {
	switch p.state {
	case stateJoining:
		p.room.loop.census.Joining += by
		p.room.joining += by
	case stateAway:
		p.room.loop.census.Joining += by
	case stateIn:
		p.room.loop.census.In += by
		p.room.in += by
	}
}

// connection keeps the methods that wsclient calls out of Player's own.
type connection Player

func (c *connection) Wire(bytes int) {
	c.heardAt = c.room.loop.Now()
	if c.room.window.holds(c.heardAt) {
		c.seen.wireBytes += int64(bytes)
	}
}

func (c *connection) Message(data []byte, binary bool) error {
	kind, err := c.Protocol.Read((*Player)(c), data, binary)
	if err != nil {
		return err
	}
	size := len(data)
	c.tally.countTraffic(kind, size)
	told := data
	if c.decoded != nil {
		told = c.decoded
		c.decoded = nil
		if binary {
			data, binary = told, false
		}
	}
	if hears := c.room.spec.Hears; hears != nil {
		hears((*Player)(c), kind, told, binary)
	}
	if !c.pinged {
		c.served.heard++
		c.room.exchange.heard.keep((*Player)(c), c.heardAt, data, binary)
	}
	c.pinged = false
	if c.room.window.holds(c.heardAt) {
		c.seen.sentBytes += int64(size)
	}
	return nil
}

func (c *connection) Ended(end wsclient.End) { (*Player)(c).ended(end) }

func (p *Player) ended(end wsclient.End) {
	p.conn = nil
	p.room.connected--
	p.keepalive.Stop()
	p.tally.countClose(end)
	p.countGoodbye(end)
	p.GiveUpCommands()
	p.tellOfDisconnection()
	if end.By == wsclient.BadFrame {
		p.Flag(finding.BadFrame, end.Reason)
	}
	if p.In() {
		p.room.report.LastLeft = p.Loop().Now()
	}
	if !p.room.over {
		p.forgiveDeliveries()
	}
	meaning, reconnect := p.explain(end)
	if end.By == wsclient.ByRoom {
		p.joining.turnedAway = meaning
	}
	if p.In() && !p.room.matchEnded() {
		p.noteLoss(end, meaning)
	}
	switch {
	case p.leaving, p.room.matchEnded() && p.state != stateJoining:
		p.moveTo(stateOut)
	case p.state != stateIn:
		p.joinFailed(meaning, reconnect)
	case p.room.steering.staysOut:
		p.moveTo(stateOut)
	case reconnect && p.Role.Reconnect:
		p.moveTo(stateAway)
		p.joining.failures = 0
		p.retry()
	default:
		if end.By != wsclient.BadFrame {
			p.Flag(finding.PlayersLost, meaning)
		}
		p.moveTo(stateOut)
	}
	p.room.changed()
}

func (p *Player) startKeepalive() {
	every := p.Role.KeepaliveEvery
	if every == 0 {
		return
	}
	if p.keepalive == nil {
		p.keepalive = p.Loop().NewTimer(func(due netloop.Instant) {
			p.conn.Send(p.Role.Keepalive, p.Role.KeepaliveBinary)
			p.pinged = true
			p.keepalive.Set(due.Add(every))
		})
	}
	p.keepalive.Set(p.Loop().Now().Add(every))
}
