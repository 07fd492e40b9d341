package job

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/judge/survival"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm"
)

const (
	// settling is how long a room is given to tell what it has to, and how long a player waits for the one before.
	settling = time.Second
	// moment is enough for a room to hear of a drop, or to answer a move.
	moment = 100 * time.Millisecond
	// Of the real time for all episodes, these parts may go to the first one's play, and to waiting for a save.
	scoutPart = 15
	savePart  = 8
)

// episode is one room on a stage of its own, played as a survival.Plan says.
type episode struct {
	survival.Episode
	record.Stage
	room    *swarm.Room
	allowed time.Duration
	trace   func(line string)
}

func openEpisode(stage record.Stage, spec swarm.RoomSpec, plan survival.Plan, allowed time.Duration) *episode {
	e := &episode{Stage: stage, allowed: allowed, trace: func(string) {}}
	e.Plan = plan
	if e.Seats == nil {
		for seat := range spec.Seats {
			e.Seats = append(e.Seats, seat)
		}
	}
	for _, seat := range spec.Seats {
		// Nothing but the plan may disturb them.
		seat.Role.Link = nil
		seat.Role.Churn = 0
	}
	e.Told = survival.NewTranscript(e.Seats[0], e.Seats[len(e.Seats)-1])
	began := stage.Swarm.Now()
	spec.Hears = func(p *swarm.Player, kind string, data []byte, binary bool) {
		e.Told.Hear(p.Number, p.HeardAt().Sub(began), kind, data, binary)
	}
	e.room = stage.Swarm.Open(spec)
	e.room.Steer()
	stage.Clock.KeepInMemory(true)
	return e
}

func (e *episode) play(ctx context.Context) error {
	began := e.Swarm.Now()
	start := e.count(ctx)
	first := e.Seats
	if e.Lobby {
		first = first[:len(first)-1]
		e.enter(ctx, first, survival.Joining, false)
	} else {
		e.enter(ctx, first, survival.Opening, false)
	}
	e.In = e.room.SeatsIn()
	if len(e.In) == 0 && !e.Lobby {
		e.Refusal = e.count(ctx).refusalSince(start)
		return nil
	}
	opened := e.count(ctx)
	e.Told.Begin(survival.Before)
	moves, length := e.move(ctx, e.Lead, e.Disturbance != survival.Kill)
	disturbed := e.count(ctx)
	e.Before = disturbed.since(opened, moves, length)
	if e.Before.Ended {
		e.Ended = true
		return nil
	}

	e.Told.Begin(survival.Disturbed)
	err := e.disturb(ctx)
	e.Stored = e.count(ctx).writes > start.writes
	if err != nil || !e.Happened {
		return err
	}
	e.comeBack(ctx)
	back := e.count(ctx)
	e.Ended = back.ended
	e.Missing = len(e.Seats) - back.in
	e.Refusal = back.refusalSince(disturbed)

	e.Told.Begin(survival.After)
	moves, length = e.follow(ctx)
	back.exceptions = disturbed.exceptions
	e.After = e.count(ctx).since(back, moves, length)
	if e.Returns && !e.After.Ended {
		e.trace("the players drop and return once more")
		e.Told.Begin(survival.Closing)
		e.enter(ctx, e.room.SeatsIn(), survival.Closing, true)
	}
	if idle := e.Idle; idle > 0 && !e.After.Ended {
		if e.Disturbance != "" {
			idle += e.Swarm.Now().Sub(began)
		}
		e.trace("the players sit still for " + format.Seconds(idle.Seconds()))
		e.Told.Begin(survival.Idle)
		e.room.Wait(ctx, idle)
	}
	return nil
}

// enter lets players in one at a time, each after a drop if asked. The phase begins as the last connects.
func (e *episode) enter(ctx context.Context, seats []int, phase survival.Phase, drop bool) {
	for i, seat := range seats {
		if drop && slices.Contains(e.room.SeatsIn(), seat) {
			e.room.Drop(ctx, seat)
			e.room.Wait(ctx, moment)
		}
		if i == len(seats)-1 {
			e.Told.Begin(phase)
		}
		e.room.Enter(ctx, seat, settling)
		e.room.Wait(ctx, moment)
	}
	// In a lobby they may be let in only with the last.
	if phase != survival.Joining && phase != survival.Disturbed {
		e.room.AwaitJoins(ctx)
	}
	e.room.Wait(ctx, settling)
}

