package claims

import (
	"strings"
	"sync"
)

// remembered bounds each of the two generations of names that finished rooms claimed.
const remembered = 8192

// Registry settles the claims of rooms that play on one site. Its zero value is ready, and it is safe for concurrent
// use. It holds the names of the rooms in play and a fixed number of earlier ones, so it does not grow with time.
type Registry struct {
	mutex sync.RWMutex
	live  map[string]holding
	// recent and older tell, of each name whose rooms have all finished, whether it was shared.
	recent, older map[string]bool
}

// holding is a name that rooms in play claim.
type holding struct {
	rooms int
	// owner is nil once a second room has claimed the name.
	owner *Set
}

// Enter sets a room's claims, present and future, against those of the other rooms.
func (r *Registry) Enter(room *Set) {
	room.mutex.Lock()
	defer room.mutex.Unlock()
	room.registry = r
	for name := range room.claims {
		r.claim(name, room)
	}
}

// Leave is for a room that has finished. It owns nothing afterwards, and no later room takes its objects.
func (r *Registry) Leave(room *Set) {
	room.mutex.Lock()
	defer room.mutex.Unlock()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for name := range room.claims {
		held := r.live[name]
		held.rooms--
		r.live[name] = held
		if held.rooms == 0 {
			delete(r.live, name)
			r.remember(name, held.owner == nil)
		}
	}
	room.claims = nil
}

func (r *Registry) claim(name string, room *Set) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.live == nil {
		r.live = map[string]holding{}
	}
	held := holding{rooms: r.live[name].rooms + 1}
	if _, claimedBefore := r.past(name); held.rooms == 1 && !claimedBefore {
		held.owner = room
	}
	r.live[name] = held
}

func (r *Registry) remember(name string, shared bool) {
	if r.recent == nil || len(r.recent) >= remembered {
		r.older = r.recent
		r.recent = map[string]bool{}
	}
	r.recent[name] = shared
}

func (r *Registry) past(name string) (shared, known bool) {
	if shared, known = r.recent[name]; known {
		return shared, true
	}
	shared, known = r.older[name]
	return shared, known
}

// soleClaimant reports whether just one room has claimed a name, and returns that room unless it has finished.
func (r *Registry) soleClaimant(name string) (room *Set, sole bool) {
	if held, live := r.live[name]; live {
		return held.owner, held.owner != nil
	}
	shared, known := r.past(name)
	return nil, known && !shared
}

// isSole reports whether no other room claims a name.
func (r *Registry) isSole(name string, room *Set) bool {
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	return r.live[name].owner == room
}

// owner returns the room in play that an object belongs to, or nil. Its work does not grow with the number of rooms.
func (r *Registry) owner(id, name string) (owner *Set) {
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	if room, sole := r.soleClaimant(id); sole {
		return room
	}
	words := Words(name)
	for length := len(words); length > 0; length-- {
		found := false
		for first := 0; first+length <= len(words); first++ {
			room, sole := r.soleClaimant(strings.Join(words[first:first+length], " "))
			if !sole {
				continue
			}
			if found && room != owner {
				return nil
			}
			owner = room
			found = true
		}
		if found {
			return owner
		}
	}
	return nil
}
