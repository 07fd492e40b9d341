package job

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/record/machine"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
)

// plan is something to play. It is saved with the run as JSON.
type plan interface {
	// play returns when ctx ends, with what was measured recorded.
	play(ctx context.Context, run *running) error
	// forecast errs on the high side.
	forecast() target.Forecast
}

// running is a run as its plan sees it. Its methods are for the plan's own goroutine, between trials.
type running struct {
	*record.Recorder
	beginPart func(what string)
	// These count what has been named so far.
	series, rooms, players int
	// waited is the time that windows have waited for their game: to begin, or to show enough.
	waited time.Duration
}

// roomName names a room that no other run has used. Unlike the rest, it may be called at any time.
func (r *running) roomName(series string, number int) string {
	return fmt.Sprintf("%s-%s%d", r.Tag, series, number)
}

// nextSeries returns a series for roomName that the run has not used.
func (r *running) nextSeries() string {
	r.series++
	if r.series == 1 {
		return "g"
	}
	return fmt.Sprintf("g%dx", r.series)
}

// nextRoom names a fresh room, and numbers its players on from the last room's.
func (r *running) nextRoom(players int) game.Order {
	r.rooms++
	r.players += players
	return game.Order{Name: r.roomName("r", r.rooms), FirstPlayer: r.players - players, Players: players}
}

// shareOf returns the numbers of this machine's rooms among so many, and what part of them that is.
func (r *running) shareOf(rooms int) (numbers []int, part float64, err error) {
	if r.Shard != nil && r.Shard.Of > rooms {
		return nil, 0, fmt.Errorf("%d shards need at least as many rooms, and the plan has %d: a room is never split",
			r.Shard.Of, rooms)
	}
	numbers = r.Shard.Numbers(rooms)
	return numbers, float64(len(numbers)) / float64(rooms), nil
}

func (r *running) checkRoomFor(players int) error { return machine.CheckRoomFor(players, len(r.From)) }

// sofar is the run as it stands, to be read only.
func (r *running) sofar() (run runs.Run) {
	r.Amend(func(saved *runs.Run) { run = *saved })
	return run
}

// playing is a game on one trial.
type playing struct {
	*record.Trial
	run    *running
	game   game.Game
	client *http.Client
}

// trial plays a game on a fresh site.
func (r *running) trial(
	ctx context.Context, spec record.TrialSpec, played game.Game, play func(context.Context, playing) error,
) (record.Outcome, error) {
	spec.TickAt = played.Traits().TickAt
	client := target.NewClient(r.From...)
	defer client.CloseIdleConnections()
	r.prepareFor(&spec, played, client)
	return r.Trial(ctx, spec, func(ctx context.Context, trial *record.Trial) error {
		if warmer, is := played.(game.Warmer); is {
			warmer.WarmUp(ctx, trial.Swarm)
		}
		return play(ctx, playing{trial, r, played, client})
	})
}

// prepareFor has a trial take the game's steps that come before any room.
func (r *running) prepareFor(spec *record.TrialSpec, played game.Game, client *http.Client) {
	if preparer, is := played.(game.Preparer); is && preparer.NeedsPreparing() {
		spec.Prepare = func(ctx context.Context, site target.Site) error {
			return preparer.Prepare(ctx, game.Order{Site: site, Client: client, Seed: r.Seed, Name: r.Tag})
		}
	}
}

// seat has the game make a room's players.
func (p playing) seat(ctx context.Context, order game.Order) game.Room {
	order.Site = p.Site
	order.Stretch = p.Spec.Stretch
	order.Client = p.client
	order.Swarm = p.Swarm
	order.Seed = p.run.Seed
	return p.game.Seat(ctx, order)
}

// room is a game's room that is being recorded.
type room struct {
	*record.Room
	game game.Room
}

// open puts a seated room on record. The caller must Finish it.
func (p playing) open(seated game.Room, spec swarm.RoomSpec) room {
	opened := p.Open(spec, seated.Claims())
	opened.Story.SeesCrosstalk = p.game.Traits().SeesCrosstalk
	opened.Story.HasMoves = p.game.Traits().HasMoves
	return room{opened, seated}
}

// start lets the players in, and reports whether there is a room to play.
func (r room) start(ctx context.Context) bool {
	// Quick bots can have played their whole match by then.
	if r.Join(ctx) == 0 && !r.Completed() || ctx.Err() != nil {
		return false
	}
	err := r.game.Start(ctx, r.Room.Room)
	if ctx.Err() == nil {
		r.Story.SetupErr = err
	}
	return err == nil
}

// inLanes has each lane play one fresh room after another, for as long as more says so.
// playRoom reports whether anyone got in. If nobody did the lane rests, so that the game is not hammered.
func inLanes(
	ctx context.Context, lanes []int, rest time.Duration, more func(round int) bool, playRoom func(lane, round int) bool,
) {
	sideBySide(lanes, func(lane int) {
		for round := 0; ctx.Err() == nil && more(round); round++ {
			if !playRoom(lane, round) {
				clock.Sleep(ctx, rest)
			}
		}
	})
}

func sideBySide[T any](items []T, do func(T)) {
	var all sync.WaitGroup
	for _, item := range items {
		all.Go(func() { do(item) })
	}
	all.Wait()
}
