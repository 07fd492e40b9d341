package record

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/record/fastclock"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

const (
	// aftermathPlay is the real time for which a trial's leftovers are played, before the clock leaps.
	aftermathPlay = 4 * time.Second
	// aftermathOvertime is for a tick loop, of which half an hour has to be played.
	aftermathOvertime = 20 * time.Second
	// clockPatience is how long the leaps may take, and so how long a runtime that is stuck is waited for.
	clockPatience = 20 * time.Second
)

// followLeftovers runs the clock on until the objects that are not at rest are, and returns those that never are.
// It takes back a clear check where that cannot be seen. The site is of no more use afterwards.
func (t *Trial) followLeftovers(ctx context.Context, result runs.Result) []judge.Leak {
	t.leaks.sweep()
	open := maps.Clone(t.leaks.followed)
	maps.DeleteFunc(open, func(_ string, object followed) bool { return object.settled })
	for _, object := range open {
		if object.awake {
			delete(t.leaks.interrupted, object.class)
		}
	}
	if len(t.leaks.interrupted) > 0 {
		t.leaveUnchecked("the restart ended rooms that were still awake, and no others stayed so")
	}
	switch {
	case len(open) == 0:
		return nil
	case t.Spec.Probe || result.Partial || result.Refused:
		t.uncheck(finding.AwakeAlone)
		return nil
	case t.Site.FastRuntime() == nil:
		t.leaveUnchecked("with --allow-outbound the clock is not run on to see whether timers and alarms stop")
		return nil
	}
	t.Say("running the clock on, to see whether timers and alarms stop")
	leaks, played, err := t.runClockOn(ctx)
	if err != nil {
		t.leaveUnchecked(err.Error())
		return nil
	}
	leaks = slices.DeleteFunc(leaks, func(leak judge.Leak) bool { return open[leak.ID].class == "" })
	for i, leak := range leaks {
		leaks[i].Room = open[leak.ID].room
		// With one room, an object that has a name of its own is taken for a lobby.
		fewer := t.unclaimed[leak.Class] < result.Turnout.RoomsPlayed || result.Turnout.RoomsPlayed == 1 && leak.Name != ""
		leaks[i].Shared = leaks[i].Room == "" && fewer
		delete(open, leak.ID)
	}
	for _, object := range played {
		if _, stopped := open[object.ID]; stopped && !t.Spec.LingerIsUsual {
			t.keep(judge.AfterSleeping(t.leaks.stayOf(object, time.Now()), t.recorder.Prices))
		}
	}
	return t.leaks.haunted.Explain(leaks)
}

// runClockOn also returns every object as it was when the clock began to leap.
func (t *Trial) runClockOn(ctx context.Context) ([]judge.Leak, []meter.Object, error) {
	ctx, cancel := context.WithTimeout(ctx, aftermathPlay+aftermathOvertime+clockPatience)
	defer cancel()
	before, err := t.Site.Meter().Read(ctx)
	if err != nil {
		return nil, nil, err
	}
	clock, err := fastclock.Take(ctx, t.Site.FastRuntime(), before.Objects)
	if err != nil {
		return nil, nil, err
	}
	defer clock.Close()
	var played meter.Reading
	// A cron may be what stops a room.
	crons := cronKeeper{platform: t.Site.Platform(), last: clock.Now()}
	fireCrons := func() { crons.catchUp(ctx, clock.Now()) }
	aftermath, err := clock.Follow(ctx, fastclock.Pursuit{
		Horizon: fastclock.Year, PlayUntil: time.Now().Add(aftermathPlay), Overtime: aftermathOvertime,
		Leaps: true, Coarse: true, Watching: crons.any, Leapt: fireCrons,
		Mark: func() {
			fireCrons()
			played, _ = t.Site.Meter().Read(ctx)
		},
	})
	return leaksOf(aftermath, before, played), played.Objects, err
}

// leaksOf returns the objects that never came to rest. The readings are from the two ends of the time that was played.
func leaksOf(aftermath fastclock.Aftermath, before, after meter.Reading) (leaks []judge.Leak) {
	for _, fate := range aftermath.Fates {
		if fate.AwakeBecause == "" && fate.AlarmEvery == 0 {
			continue
		}
		first := objectIn(before, fate.ID)
		last := objectIn(after, fate.ID)
		used := last.Usage.Minus(first.Usage)
		// It is kept going by another object, whose leak that is.
		if fate.AwakeBecause == "" && used.Alarms == 0 && used.Requests > 0 {
			continue
		}
		leaks = append(leaks, judge.Leak{
			Class: fate.Class, ID: fate.ID, Name: fate.Name,
			AwakeBecause: fate.AwakeBecause, EvictedAfter: fate.EvictedAfter, AlarmEvery: fate.AlarmEvery,
			SQLReadsClock: aftermath.SQLReadsClock, Played: aftermath.Played, Used: used, Wakes: last.Wakes - first.Wakes,
		})
	}
	return leaks
}

// judgeLeaks judges those of the window, and those that only a whole match showed.
func (t *Trial) judgeLeaks(window, whole []judge.Leak) {
	for _, leak := range judge.JoinLeaks(window, whole) {
		switch {
		case leak.IsSure():
			t.keep(judge.Leaked(leak, t.Spec.Played, t.recorder.Prices))
		case leak.SQLReadsClock:
			t.leaveUnchecked(leak.Class + " did not come to rest, but the game's SQL reads a clock that cannot be run fast")
		default:
			t.leaveUnchecked(fmt.Sprintf("%s was still running %s after the last player left, and there was no time "+
				"to play on and see whether it stops", leak.Class, format.Seconds(leak.Played.Round(time.Second).Seconds())))
		}
	}
}

func (t *Trial) leaveUnchecked(why string) {
	if t.uncheck(finding.AwakeAlone) && !t.Spec.Probe {
		t.Say("%s is not checked: %s", finding.AwakeAlone.Code, why)
	}
}
