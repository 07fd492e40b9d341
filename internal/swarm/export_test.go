package swarm

import "github.com/roomscope/roomscope/internal/swarm/netloop"

// Receive hands bytes to the player's connection as if its socket had read them, in a steady window.
func (p *Player) Receive(data []byte) {
	p.room.window = window{0, netloop.Never}
	p.conn.Received(data)
}
