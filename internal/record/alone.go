package record

import (
	"context"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/target/meter"
)

const (
	// watchMargin is how long past its allowance an object is watched, to tell late from never.
	watchMargin = 1500 * time.Millisecond
	lookEvery   = 250 * time.Millisecond
	// asleepFor is how long objects must have slept before a watch ends early.
	asleepFor = 2 * time.Second
	// settleTimeout is how long a room may take to deal with its players' leaving.
	settleTimeout = 3 * time.Second
)

// watchAlone watches objects whose players have just left, until all have slept for a while or one has outstayed
// linger. It reads only the meter, so it wakes none of them.
func (t *Trial) watchAlone(ctx context.Context, ids func() []string, room string, linger time.Duration) []judge.Stay {
	left := time.Now()
	if t.drainMeter() != nil {
		return nil
	}
	first, began := t.Site.Meter().Objects(ids())
	if len(first) == 0 {
		return nil
	}
	// A slow runtime is watched for longer, so that a leak still shows beyond its leeway.
	watchedEnough := func() bool {
		objects, now := t.Site.Meter().Objects(ids())
		stirring := slices.ContainsFunc(objects, func(object meter.Object) bool {
			alarmInSight := !object.AlarmAt.IsZero() && object.AlarmAt.Before(began.Add(linger))
			return now.Sub(object.LastAwake) < asleepFor || alarmInSight
		})
		watched := now.Sub(began)
		allowed := linger + judge.Leeway(t.Site.Meter().Delay(left))
		return watched >= allowed+watchMargin || !stirring && watched >= asleepFor
	}
	for !watchedEnough() && ctx.Err() == nil {
		clock.Sleep(ctx, lookEvery)
	}
	// A watch that ran its course ends on the drain that it last looked at, whose delay it has allowed for.
	if ctx.Err() != nil && t.drainMeter() != nil {
		return nil
	}
	delay := t.Site.Meter().Delay(left)
	before := map[string]estimator.Usage{}
	for _, object := range first {
		before[object.ID] = object.Usage
	}
	last, ended := t.Site.Meter().Objects(ids())
	stays := make([]judge.Stay, len(last))
	for i, object := range last {
		stays[i] = judge.Stay{
			Object: object, Room: room, Alone: object.Usage.Minus(before[object.ID]),
			Watched: ended.Sub(began), Ended: ended, Linger: linger, Delay: delay,
		}
	}
	return stays
}

// settle waits briefly for objects to sleep, so that their usage is whole.
func (t *Trial) settle(ctx context.Context, ids func() []string) (stays []judge.Stay) {
	ctx, cancel := context.WithTimeout(ctx, settleTimeout)
	defer cancel()
	for t.drainMeter() == nil {
		objects, _ := t.Site.Meter().Objects(ids())
		awake := slices.ContainsFunc(objects, func(object meter.Object) bool { return object.Awake })
		if awake && clock.Sleep(ctx, 100*time.Millisecond) {
			continue
		}
		for _, object := range objects {
			stays = append(stays, judge.Stay{Object: object})
		}
		break
	}
	return stays
}
