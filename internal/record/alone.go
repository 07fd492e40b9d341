package record

import (
	"context"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

// Owner tells which of the meter's objects are a room's.
type Owner func(meter.Object) bool

// Named owns the object that has the room's name.
func Named(room string) Owner { return func(object meter.Object) bool { return object.Name == room } }

// Vigil is what a room's objects did after its players left.
type Vigil struct {
	// Objects have their usage over their whole life.
	Objects []meter.Object
	// Alone holds what each of them used during the watch.
	Alone   []estimator.Usage
	Watched time.Duration
	Ended   time.Time
	// LastAlarm is for a caller to set who knows that a pending alarm sets no other, so that nothing waits for it.
	LastAlarm bool
}

// Split divides a vigil into the objects that an owner has and the rest.
func (v *Vigil) Split(owns Owner) (own, rest *Vigil) {
	if v == nil {
		return nil, nil
	}
	own, rest = &Vigil{Watched: v.Watched, Ended: v.Ended}, &Vigil{Watched: v.Watched, Ended: v.Ended}
	for i, object := range v.Objects {
		into := rest
		if owns(object) {
			into = own
		}
		into.Objects, into.Alone = append(into.Objects, object), append(into.Alone, v.Alone[i])
	}
	return own, rest
}

const (
	// watchMargin is how long past its allowance a room is watched, to tell late from never.
	watchMargin = 1500 * time.Millisecond
	lookEvery   = 250 * time.Millisecond
)

// WatchAlone watches objects whose players have just left, until all have slept
// for a while or one has outstayed allowed. It asks them nothing. It is nil with no meter.
func (t *Trial) WatchAlone(ctx context.Context, owns Owner, allowed time.Duration) *Vigil {
	const asleepFor = 2 * time.Second
	if t.Site.Meter == nil {
		return nil
	}
	first, err := t.ReadMeter()
	if err != nil {
		return nil
	}
	for reading := first; reading.At.Sub(first.At) < allowed+watchMargin && Sleep(ctx, lookEvery); reading = t.Site.Meter.Latest() {
		stirring := slices.ContainsFunc(reading.Objects, func(object meter.Object) bool {
			alarmInSight := !object.AlarmAt.IsZero() && object.AlarmAt.Before(first.At.Add(allowed))
			return owns(object) && (reading.At.Sub(object.LastAwake) < asleepFor || alarmInSight)
		})
		if !stirring && reading.At.Sub(first.At) >= asleepFor {
			break
		}
	}
	last, err := t.ReadMeter()
	if err != nil {
		return nil
	}
	before := map[string]estimator.Usage{}
	for _, object := range first.Objects {
		before[object.Class+object.ID] = object.Usage
	}
	vigil := &Vigil{Watched: last.At.Sub(first.At), Ended: last.At}
	for _, object := range last.Objects {
		if owns(object) {
			vigil.Objects, vigil.Alone = append(vigil.Objects, object), append(vigil.Alone, object.Usage.Minus(before[object.Class+object.ID]))
		}
	}
	return vigil
}

// Fill puts the usage in a room's row. A nil vigil, or one with no objects, leaves it as it is.
func (v *Vigil) Fill(row *runs.Room, prices estimator.Prices) {
	if v == nil || len(v.Objects) == 0 {
		return
	}
	var whole, alone estimator.Usage
	var longest float64
	for i, object := range v.Objects {
		whole, alone, longest = whole.Plus(object.Usage), alone.Plus(v.Alone[i]), max(longest, v.Alone[i].AwakeSeconds)
	}
	row.Usage, row.AwakeAloneSeconds, row.AloneCostUSD = &whole, new(float64(int(longest*1000))/1000), new(prices.ListCost(alone))
}

// Describe names an object by its class, and its name or the start of its id.
func (t *Trial) Describe(object meter.Object) string {
	if object.Name != "" {
		return object.Class + " " + t.Secrets.Text(object.Name)
	}
	return object.Class + " " + object.ID[:min(len(object.ID), 12)]
}
