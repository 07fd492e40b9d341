package script

import (
	"bytes"
	"fmt"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// stamp is rs-ROOM-SEAT-DUE-, in characters that no encoding escapes, so that it is found in any message.
func (a *actor) stamp() string {
	return fmt.Sprintf("%s%d-%d-%d-", template.StampPrefix, a.token, a.seat, a.due)
}

// relayState is what a player has been passed.
type relayState struct {
	// since is when it connected: older messages are a room's history, not deliveries.
	since netloop.Instant
	// newest holds the last stamp from each seat, so that a repeat cannot hide a loss.
	newest []netloop.Instant
}

func (a *actor) ReadStamps(p *swarm.Player, data []byte) {
	for {
		_, rest, found := bytes.Cut(data, []byte(template.StampPrefix))
		if !found {
			return
		}
		data = rest
		room, seat, due, ok := parseStamp(data)
		switch {
		case !ok:
		case room != a.token:
			p.Crossed()
		case seat != int64(a.seat) && seat < int64(a.order.Players) && netloop.Instant(due) >= a.relayed.since:
			if a.relayed.newest == nil {
				a.relayed.newest = make([]netloop.Instant, a.order.Players)
			}
			if newest := &a.relayed.newest[seat]; netloop.Instant(due) > *newest {
				*newest = netloop.Instant(due)
				p.Delivered(*newest)
			}
		}
	}
}

func parseStamp(data []byte) (room, seat, due int64, ok bool) {
	const mostDigits = 18
	var fields [3]int64
	for i := range fields {
		end := 0
		for ; end < min(len(data), mostDigits) && data[end] >= '0' && data[end] <= '9'; end++ {
			fields[i] = fields[i]*10 + int64(data[end]-'0')
		}
		if end == 0 || end == len(data) || data[end] != '-' {
			return 0, 0, 0, false
		}
		data = data[end+1:]
	}
	return fields[0], fields[1], fields[2], true
}
