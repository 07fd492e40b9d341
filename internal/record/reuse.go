package record

import (
	"context"
	"fmt"
	"slices"

	"github.com/roomscope/roomscope/internal/target/meter"
)

// FindReusedRooms tells a room that a matchmaker has handed out again from an object that all rooms share. The
// warm-up and the matches reach both, but rooms that are open at the same time share only the second.
//
// open must open rooms one after another and keep them open, for as long as another returns true after each.
// The doubt is empty unless reuse makes the bill unsure.
func (f *Fast) FindReusedRooms(ctx context.Context, matches int, open func(ctx context.Context, another func() bool),
) (doubt string) {
	before := f.Site.Meter().Latest()
	suspects := f.suspects(before, matches)
	if len(suspects) == 0 {
		return ""
	}
	// A matchmaker may seat several parties before it opens another room.
	seatsPlayers := len(before.Objects) == len(f.warm.Objects) ||
		slices.ContainsFunc(suspects, func(object meter.Object) bool { return object.Usage.MessagesIn > 0 })

	var rooms [][]meter.Object
	var reused []meter.Object
	another := func() bool {
		after, err := f.Site.Meter().Read(ctx)
		if err != nil {
			return false
		}
		rooms = append(rooms, requested(before, after))
		before = after
		reused = ownedByRooms(suspects, rooms[0], rooms[len(rooms)-1])
		return len(rooms) < 2 || seatsPlayers && len(reused) == 0
	}
	if _, err := f.conduct(ctx, func(ctx context.Context) { open(ctx, another) }, nil); err != nil {
		return fmt.Sprintf("%s is priced as one object that all rooms share, which could not be checked.",
			suspects[0].Class)
	}

	for _, object := range reused {
		delete(f.Evidence.Warm, object.ID)
		if len(rooms) > 2 {
			doubt = fmt.Sprintf("The game seats the players of several of the scenario's rooms in one %s, but each "+
				"match is priced with one of its own. Set players to as many as it seats.", object.Class)
		}
		for i, leak := range f.Leaks {
			if leak.ID == object.ID {
				f.Leaks[i].Shared = false
				doubt = fmt.Sprintf("The game uses an emptied %s again, but its leak is priced as if each match left "+
					"a new one. So the bill may be far too high.", object.Class)
			}
		}
	}
	return doubt
}

// suspects returns the warm-up's objects that the matches reached, of the classes in which some match made none.
func (f *Fast) suspects(now meter.Reading, matches int) []meter.Object {
	made := map[string]int{}
	for _, object := range now.Objects {
		if !f.Evidence.Warm[object.ID] {
			made[object.Class]++
		}
	}
	return slices.DeleteFunc(requested(f.warm, now), func(object meter.Object) bool {
		return !f.Evidence.Warm[object.ID] || made[object.Class] >= matches
	})
}

// ownedByRooms returns the suspects of which two rooms each got their own kind, from the objects that each reached.
func ownedByRooms(suspects, first, second []meter.Object) (owned []meter.Object) {
	has := func(objects []meter.Object, wanted meter.Object) bool {
		return slices.ContainsFunc(objects, func(object meter.Object) bool { return object.ID == wanted.ID })
	}
	hasOwn := func(room, other []meter.Object, class string) bool {
		return slices.ContainsFunc(room, func(object meter.Object) bool {
			return object.Class == class && !has(other, object)
		})
	}
	for _, suspect := range suspects {
		shared := has(first, suspect) && has(second, suspect)
		if !shared && hasOwn(first, second, suspect.Class) && hasOwn(second, first, suspect.Class) {
			owned = append(owned, suspect)
		}
	}
	return owned
}
