package tickflare

import (
	"fmt"
	"slices"
)

// Seat is one entry of a room's presence list.
type Seat struct {
	ID        string `json:"id"`
	Connected bool   `json:"connected"`
}

// roster is a presence list, indexed so that a burst of joins is not quadratic.
type roster struct {
	seats []Seat
	index map[string]int
}

func (r *roster) apply(f *Frame) error {
	var whole, set []Seat
	var gone []string
	if unmarshal(f.Players, &whole) != nil || unmarshal(f.Set, &set) != nil {
		return fmt.Errorf("%w: players or set that is not a list of {id, connected}", ErrMalformed)
	}
	if unmarshal(f.Gone, &gone) != nil {
		return fmt.Errorf("%w: gone that is not a list of ids", ErrMalformed)
	}
	if f.Players != nil {
		*r = roster{}
		r.set(whole)
		return nil
	}
	r.remove(gone)
	r.set(set)
	return nil
}

func (r *roster) set(seats []Seat) {
	if r.index == nil {
		r.index = make(map[string]int, len(seats))
	}
	for _, seat := range seats {
		if at, seated := r.index[seat.ID]; seated {
			r.seats[at] = seat
			continue
		}
		r.index[seat.ID] = len(r.seats)
		r.seats = append(r.seats, seat)
	}
}

func (r *roster) remove(ids []string) {
	if len(ids) == 0 {
		return
	}
	for _, id := range ids {
		delete(r.index, id)
	}
	r.seats = slices.DeleteFunc(r.seats, func(seat Seat) bool {
		_, seated := r.index[seat.ID]
		return !seated
	})
	for at, seat := range r.seats {
		r.index[seat.ID] = at
	}
}
