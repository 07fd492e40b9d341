// Package pricing turns what a run used into the model of a match, from which a month is priced.
package pricing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

// Doubt is a reading of the run that may be wrong.
type Doubt struct {
	Text string
	// PerSecond is what more a room uses if it is, and nil where that is not known.
	PerSecond *estimator.Usage
}

// Fit divides a result's usage into what one room costs once, each second, and by habit.
// The readings are those at the two ends of its window.
func Fit(result runs.Result, first, last meter.Reading) (*estimator.Measured, []Doubt) {
	rooms, seconds := float64(cmp.Or(result.Turnout.RoomsPlayed, result.Rooms)), result.Steady.RoomSeconds
	if seconds == 0 || result.Steady.PlayerSeconds == 0 {
		return nil, nil
	}
	before := map[string]meter.Object{}
	for _, object := range first.Objects {
		before[object.ID] = object
	}
	fit := habitFit{start: first.At, end: last.At, rooms: rooms, doubts: map[string]estimator.Usage{}}
	var wakesBefore, wakes float64
	for _, object := range last.Objects {
		wakesBefore += before[object.ID].Wakes
		wakes += object.Wakes
		fit.add(object, before[object.ID])
	}
	late, staged := firstJoinsInWindow(result, first, last)
	continuous := result.UsageByPhase.Steady.Minus(fit.inWindow).Minus(late.Usage)
	wakesOnce := wakesBefore + late.Wakes
	model := &estimator.Measured{
		Once: result.Usage.Minus(continuous).Minus(fit.periodic).Times(1 / rooms), PerSecond: continuous.Times(1 / seconds),
		Habits: fit.perRoom(), WakesOnce: wakesOnce / rooms, WakesPerSecond: (wakes - wakesOnce) / seconds,
		Objects: float64(len(last.Objects)) / rooms, Players: result.Steady.PlayerSeconds / seconds, Seconds: result.Steady.Seconds,
	}
	var doubts []Doubt
	if staged {
		doubts = append(doubts, Doubt{Text: fmt.Sprintf("Players joined during the window, so a match is priced at their mean of %.3g. "+
			"Each one's first upgrade and close count once, but set-up requests, first messages and returns are priced as play. For a surer bill, play without stages.", model.Players)})
	}
	for _, text := range slices.Sorted(maps.Keys(fit.doubts)) {
		doubts = append(doubts, Doubt{text, new(fit.doubts[text])})
	}
	for _, d := range doubts {
		model.Doubts = append(model.Doubts, d.Text)
	}
	return model, doubts
}

// firstJoinsInWindow is what players' first joins and leaves used in the window, and whether many came so late.
// Those who come back, as with churn, go on doing so in a longer match.
func firstJoinsInWindow(result runs.Result, first, last meter.Reading) (late meter.Joins, many bool) {
	sum := func(reading meter.Reading) (all meter.Joins) {
		for _, object := range reading.Objects {
			all = meter.Joins{Usage: all.Plus(object.Joins.Usage), Wakes: all.Wakes + object.Joins.Wakes}
		}
		return all
	}
	before, all := sum(first), sum(last)
	connections := float64(max(1, result.Joins.OK+result.Joins.Failed+result.Joins.Reconnects))
	// Counted in upgrades, of which a connection may take several.
	firsts := all.Requests * min(1, float64(result.Players)/connections)
	if firsts <= before.Requests {
		return late, false
	}
	share := (firsts - before.Requests) / (all.Requests - before.Requests)
	late = meter.Joins{Usage: all.Minus(before.Usage).Times(share), Wakes: (all.Wakes - before.Wakes) * share}
	late.WorkerRequests = min(late.Requests, result.UsageByPhase.Steady.WorkerRequests)
	return late, late.Requests > firsts/10
}
