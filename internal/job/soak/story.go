package soak

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/runs"
)

// story is one room's life in a soak.
type story struct {
	*soaking
	*Match
	plan     Plan
	restarts []runs.Restart
	findings []runs.Finding
}

func (s *soaking) playRoom(ctx context.Context, plan Plan) error {
	s.joining.RLock()
	match, err := s.Game.Open(ctx, s.trial, plan)
	if err != nil {
		s.joining.RUnlock()
		return err
	}
	room := &story{soaking: s, Match: match, plan: plan}
	started := match.Start(ctx)
	s.setPlaying(room, started)
	s.joining.RUnlock()

	var vigil *record.Vigil
	if started {
		vigil = room.playAndLeave(ctx)
	}
	report := match.Room.Finish()
	row := s.trial.Row(report)
	row.Ending, row.Restarts = string(plan.Ending), room.restarts
	vigil.Fill(&row, s.trial.Prices)
	for _, finding := range room.findings {
		finding.Room, finding.Message = plan.Name, finding.Message+record.CostOf(row, s.trial.Prices)
		s.trial.Find(finding)
	}
	s.trial.Record(report, row)
	if !started {
		// A game that refuses everyone must not be hammered.
		record.Sleep(ctx, shortestStay)
	}
	return nil
}

// longestWindow bounds a room's play, whose real end is when it is cancelled.
const longestWindow = time.Hour

func (r *story) playAndLeave(ctx context.Context) *record.Vigil {
	playing, stop := context.WithCancel(ctx)
	window, closeWindow := context.WithCancel(context.Background())
	start := netloop.Now()
	go func() {
		defer closeWindow()
		r.Room.Play(playing, start, longestWindow)
	}()
	record.Sleep(ctx, shortestStay)
	// The window closes early when the match ends.
	record.SleepUntil(window, min(start.Add(r.plan.Stay), r.ends))

	r.ending.RLock()
	defer r.ending.RUnlock()
	r.setPlaying(r, false)
	if r.Audit != nil {
		r.Audit(ctx)
	}
	if r.plan.Ending == Restart || r.plan.Ending == EventRestart {
		r.stayThroughAbort(ctx)
	}
	stop()
	<-window.Done()
	r.Room.AwaitEnd(ctx)
	r.Room.AwaitAnswers(ctx)
	if ctx.Err() != nil {
		return nil
	}
	return r.leaveAndWatch(ctx)
}

func (r *story) leaveAndWatch(ctx context.Context) *record.Vigil {
	allowed, how := record.Seconds(r.SlackSeconds), "its last player closed"
	switch r.plan.Ending {
	case Reset:
		how = "its players' connections were reset"
		r.Room.Reset()
	case Silent:
		allowed, how = allowed+r.Game.SilenceTimeout(), "its players went silent"
		r.Room.GoSilent()
		defer r.Room.Reset()
		if r.Game.SilenceTimeout() > 0 && r.trial.Counted() {
			// The sockets outstay the allowance, so that a room that keeps them shows in the analytics.
			r.trial.JudgeLater(r.plan.Name, r.Owns, how, allowed)
			record.Sleep(ctx, allowed+allowed/10)
			return nil
		}
		if r.Game.SilenceTimeout() == 0 || r.trial.Site.Meter == nil {
			// With no timeout to hold the room to, or no way to see it, it is judged from the sockets' end.
			record.Sleep(ctx, max(shortestStay, r.Game.SilenceTimeout()+time.Second))
			allowed, how = record.Seconds(r.SlackSeconds), "its silent players' connections were reset"
			r.Room.Reset()
		}
	case CloseInRestart:
		how = "its players closed during a restart"
		r.abortAsPlayersLeave(ctx)
		r.Room.Leave()
	default:
		r.Room.Leave()
	}
	r.trial.JudgeLater(r.plan.Name, r.Owns, how, allowed)
	vigil := r.trial.WatchAlone(ctx, r.Owns, allowed)
	if vigil != nil && ctx.Err() == nil {
		// Only the bench has this ending. Its abort can come before it deletes its alarm, which then finds nothing to do.
		vigil.LastAlarm = r.plan.Ending == CloseInRestart
		r.aftermath.Judge(vigil, r.plan.Name, how, allowed)
	}
	return vigil
}
