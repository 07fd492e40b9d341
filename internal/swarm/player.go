package swarm

import (
	"github.com/roomscope/roomscope/internal/protocol/jsonscan"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/runs"
)

type stage uint8

const (
	stageOut stage = iota
	stageJoining
	stageIn
	// stageAway is between a lost connection and the next.
	stageAway
)

// Player is one simulated player. It may be used only on its room's loop.
type Player struct {
	Seat

	room    *Room
	tally   *tally
	conn    *wsclient.Conn
	stage   stage
	leaving bool
	sawEnd  bool
	leftAt  netloop.Instant
	restart restartStep
	joining attempt

	keepalive *netloop.Timer
	actions   []*netloop.Timer

	lastID      uint64
	pending     []pendingCommand
	undelivered int
	uploaded    runs.Traffic

	// heardAt is when the bytes being read came off the socket.
	heardAt netloop.Instant
	seen    sight
}

// Loop returns the loop that the player lives on.
func (p *Player) Loop() *netloop.Loop { return p.room.crew.Loop }

// Memo is shared by the players of a loop, who often read the same JSON one after another.
func (p *Player) Memo() *jsonscan.Memo { return &p.room.crew.memo }

// In reports whether the room has let the player in, and the player is not leaving.
func (p *Player) In() bool { return p.stage == stageIn && !p.leaving }

// Playing reports whether the player still has a game to play: it has not left, and the match and the window are not over.
func (p *Player) Playing() bool { return !p.leaving && !p.room.over }

// Alone reports whether no other player is in the room.
func (p *Player) Alone() bool { return p.room.in == 1 && p.stage == stageIn }

// HeardAt is when the message that is being read arrived.
func (p *Player) HeardAt() netloop.Instant { return p.heardAt }

func (p *Player) moveTo(next stage) {
	crew := p.room.crew
	crew.countPlayerTime()
	for _, change := range [...]struct {
		stage stage
		by    int
	}{{p.stage, -1}, {next, 1}} {
		switch change.stage {
		case stageJoining:
			crew.census.Joining += change.by
			p.room.joining += change.by
		case stageAway:
			crew.census.Joining += change.by
			p.room.away += change.by
		case stageIn:
			crew.census.In += change.by
			p.room.in += change.by
		}
	}
	p.stage = next
}

// connection keeps the methods that wsclient calls out of Player's own.
type connection Player

func (c *connection) Wire(bytes int) {
	c.heardAt = netloop.Now()
	if c.room.window.holds(c.heardAt) {
		c.seen.wireBytes += int64(bytes)
	}
}

func (c *connection) Message(data []byte, binary bool) error {
	kind, err := c.Protocol.Read((*Player)(c), data, binary)
	if err != nil {
		return err
	}
	c.tally.countTraffic(kind, len(data))
	if c.room.window.holds(c.heardAt) {
		c.seen.sentBytes += int64(len(data))
	}
	return nil
}

func (c *connection) Ended(end wsclient.End) { (*Player)(c).ended(end) }

func (p *Player) ended(end wsclient.End) {
	p.conn = nil
	p.room.connected--
	p.keepalive.Stop()
	p.tally.countClose(end)
	p.GiveUpCommands()
	if end.By == wsclient.BadFrame {
		p.Flag(BadFrame, end.Reason)
	}
	if p.In() {
		p.room.report.LastLeft = netloop.Now()
	}
	if !p.room.over {
		p.forgiveDeliveries()
	}
	meaning, reconnect := p.explain(end)
	switch {
	case p.leaving, p.room.matchEnded() && p.stage != stageJoining:
		p.moveTo(stageOut)
	case p.stage != stageIn:
		p.joinFailed(meaning, reconnect)
	case reconnect && p.Role.Reconnect:
		p.moveTo(stageAway)
		p.joining.failures = 0
		p.retry()
	default:
		if end.By != wsclient.BadFrame {
			p.Flag(PlayersLost, meaning)
		}
		p.moveTo(stageOut)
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
			p.conn.Send(p.Role.Keepalive, false)
			p.keepalive.Set(due.Add(every))
		})
	}
	p.keepalive.Set(netloop.Now().Add(every))
}
