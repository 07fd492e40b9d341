package pricing

import (
	"cmp"
	"maps"
	"slices"

	"github.com/roomscope/roomscope/estimator"
)

// store is the objects of one class, or one binding.
type store struct{ quantity, name string }

// addStorage adds what each store holds for a match, during it and after it. What a store that all rooms share
// held before the matches is there in every month.
func (b *builder) addStorage() {
	marks := slices.Concat(b.Play, b.After, b.Late)
	sizes := map[store][]float64{}
	for i, mark := range marks {
		for _, stored := range mark.Stored {
			if b.warmUpsOwn(stored.Object) {
				continue
			}
			s := store{stored.Quantity, stored.Name}
			if sizes[s] == nil {
				sizes[s] = make([]float64, len(marks))
			}
			sizes[s][i] += stored.Bytes / 1e9
		}
	}
	inOrder := func(a, b store) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.quantity, b.quantity)) }
	for _, s := range slices.SortedFunc(maps.Keys(sizes), inOrder) {
		gb := sizes[s]
		key := estimator.UseKey{
			Place:    estimator.Place{What: "what " + s.name + " stores", Cause: "storage"},
			Quantity: s.quantity,
		}
		if s.quantity == "storedGb" || s.quantity == "kvStoredGb" {
			key.Class = s.name
		}
		if b.writtenByMessages(key.Class) {
			key.Driver = estimator.ByMessages
		}
		key.Endless = last(gb) > gb[0]
		var after curve
		for i := len(b.Play); i < len(marks); i++ {
			after = append(after, [2]float64{b.age(marks[i].Seconds), gb[i] - gb[0]})
		}
		u := b.use(key)
		u.Idle = gb[0]
		b.addToMatch(u, gb[:len(b.Play)], after)
	}
}

// writtenByMessages reports whether nearly all that a class writes during play is for messages.
func (b *builder) writtenByMessages(class string) bool {
	var all, forMessages float64
	for _, c := range b.counters {
		if c.Class != class || c.quantity != "rowsWritten" && c.quantity != "kvWriteUnits" {
			continue
		}
		all += c.inPlay()
		if c.Root == "" && b.messageCauses[c.Cause] {
			forMessages += c.inPlay()
		}
	}
	return forMessages > 0.9*all
}
