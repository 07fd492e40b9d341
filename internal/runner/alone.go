package runner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/meter"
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

// watchMargin is how long past its allowance a room is watched, to tell late from never.
const watchMargin = 1500 * time.Millisecond

// WatchAlone watches objects whose players have just left, until all have slept
// for a while or one has outstayed allowed. It asks them nothing. It is nil with no meter.
func (t *Trial) WatchAlone(ctx context.Context, owns Owner, allowed time.Duration) *Vigil {
	const asleepFor, lookEvery = 2 * time.Second, 250 * time.Millisecond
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

var curesForAwake = map[string]string{
	meter.BecauseTimer:           "A timer is still pending: clear the tick loop and other timers when the last open socket goes, and count only sockets that are OPEN.",
	meter.BecauseAcceptedSocket:  "A socket taken with accept() is still open: close it when its player goes, or use ctx.acceptWebSocket().",
	meter.BecauseOutboundRequest: "An outbound request or socket is still open: end it when the last player leaves.",
	meter.BecauseHandler:         "A handler has not returned: look for a promise that never settles.",
	"":                           "It did sleep in the end: stop its timers sooner, or allow for this time.",
}

// JudgeAlone raises awake-alone for each object that outstayed allowed. how says how the players left.
func (t *Trial) JudgeAlone(vigil *Vigil, room, how string, allowed time.Duration) {
	if vigil == nil || len(vigil.Objects) == 0 {
		return
	}
	t.Checked("awake-alone")
	for i, object := range vigil.Objects {
		alone := vigil.Alone[i]
		// A loop of alarms is awake for little of the time, and runs on all the same.
		looping := alone.Alarms >= 2 && !object.AlarmAt.IsZero() && object.AlarmAt.Sub(vigil.Ended) < vigil.Watched
		if alone.AwakeSeconds <= allowed.Seconds() && !looping {
			continue
		}
		finding := runs.Finding{Code: "awake-alone", Severity: runs.SeverityFail, Room: room, CostUSD: t.Prices.ListCost(alone)}
		money := format.USD(finding.CostUSD)
		if object.Awake || looping {
			finding.MonthlyUSD = finding.CostUSD / vigil.Watched.Seconds() * estimator.MonthSeconds
			money += "; " + format.USD(finding.MonthlyUSD) + " a month if it goes on"
		}
		finding.Message = fmt.Sprintf("%s was awake for %s after %s, where %s is allowed (%s). %s",
			t.Describe(object), format.Seconds(alone.AwakeSeconds), how, format.Seconds(allowed.Seconds()), money, curesForAwake[object.AwakeBecause])
		if looping && !object.Awake {
			finding.Message = fmt.Sprintf("%s was woken by %s in the %s after %s, and has set another (%s). Stop setting the alarm when the last player leaves.",
				t.Describe(object), format.Plural(alone.Alarms, "alarm"), format.Seconds(vigil.Watched.Seconds()), how, money)
		} else if !object.AlarmAt.IsZero() {
			finding.Message += " Its alarm is still set too."
		}
		if room == "" {
			finding.Room = t.Secrets.Text(object.Name)
		}
		t.Find(finding)
	}
}

// Describe names an object by its class, and its name or the start of its id.
func (t *Trial) Describe(object meter.Object) string {
	if object.Name != "" {
		return object.Class + " " + t.Secrets.Text(object.Name)
	}
	return object.Class + " " + object.ID[:min(len(object.ID), 12)]
}