// comeBack fills every seat after the disturbance.
func (e *episode) comeBack(ctx context.Context) {
	e.room.StayOut(false)
	last := e.Seats[len(e.Seats)-1:]
	switch {
	case e.Lobby:
		if e.Returns {
			e.enter(ctx, e.Seats[:len(e.Seats)-1], survival.Disturbed, true)
		}
		e.enter(ctx, last, survival.Back, false)
	case e.Returns:
		e.enter(ctx, e.Seats, survival.Back, true)
	}
	// A room may turn players away while it loads, and a real client tries again.
	const retries, rest = 3, 3 * time.Second
	for range retries {
		if !e.Returns || len(e.room.SeatsIn()) == len(e.Seats) || e.room.MatchEnded() {
			break
		}
		e.room.Wait(ctx, rest)
		e.enter(ctx, e.Seats, survival.Back, false)
	}
}

// move plays a stretch, and with settle waits for its answers.
func (e *episode) move(ctx context.Context, stretch survival.Stretch, settle bool) (moves int, length time.Duration) {
	if stretch.Moves == 0 {
		return 0, 0
	}
	began := e.Swarm.Now()
	moves = e.room.Move(ctx, stretch.Moves, stretch.Within)
	length = e.Swarm.Now().Sub(began)
	if settle {
		e.room.AwaitAnswers(ctx)
		e.room.Wait(ctx, moment)
	}
	return moves, length
}

func (e *episode) follow(ctx context.Context) (moves int, length time.Duration) {
	if !e.Scouts {
		return e.move(ctx, e.Follow, true)
	}
	ctx, stop := context.WithTimeout(ctx, e.allowed/scoutPart)
	defer stop()
	moves, length = e.move(ctx, e.Follow, false)
	// A slow game is played for longer.
	const enough, longest = 24, 10 * time.Minute
	if moves < enough && ctx.Err() == nil {
		if more, took := e.move(ctx, survival.Stretch{Moves: enough - moves, Within: longest}, false); more > 0 {
			moves += more
			length += took
		}
	}
	e.Stored = e.Stored || e.count(context.WithoutCancel(ctx)).writes > 0
	return moves, length
}

func (e *episode) disturb(ctx context.Context) (err error) {
	if e.Pause > 0 {
		e.trace("the players pause")
	}
	e.room.StayOut(e.Returns)
	sends := e.room.BotSends()
	e.Happened = e.pause(ctx)
	e.Unpaused = e.room.BotSends() - sends
	if !e.Happened {
		e.Ended = e.room.MatchEnded()
		return nil
	}
	if e.Pause > 0 {
		e.trace(fmt.Sprintf("%s, after %s without a move", e.Disturbance, format.Seconds(e.Paused.Seconds())))
	} else {
		e.trace(string(e.Disturbance) + ", which closes any socket")
	}
	switch e.Disturbance {
	case survival.Deploy:
		err = e.Clock.Deploy(ctx, e.Site.Restart)
	case survival.Kill:
		err = e.Clock.Restart(ctx, e.Site.Restart)
	}
	e.QueueLost = e.Clock.Lives().QueueLost
	if err == nil && e.Returns {
		e.room.Wait(ctx, moment)
	}
	return err
}

// pause waits for what the plan says, and reports whether that came.
func (e *episode) pause(ctx context.Context) bool {
	began := e.Swarm.Now()
	defer func() { e.Paused = e.Swarm.Now().Sub(began) }()
	if e.room.Connected() == 0 && len(e.room.SeatsIn()) > 0 {
		e.Clock.MarkPolled()
	}
	var came func() bool
	switch {
	case e.Disturbance == survival.Hibernate:
		e.Clock.KeepInMemory(false)
		defer e.Clock.KeepInMemory(true)
		came = func() bool { return len(e.Clock.Lives().Hibernated) > 0 }
	case e.Disturbance == survival.Evict:
		e.Clock.EvictTheSilent(true)
		defer e.Clock.EvictTheSilent(false)
		came = func() bool { return len(e.Clock.Lives().Evicted) > 0 }
	case e.UntilSaved:
		var stop context.CancelFunc
		ctx, stop = context.WithTimeout(ctx, e.allowed/savePart)
		defer stop()
		before := e.count(ctx).writes
		came = func() bool { return e.count(ctx).writes > before }
	default:
		e.room.Wait(ctx, e.Pause)
		return true
	}
	for e.Swarm.Now().Sub(began) < e.Pause && ctx.Err() == nil && !e.room.MatchEnded() {
		e.room.Wait(ctx, settling)
		if came() {
			return true
		}
	}
	lives := e.Clock.Lives()
	e.Stubborn = len(lives.Refused) > 0
	for _, why := range lives.Held {
		e.Held = max(e.Held, why)
	}
	return false
}

func (e *episode) finish(ctx context.Context) swarm.Report {
	e.room.StopMoving(ctx)
	// A close that the room does not answer would be waited for.
	e.room.Reset()
	return e.room.Finish()
}
