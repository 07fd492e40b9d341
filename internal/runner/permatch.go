package runner

import (
	"maps"
	"slices"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/meter"
	"github.com/roomscope/roomscope/runs"
)

// fitMatch returns the model of a match, and raises a finding for each doubt that bears on its bill.
func (t *Trial) fitMatch(result runs.Result, first, last meter.Reading) *estimator.Measured {
	model, doubts := takeApart(result, first, last)
	if model != nil && result.Played != nil {
		for _, finding := range judgeDoubts(*model, doubts, *result.Played, t.Prices) {
			t.Find(finding)
		}
	}
	return model
}

// takeApart divides a result's usage into what one room costs once, each second, and by habit.
func takeApart(result runs.Result, first, last meter.Reading) (*estimator.Measured, []doubt) {
	rooms, seconds := float64(result.Rooms), result.Steady.RoomSeconds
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
		wakesBefore, wakes = wakesBefore+before[object.ID].Wakes, wakes+object.Wakes
		fit.add(object, before[object.ID])
	}
	continuous := result.UsageByPhase.Steady.Minus(fit.inWindow)
	model := &estimator.Measured{
		Once: result.Usage.Minus(continuous).Minus(fit.periodic).Times(1 / rooms), PerSecond: continuous.Times(1 / seconds),
		Habits: fit.perRoom(), WakesOnce: wakesBefore / rooms, WakesPerSecond: (wakes - wakesBefore) / seconds,
		Objects: float64(len(last.Objects)) / rooms, Players: result.Steady.PlayerSeconds / seconds, Seconds: result.Steady.Seconds,
	}
	var doubts []doubt
	for _, text := range slices.Sorted(maps.Keys(fit.doubts)) {
		doubts = append(doubts, doubt{text, new(fit.doubts[text])})
	}
	for _, d := range doubts {
		model.Doubts = append(model.Doubts, d.text)
	}
	return model, doubts
}
