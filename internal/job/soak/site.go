package soak

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

const lookForMatchEvery = 100 * time.Millisecond

// restartEverything restarts the whole site early in each ten minutes, if it can be, once a match is in play.
func (s *soaking) restartEverything(ctx context.Context, start netloop.Instant) error {
	if s.trial.Site.Restart == nil {
		return nil
	}
	times := max(1, s.duration()/(10*time.Minute))
	period := s.duration() / times
	for n := range times {
		for due := start.Add(n*period + period/8); due < s.ends && record.SleepUntil(ctx, due); due = netloop.Now().Add(lookForMatchEvery) {
			restarted, err := s.restartSite(ctx)
			if err != nil {
				return err
			}
			if restarted {
				break
			}
		}
	}
	return nil
}

func (s *soaking) restartSite(ctx context.Context) (restarted bool, err error) {
	s.ending.Lock()
	defer s.ending.Unlock()
	// Short matches all end during the wait for that lock, and the lane that held it is only now opening its next room.
	patience := min(netloop.Now().Add(time.Second), s.ends)
	for len(s.inPlay()) == 0 && netloop.Now() < patience && ctx.Err() == nil {
		record.Sleep(ctx, lookForMatchEvery)
	}
	s.joining.Lock()
	defer s.joining.Unlock()
	var recoveries []func(context.Context, netloop.Instant)
	for _, story := range s.inPlay() {
		recoveries = append(recoveries, story.expectRestart(s.trial.Site.RestartKind))
	}
	if len(recoveries) == 0 || ctx.Err() != nil {
		return false, nil
	}
	s.trial.Say("restarting every room (%s)", s.trial.Site.RestartKind)
	at := netloop.Now()
	if err := s.trial.Site.Restart(ctx); err != nil {
		return false, err
	}
	var waiting sync.WaitGroup
	for _, recovery := range recoveries {
		waiting.Go(func() { recovery(ctx, at) })
	}
	waiting.Wait()
	return true, nil
}

// inPlay returns the rooms that have players and a match that is not over.
func (s *soaking) inPlay() []*story {
	s.mutex.Lock()
	stories := slices.Collect(maps.Keys(s.playing))
	s.mutex.Unlock()
	return slices.DeleteFunc(stories, func(story *story) bool { return story.Room.MatchEnded() })
}
