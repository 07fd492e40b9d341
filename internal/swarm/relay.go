package swarm

import (
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// Relayed records a message that the room is to pass to every other player who is in.
func (p *Player) Relayed() {
	for _, other := range p.room.players {
		if other != p && other.In() {
			other.tally.relay.Expected++
			other.undelivered++
			p.room.undelivered++
		}
	}
}

// Delivered records a message from another player, which was due to be sent at due.
func (p *Player) Delivered(due netloop.Instant) {
	if p.undelivered == 0 {
		return
	}
	p.undelivered--
	p.room.undelivered--
	p.tally.relay.Delivered++
	p.tally.histograms[relayMs].Record(milliseconds(p.heardAt.Sub(due)))
	p.seen.asked++
	p.seen.waited += p.heardAt.Sub(due)
	p.waited(due, p.heardAt)
	p.room.changed()
}

// Crossed records a message that was sent in another room.
func (p *Player) Crossed() {
	p.tally.relay.Crossed++
	p.Flag(finding.Crosstalk, "was passed a message from another room's player")
}

// forgiveDeliveries stops expecting the messages that were on their way to a player who left during play.
func (p *Player) forgiveDeliveries() {
	p.tally.relay.Expected -= int64(p.undelivered)
	p.room.undelivered -= p.undelivered
	p.undelivered = 0
}
