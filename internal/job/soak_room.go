package job

import (
	"context"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/runs"
)

// ending is how a soak's room is left.
type ending string

const (
	endClean  ending = "clean"
	endReset  ending = "reset"
	endSilent ending = "silent"
	// endCloseInRestart closes the connections just as the room restarts.
	endCloseInRestart ending = "close-in-restart"
	// endRestart stays through a restart of a ticking room, and endEventRestart of one in event mode.
	endRestart      ending = "restart"
	endEventRestart ending = "event-restart"
	// endQuiet sends only keepalives.
	endQuiet ending = "quiet"
)

// soakRoom is one room's life in a soak.
type soakRoom struct {
	room
	trial  *soakTrial
	order  game.Order
	number int
	stay   time.Duration
	ending ending
	// recovering counts the restarts of the site from which the room has yet to come back.
	recovering sync.WaitGroup
}

// longestWindow bounds a room's play, whose real end is when it is cancelled.
const longestWindow = time.Hour

// play reports whether anyone got in.
func (r *soakRoom) play(ctx context.Context) bool {
	if !r.join(ctx) {
		<-r.Finish(ctx, record.Departure{Ending: string(r.ending)})
		return false
	}
	playing, stop := context.WithCancel(ctx)
	window, closeWindow := context.WithCancel(context.Background())
	start := netloop.Now()
	go func() {
		defer closeWindow()
		r.Play(playing, start, longestWindow)
	}()
	clock.Sleep(ctx, shortestStay)
	// The window closes early when the match ends.
	clock.SleepUntil(window, min(start.Add(r.stay), r.trial.ends))

	r.trial.ending.RLock()
	defer r.trial.ending.RUnlock()
	r.trial.setInPlay(r, false)
	r.recovering.Wait()
	r.Story.Audited = r.game.Audit(ctx, r.Room.Room)
	if r.ending == endRestart || r.ending == endEventRestart {
		awaitRecovery := r.expectRestart("abort", &comeback{rooms: 1})
		if r.game.Abort(ctx, r.Room.Room) {
			awaitRecovery(ctx, netloop.Now())
		}
	}
	stop()
	<-window.Done()
	r.compareRefusals(ctx)
	<-r.Finish(ctx, r.departure(ctx))
	return true
}

func (r *soakRoom) join(ctx context.Context) bool {
	filled := r.trial.door.enter(ctx)
	r.trial.joining.RLock()
	defer r.trial.joining.RUnlock()
	seated := r.trial.seat(ctx, r.order)
	r.room = r.trial.open(seated, seated.Spec())
	started := r.start(ctx)
	filled()
	if started && r.ending != endQuiet {
		r.trial.awaitPlay(ctx, r.room)
	}
	r.trial.setInPlay(r, started)
	return started
}

// awaitPlay lets a lobby or a countdown pass. It may be longer than the room's stay, which would then show no play.
func (t *soakTrial) awaitPlay(ctx context.Context, r room) {
	switch traits := t.Game.Traits(); {
	case traits.AnnouncesPlay:
		r.Story.NeverBegan = !r.AwaitPlay(ctx, swarm.Announced, announcedPatience) && ctx.Err() == nil
	case traits.TickAt != "":
		r.AwaitPlay(ctx, swarm.Ticking, guessedPatience)
	}
}

func (r *soakRoom) departure(ctx context.Context) record.Departure {
	departure := record.Departure{How: "its last player closed", Linger: r.trial.linger(), Ending: string(r.ending)}
	silence := r.trial.Game.Traits().SilenceTimeout
	departure.SilenceTimeout = silence
	if r.trial.Game.Traits().NoSockets {
		departure.How = "its last player left"
	}
	seesUsage := r.trial.Site.Local() || r.trial.run.Target.CountsLater()
	switch {
	case ctx.Err() != nil:
		// An interrupted run closes every player cleanly.
	case r.ending == endReset:
		departure.How = "its players' connections were reset"
		departure.Leave = r.Reset
		departure.Resets = true
	case r.ending == endSilent && silence > 0 && seesUsage:
		departure.How = "its players went silent"
		departure.Leave = r.GoSilent
		departure.Silent = true
		departure.Linger += silence
	case r.ending == endSilent:
		// With no timeout to hold the room to, or no way to see it, it is judged from the sockets' end.
		departure.How = "its silent players' connections were reset"
		departure.Resets = true
		departure.Leave = func() {
			r.GoSilent()
			clock.Sleep(ctx, max(shortestStay, silence+time.Second))
			r.Reset()
		}
	case r.ending == endCloseInRestart:
		departure.How = "its players closed during a restart"
		departure.Leave = func() { r.leaveDuringAbort(ctx) }
	}
	return departure
}

// leaveDuringAbort closes at a moment that differs from room to room, on either side of the abort,
// which follows its ack by 50 ms.
func (r *soakRoom) leaveDuringAbort(ctx context.Context) {
	r.ExpectRestart()
	if r.game.Abort(ctx, r.Room.Room) {
		restart := runs.Restart{Kind: "abort", AtSeconds: r.trial.run.Since(time.Now())}
		r.Story.Restarts = append(r.Story.Restarts, judge.Restart{Restart: restart})
		clock.Sleep(ctx, time.Duration(30+10*(r.number%5))*time.Millisecond)
	}
	r.Leave()
}
