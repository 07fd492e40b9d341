package job

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// The rooms of rude players are named in a soak's table by what happened in them.
const (
	// endDropAndReturn resets one player's connection, and has it come back.
	endDropAndReturn ending = "drop-and-return"
	// endEarlyReturn has one player come back while its old socket is open.
	endEarlyReturn ending = "early-return"
	// endIgnoreClose has an early return too, which many rooms answer with a close. Nobody who is refused, replaced
	// or sent away answers that, and their sockets outlast the players.
	endIgnoreClose ending = "ignore-close"
)

var rudeEndings = []ending{endDropAndReturn, endEarlyReturn, endIgnoreClose}

// longestRudeStay bounds the wait for a match to get under way, since rooms that were refused wait for the outcome.
const longestRudeStay = 10 * time.Second

// rudeRoomsAtOnce is how many rooms are played beside the lanes.
func (p soakPlan) rudeRoomsAtOnce() int {
	if !p.rude {
		return 0
	}
	return len(rudeEndings)
}

// rudeNumbers is how many room numbers each period keeps for rude rooms: one for each kind, and one for each lane's
// shard, which may need a room of its own to compare refusals with.
func (p soakPlan) rudeNumbers() int {
	if !p.rude {
		return 0
	}
	return len(rudeEndings) + p.Lanes
}

// numberOf numbers a lane's room. The rude rooms have the numbers after the first round's.
func (p soakPlan) numberOf(lane, round int) int {
	if round == 0 {
		return lane
	}
	return round*p.Lanes + lane + p.periods()*p.rudeNumbers()
}

// usualRefusals are those that players met who came back without a restart.
type usualRefusals struct {
	// wanted is set once a player has been refused after a restart.
	wanted atomic.Bool
	// known is closed once that has been tried, or will not be.
	known   chan struct{}
	settle  func()
	mutex   sync.Mutex
	reasons []string
}

func newUsualRefusals() *usualRefusals {
	known := make(chan struct{})
	return &usualRefusals{known: known, settle: sync.OnceFunc(func() { close(known) })}
}

func (u *usualRefusals) add(returns []swarm.Return) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	for _, back := range returns {
		if back.Refusal != "" {
			u.reasons = append(u.reasons, back.Refusal)
		}
	}
	u.settle()
}

func (u *usualRefusals) await(ctx context.Context) []string {
	select {
	case <-u.known:
	case <-ctx.Done():
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	return slices.Clone(u.reasons)
}

// playRudeRooms plays one room of each kind. It follows the period's restart, which would end their open sockets.
func (t *soakTrial) playRudeRooms(ctx context.Context, period int) {
	defer t.refusals.settle()
	if !t.rude || ctx.Err() != nil {
		return
	}
	first := t.Lanes + period*t.rudeNumbers()
	// Of several shards, the one that has the first lane plays them. A soak shorter than one room's stay has no time to.
	switch lane := t.run.Shard.Numbers(t.Lanes)[0]; {
	case lane == 0 && t.length() >= shortestStay:
		t.Say("playing %d more rooms with rude players", len(rudeEndings))
		sideBySide(rudeEndings, func(kind ending) { t.playRudeRoom(ctx, kind, first+slices.Index(rudeEndings, kind)) })
	case t.refusals.wanted.Load():
		t.playRudeRoom(ctx, endDropAndReturn, first+len(rudeEndings)+lane)
	}
}

func (t *soakTrial) playRudeRoom(ctx context.Context, kind ending, number int) {
	r, started := t.fillRudeRoom(ctx, kind, number)
	departure := record.Departure{Ending: string(kind)}
	if started {
		t.awaitPlay(ctx, r)
		returns := t.misbehave(ctx, r, kind)
		// A game that seats its players may have put one who returned at another table than the others.
		if !t.Game.Traits().SeatsPlayers {
			r.Story.Returns = returns
		}
		departure = t.rudeDeparture(r, kind)
	}
	<-r.Finish(ctx, departure)
}

func (t *soakTrial) fillRudeRoom(ctx context.Context, kind ending, number int) (r room, started bool) {
	traits := t.Game.Traits()
	defer t.door.enter(ctx)()
	if traits.SeatsPlayers {
		// No other room fills meanwhile, or a matchmaker would mix rude players into its match.
		t.joining.Lock()
		defer t.joining.Unlock()
	}
	seated := t.seat(ctx, game.Order{
		Name: t.run.roomName("s", number+1), FirstPlayer: number * (traits.MostPlayers + 1),
		Players: traits.LeastPlayers, Soak: true,
	})
	spec := seated.Spec()
	spec.Rude = true
	spec.Unrated = true
	spec.IgnoresCloses = kind == endIgnoreClose
	r = t.open(seated, spec)
	r.Story.Rude = true
	return r, r.start(ctx)
}

// misbehave plays the room, with one return early in its match. A drop is repeated later, since a game may let a
// player back into its lobby and not into its match.
func (t *soakTrial) misbehave(ctx context.Context, r room, kind ending) []swarm.Return {
	playing, stop := context.WithCancel(ctx)
	window, closeWindow := context.WithCancel(context.Background())
	start := netloop.Now()
	go func() {
		defer closeWindow()
		r.Play(playing, start, longestWindow)
	}()
	comeBack := r.ReturnEarly
	if kind == endDropAndReturn {
		comeBack = r.DropAndReturn
	}
	returns := []swarm.Return{comeBack(ctx)}
	clock.SleepUntil(window, start.Add(min(max(shortestStay, t.usualStay()), longestRudeStay)))
	if kind == endDropAndReturn {
		returns = append(returns, comeBack(ctx))
		t.refusals.add(returns)
	}
	stop()
	<-window.Done()
	return returns
}

func (t *soakTrial) rudeDeparture(r room, kind ending) record.Departure {
	departure := record.Departure{
		How: "its last player closed", Linger: t.linger(), Ending: string(kind),
		Dropped: kind == endDropAndReturn, SilenceTimeout: t.Game.Traits().SilenceTimeout,
	}
	if kind == endIgnoreClose && !t.Site.Local() {
		// Only a meter tells a room that such a socket holds awake from one that counts it as a player.
		departure.Dropped = true
		departure.Leave = func() {
			r.Leave()
			r.ResetGhosts()
		}
	}
	return departure
}

// compareRefusals gives the restarts after which players were refused what a return meets without one.
func (r *soakRoom) compareRefusals(ctx context.Context) {
	for i, restart := range r.Story.Restarts {
		if r.trial.rude && len(restart.Recovery.Refusals) > 0 {
			r.Story.Restarts[i].UsualRefusals = r.trial.refusals.await(ctx)
		}
	}
}
