package meter

import (
	"cmp"
	"maps"
	"slices"

	"github.com/roomscope/roomscope/internal/target/claims"
)

// objects holds each object's row, and finds a room's without looking at the other rooms'.
type objects struct {
	// byID is enough, since ids differ between classes too.
	byID map[string]*Object
	// byWord has the ids of the objects whose names hold each word.
	byWord map[string]map[string]bool
}

func (o objects) setName(object *Object, name string) {
	object.Name = name
	for _, word := range claims.Words(name) {
		if o.byWord[word] == nil {
			o.byWord[word] = map[string]bool{}
		}
		o.byWord[word][object.ID] = true
	}
}

func (o objects) forget(id string) {
	object := o.byID[id]
	if object == nil {
		return
	}
	delete(o.byID, id)
	for _, word := range claims.Words(object.Name) {
		delete(o.byWord[word], id)
		if len(o.byWord[word]) == 0 {
			delete(o.byWord, word)
		}
	}
}

// claimed returns the ids of the objects that a room owns. It tries those that have a claim's rarest word.
func (o objects) claimed(room *claims.Set) []string {
	var ids []string
	for _, claim := range room.List() {
		rarest := slices.MinFunc(claim, func(a, b string) int { return len(o.byWord[a]) - len(o.byWord[b]) })
		for _, id := range append(slices.Collect(maps.Keys(o.byWord[rarest])), claim[0]) {
			if object := o.byID[id]; object != nil && claim.Owns(id, object.Name) && room.Owns(id, object.Name) {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// copies returns the rows that there are for these ids, sorted by class, name and id.
func (o objects) copies(ids []string) []Object {
	rows := make([]Object, 0, len(ids))
	for _, id := range ids {
		if object := o.byID[id]; object != nil {
			rows = append(rows, *object)
		}
	}
	slices.SortFunc(rows, func(a, b Object) int {
		return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return rows
}
