package invariant

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// seated compares a roster with the players who have come. One counts from when it begins to connect,
// since the others may hear of it before it hears of itself.
type seated struct{ *check }

func (c seated) read(r reading) string {
	if c.options.Strangers {
		return "the game chooses who shares a room, so it is not known how many have joined one"
	}
	seats, ok := seatsIn(r.value)
	if !ok {
		return c.notA("a list, a map or a count", r)
	}
	come := c.come(r)
	if seats <= float64(come) {
		c.held()
		return ""
	}
	evidence := fmt.Sprintf("%s was told that %s is %s", r.id, r.path, c.shown(r.value.Raw))
	if r.value.Type == gjson.JSON {
		evidence += ", which is " + format.Plural(seats, "seat")
	}
	c.broken(r.at, evidence+", when "+format.Plural(come, "player")+" had joined", c.witnessOf(r))
	return ""
}

// come leaves out a player who was refused, once no message that lists it can still be on its way.
func (c seated) come(r reading) (count int) {
	for _, p := range c.players {
		if p.refusedAt == 0 || r.slow || r.at.Sub(p.refusedAt) < swarm.Patience {
			count++
		}
	}
	return count
}

// seatsIn counts the entries of a list or a map, apart from those that stand for an empty seat.
func seatsIn(roster gjson.Result) (seats float64, ok bool) {
	if roster.Type != gjson.JSON {
		return numberOf(roster)
	}
	roster.ForEach(func(_, seat gjson.Result) bool {
		if seat.Type != gjson.Null && seat.Type != gjson.False && seat.Raw != `""` {
			seats++
		}
		return true
	})
	return seats, true
}

func (seated) disconnected(*player) {}

func (seated) settle(netloop.Instant, bool) bool { return true }
