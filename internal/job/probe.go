package job

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/runs"
)

const (
	// How long a room is given to begin its play, if the scenario says how that shows and if it does not.
	announcedPatience = time.Minute
	guessedPatience   = 15 * time.Second
	// longestProbe is how many times its window a size is played for, while too little has been seen of it.
	longestProbe = 3
)

// awaitPlay lets a lobby or a countdown pass before the window opens.
func (t scenarioTrial) awaitPlay(ctx context.Context, r room) {
	traits := t.playPlan.game.Traits()
	// A short run does not wait for much longer than it lasts.
	const windows = 4
	switch {
	case t.staged():
	case traits.AnnouncesPlay:
		r.Story.NeverBegan = !r.AwaitPlay(ctx, swarm.Announced, announcedPatience) && ctx.Err() == nil
	case traits.TickAt != "" && t.Spec.Probe:
		r.AwaitPlay(ctx, swarm.Ticking, guessedPatience)
	case traits.TickAt != "":
		r.AwaitPlay(ctx, swarm.Ticking, min(guessedPatience, windows*t.length()))
	case t.Spec.Probe:
		r.AwaitPlay(ctx, swarm.Moving, guessedPatience)
	}
}

// playProbe plays the window of a search's one room, and goes on while that has shown too little to be judged.
func (t scenarioTrial) playProbe(ctx context.Context, r room, start netloop.Instant) (inPlay []room) {
	longest := longestProbe * t.length()
	inTime, stop := context.WithDeadline(ctx, start.Add(longest).Time())
	defer stop()
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		defer stop()
		const lookEvery = 250 * time.Millisecond
		clock.SleepUntil(inTime, start.Add(t.length()))
		for inTime.Err() == nil && !t.hasSeenEnough(r) {
			clock.Sleep(inTime, lookEvery)
		}
	}()
	t.Steady(ctx, start, longest, func() { inPlay = t.playWindow(ctx, inTime, []room{r}, start, longest) })
	stop()
	<-watched
	t.run.waited += max(0, netloop.Now().Sub(start)-t.length())
	return inPlay
}

func (t scenarioTrial) hasSeenEnough(r room) bool {
	totals := t.Swarm.Totals()
	var all runs.Play
	for _, group := range totals.Groups {
		all = all.Plus(group)
	}
	if r.HasTicked() {
		return true
	}
	// No more time would help a game in which nothing is timed.
	if all.Commands.Sent > 0 && all.Commands.Sent == all.Commands.Untimed && all.Relay == nil {
		return true
	}
	var in, waiting int
	for _, group := range r.Attendance() {
		in += group.Playing
		waiting += group.Waiting
	}
	return judge.Samples(all) >= judge.EnoughSamples(in) && (waiting == 0 || r.MatchEnded())
}
