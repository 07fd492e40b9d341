package job

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// savesWithin is how far back the last save before a restart may lie.
const savesWithin = 10 * time.Second

const lookForMatchEvery = 100 * time.Millisecond

// periods is how many times a soak restarts its site and plays rude rooms.
func (p soakPlan) periods() int { return max(1, int(p.length()/(10*time.Minute))) }

// restartNowAndThen restarts the whole site early in each ten minutes, if it can be, once a match is in play.
// It then plays the rude rooms.
func (t *soakTrial) restartNowAndThen(ctx context.Context, start netloop.Instant) error {
	period := t.length() / time.Duration(t.periods())
	for n := range t.periods() {
		due := start.Add(time.Duration(n)*period + period/8)
		// It waits for a moment at which no room is ending. With many lanes there is none, and they must then wait.
		insistFrom := due.Add(period / 4)
		for due < t.ends && clock.SleepUntil(ctx, due) && t.Site.RestartKind() != "" {
			restarted, err := t.restartSite(ctx, due >= insistFrom)
			if err != nil {
				return err
			}
			if restarted {
				break
			}
			due = netloop.Now().Add(lookForMatchEvery)
		}
		t.playRudeRooms(ctx, n)
	}
	return nil
}

// restartSite returns when the rooms have recovered. Each lane goes on as soon as its own has.
func (t *soakTrial) restartSite(ctx context.Context, insist bool) (restarted bool, err error) {
	if insist {
		t.ending.Lock()
		// Short matches all end during that wait, and the lane that held the lock is only now opening its next room.
		patience := min(netloop.Now().Add(time.Second), t.ends)
		for len(t.matchesInPlay()) == 0 && netloop.Now() < patience && ctx.Err() == nil {
			clock.Sleep(ctx, lookForMatchEvery)
		}
	} else if !t.ending.TryLock() {
		return false, nil
	}
	var recoveries sync.WaitGroup
	defer recoveries.Wait()
	defer t.ending.Unlock()
	t.joining.Lock()
	defer t.joining.Unlock()

	rooms := t.matchesInPlay()
	if len(rooms) == 0 || ctx.Err() != nil {
		return false, nil
	}
	all := &comeback{rooms: len(rooms)}
	awaits := make([]func(context.Context, netloop.Instant), len(rooms))
	for i, r := range rooms {
		awaits[i] = r.expectRestart(t.Site.RestartKind(), all)
	}
	t.Say("restarting every room (%s)", t.Site.RestartKind())
	at := netloop.Now()
	t.ExpectRestart()
	if err := t.Site.Restart(ctx); err != nil {
		return false, err
	}
	if t.Site.Local() {
		// Draining, killing and starting the runtime is our own time.
		at = netloop.Now()
	}
	for i, r := range rooms {
		r.recovering.Add(1)
		recoveries.Go(func() {
			defer r.recovering.Done()
			awaits[i](ctx, at)
		})
	}
	return true, nil
}

// matchesInPlay returns the rooms that have players and a match that is not over.
func (t *soakTrial) matchesInPlay() []*soakRoom {
	t.mutex.Lock()
	rooms := slices.Collect(maps.Keys(t.inPlay))
	t.mutex.Unlock()
	return slices.DeleteFunc(rooms, func(r *soakRoom) bool { return r.MatchEnded() })
}

// expectRestart readies the room for a restart.
// The function that it returns is told when the restart happened, waits for the recovery, and records it.
func (r *soakRoom) expectRestart(kind string, all *comeback) func(ctx context.Context, at netloop.Instant) {
	r.ExpectRestart()
	losses := r.game.CountLosses(r.Room.Room)
	lastSave := time.Now().Add(-savesWithin)
	return func(ctx context.Context, at netloop.Instant) {
		restart := r.awaitRecovery(ctx, all)
		if ctx.Err() != nil || restart.Recovery.Players == 0 {
			return
		}
		if len(restart.Recovery.Refusals) > 0 {
			r.trial.refusals.wanted.Store(true)
		}
		restart.Kind = kind
		restart.Delay = r.trial.Site.Meter().Delay(lastSave)
		restart.EventMode = r.game.SavesEveryCommand()
		restart.AtSeconds = r.trial.run.Since(at.Time())
		if restart.Recovery.Missing == 0 && !restart.Recovery.HeldBack {
			restart.RecoveryMs = new(float64(max(0, restart.Recovery.At.Sub(at).Milliseconds())))
		}
		if loss := losses(); loss != nil {
			restart.LostCommands = &loss.Lost
			restart.MayLose = loss.Allowed
		}
		r.Story.Restarts = append(r.Story.Restarts, restart)
	}
}
