package pricing

import (
	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

// CountedRoom is a deployed room as Cloudflare counted it, from its first event to its last.
type CountedRoom struct {
	// Objects has the usage of each, with the Worker's requests that reached it.
	Objects []estimator.Usage
	// Steady is its play.
	Steady runs.Steady
	// Joins is the players who opened a socket, and Closes the messages that were their closes.
	Joins, Closes float64
}

// Counted is Fit for a count that has no phases. What is known to come once is set apart, and the rest is put
// down to the window. The room's whole life would be the wrong divisor: players send little while others still join.
// It is nil if no room had any play.
func Counted(rooms []CountedRoom) *estimator.Measured {
	var once, play estimator.Usage
	var count, objects, seconds, playerSeconds float64
	for _, room := range rooms {
		if room.Steady.PlayerSeconds == 0 {
			continue
		}
		all, apart := room.split()
		once = once.Plus(apart)
		play = play.Plus(all.Minus(apart))
		count++
		objects += float64(len(room.Objects))
		seconds += room.Steady.RoomSeconds
		playerSeconds += room.Steady.PlayerSeconds
	}
	if seconds == 0 {
		return nil
	}
	return &estimator.Measured{
		Counted:   true,
		Once:      once.Times(1 / count),
		PerSecond: play.Times(1 / seconds),
		Objects:   objects / count,
		Players:   playerSeconds / seconds,
		Seconds:   seconds / count,
	}
}

// split returns a room's usage, and the part of it that a longer match would not add to.
func (r CountedRoom) split() (all, once estimator.Usage) {
	for _, object := range r.Objects {
		all = all.Plus(object)
		once.AwakeSeconds += max(0, object.AwakeSeconds-r.Steady.RoomSeconds)
	}
	once.Source = all.Source
	once.Requests = min(r.Joins, all.WorkerRequests)
	once.WorkerRequests = once.Requests
	once.MessagesIn = r.Closes
	return all, once
}
