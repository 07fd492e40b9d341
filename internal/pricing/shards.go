package pricing

import (
	"maps"
	"math"
	"slices"

	"github.com/roomscope/roomscope/estimator"
)

// Crowd is what the objects of one class got from many short matches side by side. Each map has requests and
// messages, by the object's id.
type Crowd struct {
	Rooms int
	Got   map[string]float64
	// WarmUp is what they got from the warm-up's one room.
	WarmUp map[string]float64
	// Shared has those that the warm-up and the whole matches both reached.
	Shared []string
	// Returned is set if the crowd reached an object that earlier rooms had.
	Returned bool
}

// Shards says how the class spreads its load. It is false where the objects are rooms' or players' own, and where
// one of them is for all rooms and the rest are not.
func (c Crowd) Shards() (estimator.Shards, bool) {
	// keptShare is how much of its share of one room's requests an object has of many, if every room reaches it.
	const keptShare = 0.5
	objects := len(c.Got)
	forAll := func(id string) bool { return shareOf(c.Got, id) >= keptShare*shareOf(c.WarmUp, id) }
	few := c.Returned && 2*objects <= c.Rooms
	sharedByChance := len(c.Shared) > 0 && !slices.ContainsFunc(c.Shared, forAll)
	if objects == 0 || !few && !sharedByChance {
		return estimator.Shards{}, false
	}
	var busiest float64
	for id := range c.Got {
		busiest = max(busiest, shareOf(c.Got, id))
	}
	// A fair hash deals so few rooms unevenly, so up to four standard deviations are taken for chance.
	even := 1 / float64(objects)
	if busiest <= even+4*math.Sqrt(even*(1-even)/float64(c.Rooms)) {
		busiest = even
	}
	return estimator.Shards{Objects: objects, BusiestShare: short(busiest)}, true
}

func shareOf(counts map[string]float64, id string) float64 {
	var all float64
	for count := range maps.Values(counts) {
		all += count
	}
	return counts[id] / max(all, 1)
}
