package job

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/target"
)

// soakPlan is a number of lanes, each playing one fresh room after another, and leaving them in every way.
type soakPlan struct {
	Game    game.Game `json:"game"`
	Lanes   int       `json:"lanes"`
	Seconds float64   `json:"seconds"`
	// LingerSeconds is how long a room may stay awake after its last player.
	LingerSeconds float64 `json:"slackSeconds"`
	lingerIsUsual bool
	// rude adds rooms of rude players, which the bench has no need of, and which need sockets.
	rude bool
	// whole, which may be nil, is the scenario whose whole match is played afterwards, for the limits.
	whole *playPlan
	// survival is nil for the bench, whose own players check its restarts.
	survival *survivalPlan
}

// soakName is the name of a soak's result.
const soakName = "soak"

// How long a room may stay awake after its last player, unless the user says otherwise.
const (
	localLinger    = 3 * time.Second
	deployedLinger = time.Minute
)

const (
	shortestStay = 3 * time.Second
	longestStay  = 4 * time.Minute
	staysInLane  = 10
)

func (p soakPlan) length() time.Duration    { return clock.Seconds(p.Seconds) }
func (p soakPlan) linger() time.Duration    { return clock.Seconds(p.LingerSeconds) }
func (p soakPlan) usualStay() time.Duration { return min(p.length()/staysInLane, longestStay) }

func (p soakPlan) forecast() target.Forecast {
	stay := max(shortestStay, p.usualStay())
	forecast := p.Game.Forecast(stay).Times(p.Lanes*int(p.length()/stay+1) + p.periods()*p.rudeRoomsAtOnce())
	forecast.Length = p.length() + p.Game.Traits().SilenceTimeout + 2*p.linger() + deployedRecoveryTimeout
	return forecast
}

// soakTrial is a soak in progress.
type soakTrial struct {
	soakPlan
	playing
	ends     netloop.Instant
	door     door
	refusals *usualRefusals

	// Rooms hold these for reading while they join, and while they end and are watched.
	// A restart of the site takes both, because it would hide a leak or be taken for a refusal.
	joining, ending sync.RWMutex

	mutex  sync.Mutex
	inPlay map[*soakRoom]bool
}

func (p soakPlan) play(ctx context.Context, run *running) error {
	traits := p.Game.Traits()
	mine, part, err := run.shareOf(p.Lanes)
	if err != nil {
		return err
	}
	spec := record.TrialSpec{
		Name: soakName, RoomsAtOnce: len(mine),
		PlayersAtOnce:  (len(mine) + p.rudeRoomsAtOnce()) * (traits.MostPlayers + 1),
		JoinsPerSecond: part * traits.JoinsPerSecond, Linger: p.linger(), LingerIsUsual: p.lingerIsUsual, Rolling: true,
		Checks: []*finding.Kind{
			finding.AwakeAlone, finding.NoRecovery, finding.LostCommands, finding.StateDiverged,
			finding.Crosstalk, finding.Stall, finding.StarvedPlayer,
		},
	}
	if p.whole != nil {
		spec.Checks = append(spec.Checks, finding.LimitCrossed, finding.ObjectOverloaded)
		spec.Traffic = p.whole.traffic()
	}
	_, err = run.trial(ctx, spec, p.Game, func(ctx context.Context, trial playing) (err error) {
		p.whole.playWholeAfter(trial)
		trial.Say("%s at a time for %s", format.Plural(len(mine), "room"), p.length())
		start := netloop.Now()
		t := &soakTrial{soakPlan: p, playing: trial, ends: start.Add(p.length()), inPlay: map[*soakRoom]bool{}}
		t.door = trial.newDoor()
		t.refusals = newUsualRefusals()
		trial.Steady(ctx, start, p.length(), func() { err = t.playLanes(ctx, mine, start) })
		if err == nil {
			trial.CheckTheRest(ctx, nil)
		}
		return err
	})
	if err != nil || p.survival == nil {
		return err
	}
	return p.survival.play(ctx, run)
}

func (t *soakTrial) playLanes(ctx context.Context, lanes []int, start netloop.Instant) error {
	restarting, ctx := errgroup.WithContext(ctx)
	restarting.Go(func() error { return t.restartNowAndThen(ctx, start) })
	timeForMore := func(round int) bool { return round == 0 || t.ends.Sub(netloop.Now()) >= shortestStay }
	inLanes(ctx, lanes, shortestStay, timeForMore, func(lane, round int) bool {
		return t.roomFor(lane, round).play(ctx)
	})
	return restarting.Wait()
}

// roomFor plans a room, from the seed and the room's number alone.
func (t *soakTrial) roomFor(lane, round int) *soakRoom {
	traits := t.Game.Traits()
	number := t.numberOf(lane, round)
	random := rand.New(rand.NewPCG(t.run.Seed, uint64(number)))
	// Even on a log scale, because small rooms are the common ones.
	least, most := float64(traits.LeastPlayers), float64(traits.MostPlayers)
	players := int(math.Round(least * math.Pow(most/least, random.Float64())))
	endings := []ending{endClean, endReset, endSilent, endQuiet}
	if traits.CanAbort {
		endings = []ending{endClean, endRestart, endReset, endEventRestart, endSilent, endCloseInRestart, endQuiet}
	}
	if traits.NoSockets {
		// The other endings are things that befall a socket.
		endings = []ending{endClean}
	}
	chosen := endings[(lane+round)%len(endings)]
	return &soakRoom{
		trial: t, number: number, ending: chosen,
		stay: max(shortestStay, time.Duration(float64(t.usualStay())*(0.5+random.Float64()))),
		order: game.Order{
			Name: t.run.roomName("s", number+1), FirstPlayer: number * (traits.MostPlayers + 1), Players: players,
			Soak: true, Quiet: chosen == endQuiet, EventMode: chosen == endEventRestart,
		},
	}
}

func (t *soakTrial) setInPlay(r *soakRoom, inPlay bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if inPlay {
		t.inPlay[r] = true
	} else {
		delete(t.inPlay, r)
	}
}
