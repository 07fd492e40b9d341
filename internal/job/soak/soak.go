package soak

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// Soak is a number of lanes, each playing one fresh room after another.
type Soak struct {
	Game    Game    `json:"game"`
	Lanes   int     `json:"lanes"`
	Seconds float64 `json:"seconds"`
	// SlackSeconds is how long a room may stay awake after its last player.
	SlackSeconds float64 `json:"slackSeconds"`
}

func (s Soak) duration() time.Duration { return record.Seconds(s.Seconds) }

var checks = []string{"awake-alone", "no-recovery", "lost-commands", swarm.StateDiverged, swarm.Crosstalk, "stall", swarm.StarvedPlayer}

// soaking is a soak in progress.
type soaking struct {
	Soak
	trial     *record.Trial
	ends      netloop.Instant
	aftermath *record.Aftermath

	// A restart of everything waits for the rooms that are ending or being
	// watched, and only then for those that are joining, which is much quicker.
	ending, joining sync.RWMutex

	mutex   sync.Mutex
	playing map[*story]bool
}

// Play runs the soak.
func (s Soak) Play(ctx context.Context, recorder *record.Recorder) error {
	_, most := s.Game.Players()
	mine, part, err := recorder.ShareOf(s.Lanes)
	if err != nil {
		return err
	}
	spec := record.Spec{
		Name: "soak", RoomsAtOnce: len(mine), PlayersAtOnce: len(mine) * (most + 1),
		JoinsPerSecond: part * s.Game.JoinsPerSecond(), Checks: checks, Rolling: true,
	}
	_, err = recorder.Trial(ctx, spec, func(ctx context.Context, trial *record.Trial) (err error) {
		trial.Say("%s at a time for %s", format.Plural(len(mine), "room"), s.duration())
		start := netloop.Now()
		run := &soaking{Soak: s, trial: trial, ends: start.Add(s.duration()), playing: map[*story]bool{}, aftermath: trial.NewAftermath(record.Seconds(s.SlackSeconds))}
		trial.Steady(ctx, start, s.duration(), func() { err = run.playLanes(ctx, start) })
		if err == nil {
			run.aftermath.Finish(ctx)
		}
		return err
	})
	return err
}

func (s *soaking) playLanes(ctx context.Context, start netloop.Instant) error {
	lanes, ctx := errgroup.WithContext(ctx)
	lanes.Go(func() error { return s.restartEverything(ctx, start) })
	for _, lane := range s.trial.Shard().Numbers(s.Lanes) {
		lanes.Go(func() error {
			for round := 0; ctx.Err() == nil && (round == 0 || s.ends.Sub(netloop.Now()) >= shortestStay); round++ {
				if err := s.playRoom(ctx, s.planOf(s.trial, lane, round)); err != nil {
					return err
				}
				s.aftermath.Sweep()
			}
			return nil
		})
	}
	return lanes.Wait()
}

func (s *soaking) setPlaying(story *story, playing bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if playing {
		s.playing[story] = true
	} else {
		delete(s.playing, story)
	}
}
