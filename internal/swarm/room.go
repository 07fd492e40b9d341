package swarm

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/runs"
)

// RoomSpec describes a room to play.
type RoomSpec struct {
	Name  string
	Seats []Seat
	// TicksPerSecond is the rate that the room was asked for, or 0 if that is not known.
	TicksPerSecond float64
	// HasNoLobby is set for a room that is known to tick from its first join.
	HasNoLobby bool
	// AnnouncesPlay is set if a message says that play has begun. No action is taken before it.
	AnnouncesPlay bool
	// FramesPerSecond is the rate of frames that the room means to keep, or 0 if that is not known.
	FramesPerSecond float64
	// FrameEveryTick is set when every tick must send every player a frame.
	FrameEveryTick bool
	// Unrated leaves the room out of the rates, where it would be mixed with rooms that tick.
	Unrated bool
	// Rude marks a room whose players misbehave on purpose. They are in no tally, since a game may rightly end or
	// spoil their match.
	Rude bool
	// IgnoresCloses makes its players leave the room's close frames unanswered, and those sockets open.
	IgnoresCloses bool
	// Invited, if set, says whether the other players may begin, given the first. It runs on the loop.
	Invited func(host *Player) bool
	// Referee, which may be nil, holds the room to invariants.
	Referee Referee
	// Trace, which may be nil, is told of the first time that each kind of thing goes wrong for any player.
	Trace func(line string)
	// Hears, if set, is shown each message on the loop, with its kind, and as JSON if it was decoded.
	// It must keep neither.
	Hears func(p *Player, kind string, data []byte, binary bool)
}

// Room is a set of players in one room.
type Room struct {
	swarm    *Swarm
	loop     *playerLoop
	spec     RoomSpec
	players  []*Player
	window   window
	report   Report
	exchange exchange

	stalls     stallWatch
	recovery   Recovery
	steering   steering
	invitation invitation
	beginning  beginning
	// excusedUntil is the end of the last restart.
	excusedUntil netloop.Instant

	joining, in, connected, unanswered, undelivered int
	// stopping counts the pilots that are winding down.
	stopping int
	// checks holds the bots' own, by their place in the source.
	checks                   map[string]Ruling
	botBroke, botStartedOver bool
	botSends                 int
	// endedAt is when a player was first told that the match is over.
	endedAt netloop.Instant
	// stubborn holds every connection that was told to ignore a close.
	stubborn []*wsclient.Conn
	// over is set when the match or the window has ended.
	over bool
	// ctx ends with the room, and with it the requests that its players still have out.
	ctx    context.Context
	cancel context.CancelFunc
	// waiters are checked whenever a count of players or of commands may have changed.
	waiters []*waiter
}

// Open seats a room's players without connecting them. The caller must Finish it.
func (s *Swarm) Open(spec RoomSpec) *Room {
	s.mutex.Lock()
	room := &Room{swarm: s, loop: s.loops[s.opened%len(s.loops)], spec: spec}
	s.opened++
	s.mutex.Unlock()
	room.report = Report{Name: spec.Name, Players: len(spec.Seats), Flags: map[*finding.Kind]*Incidents{}}
	for _, seat := range spec.Seats {
		room.players = append(room.players, &Player{Seat: seat, room: room, leaving: seat.Stays != nil})
		room.report.Bots = room.report.Bots || seat.Role.Bot
	}
	room.spec.Seats = nil
	room.ctx, room.cancel = context.WithCancel(context.Background())
	room.loop.Call(func() {
		room.loop.pace.open++
		room.loop.census.Wanted += len(room.players)
		for _, p := range room.players {
			p.tally = room.loop.uncounted
			if !p.Role.Uncounted && !spec.Rude {
				p.tally = room.loop.tallyOf(p.Role.Group)
			}
			p.tally.hasBots = p.tally.hasBots || p.Role.Bot
		}
	})
	return room
}

// Do runs work on the room's loop, where its players may be used, and waits for it.
func (r *Room) Do(work func(players []*Player)) {
	r.loop.Call(func() { work(r.players) })
}

