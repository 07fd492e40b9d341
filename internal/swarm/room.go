package swarm

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/roomscope/roomscope/internal/netloop"
	"github.com/roomscope/roomscope/internal/wsclient"
)

const (
	normalClosure = 1000
	// lastAnswersTimeout is how long players wait for the answers that they are owed before leaving.
	lastAnswersTimeout = 5 * time.Second
)

// RoomSpec describes a room to play.
type RoomSpec struct {
	Name  string
	Seats []Seat
	// TicksPerSecond is the rate that the room was asked for, or 0 if that is not known.
	TicksPerSecond float64
	// FrameEveryTick is set when every tick must send every player a frame.
	FrameEveryTick bool
}

// Room is a set of players in one room.
type Room struct {
	swarm   *Swarm
	crew    *crew
	spec    RoomSpec
	players []*Player
	window  window
	report  Report

	joining, in, away, connected, unanswered int
	// waiter is run whenever one of those counts may have changed.
	waiter func()
}

// Open seats a room's players without connecting them. The caller must Finish it.
func (s *Swarm) Open(spec RoomSpec) *Room {
	s.mutex.Lock()
	room := &Room{swarm: s, crew: s.crews[s.opened%len(s.crews)], spec: spec}
	s.opened++
	s.mutex.Unlock()
	room.report = Report{Name: spec.Name, Players: len(spec.Seats)}
	for _, seat := range spec.Seats {
		random := rand.New(rand.NewPCG(s.options.Seed, uint64(seat.Number)))
		room.players = append(room.players, &Player{Seat: seat, Rand: random, room: room})
	}
	room.spec.Seats = nil
	room.crew.Loop.Call(func() {
		room.crew.census.Wanted += len(room.players)
		for _, p := range room.players {
			p.tally = room.crew.tallyOf(p.Role.Group)
		}
	})
	return room
}

// Do runs work on the room's loop, where its players may be used, and waits for it.
func (r *Room) Do(work func(players []*Player)) {
	r.crew.Loop.Call(func() { work(r.players) })
}

func (r *Room) changed() {
	if r.waiter != nil {
		r.waiter()
	}
}

// await reports whether done, which runs on the loop, came true before the deadline and the end of ctx.
func (r *Room) await(ctx context.Context, deadline netloop.Instant, done func() bool) bool {
	outcome := make(chan bool, 1)
	var timer *netloop.Timer
	settle := func(met bool) {
		r.waiter = nil
		timer.Stop()
		outcome <- met
	}
	r.crew.Loop.Post(func() {
		timer = r.crew.Loop.At(deadline, func(netloop.Instant) { settle(false) })
		r.waiter = func() {
			if done() {
				settle(true)
			}
		}
		r.waiter()
	})
	select {
	case met := <-outcome:
		return met
	case <-ctx.Done():
		r.crew.Loop.Call(func() { r.waiter = nil; timer.Stop() })
		return false
	}
}

// Join connects the players at the swarm's pace, waits until each is in or
// refused, and returns how many are in.
func (r *Room) Join(ctx context.Context) (in int) {
	r.Do(func(players []*Player) {
		first, step := r.swarm.reserveJoins(len(players))
		for i, p := range players {
			p.joinAt(first.Add(time.Duration(i) * step))
		}
	})
	r.await(ctx, netloop.Never, func() bool { return r.joining == 0 })
	r.Do(func([]*Player) { in = r.in })
	return in
}

// Ask has the first player who is in send a command that steers the test, and waits for the answer.
func (r *Room) Ask(ctx context.Context, compose func(p *Player) Command) Answer {
	answers := make(chan Answer, 1)
	r.Do(func(players []*Player) {
		for _, p := range players {
			if p.In() {
				p.Ask(compose(p), func(answer Answer) { answers <- answer })
				return
			}
		}
		answers <- Answer{Reason: "no player is in the room"}
	})
	ctx, cancel := context.WithTimeout(ctx, JoinTimeout)
	defer cancel()
	select {
	case answer := <-answers:
		return answer
	case <-ctx.Done():
		return Answer{Reason: "no answer"}
	}
}

// Play runs the steady window, in which players act and rates are measured. It
// returns at the window's end, or earlier if ctx ends. A room has one window.
func (r *Room) Play(ctx context.Context, start netloop.Instant, length time.Duration) {
	var opening *netloop.Timer
	r.Do(func(players []*Player) {
		r.window = window{start, start.Add(length)}
		opening = r.crew.Loop.At(start, func(netloop.Instant) { r.crew.steadyRooms++ })
		for _, p := range players {
			if p.stage != stageOut || p.seen.presentSince != 0 {
				p.startActions(start)
			}
		}
	})
	r.await(ctx, start.Add(length), func() bool { return false })
	r.Do(func([]*Player) {
		if opening.Pending() {
			opening.Stop()
		} else {
			r.crew.steadyRooms--
		}
		r.window.end = max(start, min(r.window.end, netloop.Now()))
		r.closeWindow()
	})
}

// AwaitAnswers gives the room a few seconds to answer the commands that it still owes.
func (r *Room) AwaitAnswers(ctx context.Context) {
	r.await(ctx, netloop.Now().Add(lastAnswersTimeout), func() bool { return r.unanswered == 0 })
}

// Leave closes every connection cleanly, and waits for the room's answers or their deadline.
func (r *Room) Leave() {
	r.leaveBy(func(conn *wsclient.Conn) { conn.Close(normalClosure) })
}

func (r *Room) leaveBy(end func(*wsclient.Conn)) {
	r.Do(func(players []*Player) {
		for _, p := range players {
			p.leave(end)
		}
	})
	r.await(context.Background(), netloop.Never, func() bool { return r.connected == 0 })
}

// Finish makes any player who is left leave, and returns the room's report.
func (r *Room) Finish() (report Report) {
	r.Leave()
	r.Do(func(players []*Player) {
		r.crew.census.Wanted -= len(players)
		report = r.report
		report.AskedTicks = r.spec.TicksPerSecond
	})
	return report
}
