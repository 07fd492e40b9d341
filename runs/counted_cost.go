package runs

import (
	"fmt"
	"slices"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
)

// Counted says how much of a deployed result is in Cloudflare's count. Its usage and costs are of those rooms alone.
type Counted struct {
	// Of is the rooms that had a player, and Rooms those of them that were counted.
	Rooms int `json:"rooms"`
	Of    int `json:"of"`
	// Closes is the part of the incoming messages that were taken to be closes, which the local meter leaves out.
	Closes float64 `json:"closes,omitempty"`
	// SampleInterval is set if requests and messages were scaled up from as few as one in so many.
	SampleInterval float64 `json:"sampleInterval,omitempty"`
	// Basis says how the cost of an hour was worked out.
	Basis string `json:"basis,omitempty"`
}

func (c Counted) plus(other Counted) Counted {
	return Counted{
		Rooms: c.Rooms + other.Rooms, Of: c.Of + other.Of, Closes: c.Closes + other.Closes,
		SampleInterval: max(c.SampleInterval, other.SampleInterval),
	}
}

// Lacks reports whether any room is missing from the count.
func (c Counted) Lacks() bool { return c.Rooms < c.Of }

// Describe is "96 rooms", or "94 of 96 rooms".
func (c Counted) Describe() string {
	if c.Rooms == c.Of {
		return format.Plural(c.Of, "room")
	}
	return format.Count(c.Rooms) + " of " + format.Plural(c.Of, "room")
}

// isCounted reports whether the usage is Cloudflare's count.
func (r Result) isCounted() bool {
	return r.Usage != nil && r.Usage.Source == estimator.SourceCloudflare
}

// countedPart returns a deployed result without the rooms that Cloudflare did not count, which would make the
// others look cheap. Any other result is returned whole.
func (r *Result) countedPart() *Result {
	if !r.isCounted() {
		return r
	}
	part := *r
	part.RoomRows = slices.DeleteFunc(slices.Clone(r.RoomRows), func(room Room) bool { return room.Usage == nil })
	part.Matches = countMatches(part.RoomRows)
	return &part
}

// priceCountedHour gives a deployed result the cost of an hour, and says how it was worked out.
func (r *Result) priceCountedHour(model estimator.Measured, prices estimator.Prices) {
	r.Counted.Basis = fmt.Sprintf("An hour is worked out from Cloudflare's count of %s. ", r.Counted.Describe())
	if model.EndsByItself {
		r.Counted.Basis += "It is what the completed matches used, over the time that they took."
		return
	}
	r.RoomHourUSD = new(prices.ListCost(model.PerSecond) * 3600)
	r.PlayerHourUSD = new(*r.RoomHourUSD / model.Players)
	r.Counted.Basis += model.CountedSplit()
}

// notCounted names what Cloudflare's count of a game's rooms cannot show. The bench has none of it.
func (r *Run) notCounted(result Result) []string {
	if !result.isCounted() || r.Target.Kind == "cloudflare" {
		return nil
	}
	return []string{"any object that belongs to no room", "any logs", "any use of D1, Workers KV, R2 or Queues"}
}