type waiter struct {
	done func() bool
	wake func()
}

func (r *Room) changed() {
	for _, w := range r.waiters {
		if w.done() {
			w.wake()
		}
	}
}

// await returns when done, which runs on the loop, comes true, or at the deadline or the end of ctx.
func (r *Room) await(ctx context.Context, deadline netloop.Instant, done func() bool) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w := &waiter{done, sync.OnceFunc(func() {
		r.loop.pace.waiting--
		stop()
	})}
	var timer *netloop.Timer
	r.loop.Post(func() {
		r.loop.pace.waiting++
		timer = r.loop.At(deadline, func(netloop.Instant) { w.wake() })
		r.waiters = append(r.waiters, w)
		r.changed()
	})
	<-ctx.Done()
	r.loop.Call(func() {
		timer.Stop()
		w.wake()
		r.waiters = slices.DeleteFunc(r.waiters, func(other *waiter) bool { return other == w })
	})
}

// Join connects the players at the swarm's pace, waits until each is in or
// refused, and returns how many are in.
func (r *Room) Join(ctx context.Context) (in int) {
	if ctx.Err() != nil {
		// The room's setup may have been cut short too, and that must not count as a refusal.
		return 0
	}
	r.Do(func(players []*Player) {
		first, step := r.swarm.reserveJoins(len(players))
		for i, p := range players {
			if p.Stays == nil {
				p.joinAt(first.Add(time.Duration(i) * step))
			}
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
// returns at the window's end, or earlier if ctx or the match ends. A room has one window.
func (r *Room) Play(ctx context.Context, start netloop.Instant, length time.Duration) {
	var opening *netloop.Timer
	r.Do(func(players []*Player) {
		r.window = window{start, start.Add(length)}
		opening = r.loop.At(start, func(netloop.Instant) { r.loop.steadyRooms++ })
		for _, p := range players {
			if p.state != stateOut || p.seen.presentSince != 0 || p.Stays != nil {
				p.startActions(start)
			}
		}
	})
	r.await(ctx, start.Add(length), func() bool { return r.over })
	r.Do(func([]*Player) {
		if opening.Pending() {
			opening.Stop()
		} else {
			r.loop.steadyRooms--
		}
		r.window.end = max(start, min(r.window.end, r.loop.Now()))
		r.over = true
		r.closeWindow()
		r.stopPilots()
		if r.in > 0 && !r.matchEnded() && !r.botBroke {
			r.report.LastExchange = r.exchange.String()
			r.report.Silence = r.exchange.silence(r.window)
		}
	})
}

// AwaitAnswers gives the room a few seconds to answer the commands that it still owes.
func (r *Room) AwaitAnswers(ctx context.Context) {
	// A bot that spins is given up on by its crew, and must not go unseen.
	r.await(ctx, netloop.Never, func() bool { return r.stopping == 0 })
	// A match that is over owes nothing more.
	r.await(ctx, r.loop.Now().Add(Patience), func() bool { return r.unanswered+r.undelivered == 0 || r.matchEnded() })
	r.settle(ctx)
}

// Finish makes any player who is left leave, and returns the room's report.
func (r *Room) Finish() (report Report) {
	r.Leave()
	// Cancel last, or a request that is cut short would count as refused.
	defer r.cancel()
	r.Do(func(players []*Player) {
		r.loop.pace.open--
		r.loop.census.Wanted -= len(players)
		for _, p := range players {
			p.GiveUpCommands()
			if p.Pilot != nil {
				p.Pilot.Close(p)
			}
			p.tally.countUploader(runs.Uploader{Player: p.ID, Room: r.spec.Name, Traffic: p.uploaded})
		}
		r.closeStall()
		r.countLosses()
		r.reportRulings()
		r.reportRudeness()
		report = r.report
		report.Attendance = r.attendance()
		report.AskedTicks = r.spec.TicksPerSecond
		// Stalls are found in waits that ended, so a room that ignored commands cannot be judged by its answers.
		report.JudgedWaits = report.JudgedWaits && (r.spec.FrameEveryTick || report.Ignored == 0)
	})
	return report
}
