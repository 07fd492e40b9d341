package invariant

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// rising compares each value with the last that the same player heard, on any connection.
// Another player's may be newer or older, or that player's own.
type rising struct {
	*check
	last map[*player]map[string]*risen
}

type risen struct {
	witness
	number     float64
	connection int
}

func (c *rising) read(r reading) string {
	number, ok := countOf(r.value)
	// The length of a list of scores would say nothing of the scores.
	if !ok || r.value.IsArray() && r.value.Get("0").Type == gjson.Number {
		return c.notA("one number", r)
	}
	last := c.last[r.player][r.key]
	switch {
	case last == nil:
		if c.last[r.player] == nil || len(c.last[r.player]) >= mostPaths {
			c.last[r.player] = map[string]*risen{}
		}
		c.last[r.player][r.key] = &risen{c.witnessOf(r), number, r.connections}
		return "no player heard a second value to compare with its first"
	case number < last.number && r.mayBeStale:
		return "the answers to a player's requests overlapped, so their order is not known"
	case number < last.number:
		evidence := fmt.Sprintf("%s was told that %s is %s, and then %s", r.id, r.path, figure(last.number), figure(number))
		if last.connection != r.connections {
			evidence += " once it had connected again"
		}
		c.broken(r.at, evidence, last.witness, c.witnessOf(r))
	default:
		*last = risen{c.witnessOf(r), number, r.connections}
		c.held()
	}
	return ""
}

// disconnected forgets a player who left on purpose, since a game may start it, or its empty room, afresh.
func (c *rising) disconnected(p *player) {
	if p.left {
		delete(c.last, p)
	}
}

func (*rising) settle(netloop.Instant, bool) bool { return true }
