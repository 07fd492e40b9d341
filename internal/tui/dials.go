package tui

import (
	"math"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/input/quantity"
)

// dial is one input of an estimate. The one without a value is the mode.
type dial struct {
	label string
	// field is the estimator's name for it.
	field  string
	value  *float64
	isTime bool
	// least is the smallest step above zero.
	least float64
}

var modes = []estimator.Mode{estimator.Event, estimator.Sync, estimator.Lockstep}

// dials lists the inputs that count in the present mode.
func (s *estimatorScreen) dials() []dial {
	peak := dial{"Peak to average", "peak", &s.peak, false, 1}
	if s.measured != nil {
		dials := []dial{{"Matches a day", "matchesPerDay", &s.played.MatchesPerDay, false, 1}}
		if !s.measured.PerMatch.EndsByItself {
			dials = append(dials, dial{"Match length", "matchSeconds", &s.played.MatchSeconds, true, 1})
		}
		return append(dials, dial{"Awake for a wake", "wakeSeconds", &s.played.WakeSeconds, true, 0.001}, peak)
	}
	g := &s.game
	dials := []dial{
		{"Matches a day", "matchesPerDay", &g.MatchesPerDay, false, 1}, {label: "Mode"}, {"Players", "players", &g.Players, false, 1},
		{"Match length", "matchSeconds", &g.MatchSeconds, true, 1}, {"Messages/min each", "messagesPerMinute", &g.MessagesPerMinute, false, 1},
	}
	if g.Mode == estimator.Event {
		return append(dials, dial{"Rows for a move", "rowsPerMove", &g.RowsPerMove, false, 1}, dial{"Awake for a wake", "wakeSeconds", &g.WakeSeconds, true, 0.001}, peak)
	}
	dials = append(dials, dial{"Save every", "saveEverySeconds", &g.SaveEverySeconds, true, 1},
		dial{"Rows for a save", "rowsPerSave", &g.RowsPerSave, false, 1}, dial{"Alarm every", "alarmEverySeconds", &g.AlarmEverySeconds, true, 1})
	if g.Mode == estimator.Lockstep {
		dials = append(dials, dial{"Rows for a turn", "rowsPerTurn", &g.RowsPerTurn, false, 1})
	}
	return append(dials, peak)
}

func (d dial) text() string {
	if d.isTime {
		return format.Seconds(*d.value)
	}
	return format.Precise(*d.value)
}

func (d dial) parse(text string) (float64, error) {
	if !d.isTime {
		return quantity.Number(text)
	}
	length, err := quantity.Duration(text)
	return length.Seconds(), err
}

// stops are the round values that the arrow keys step through.
func (d dial) stops() []float64 {
	stops := []float64{0}
	if d.isTime {
		for _, unit := range []time.Duration{time.Millisecond, time.Second, time.Minute, time.Hour} {
			for _, count := range []time.Duration{1, 2, 3, 5, 10, 15, 20, 30, 45} {
				stops = append(stops, (count * unit).Seconds())
			}
		}
		stops = append(stops, 0.1, 0.2, 0.5)
	} else {
		for unit := 1.0; unit <= 1e8; unit *= 10 {
			for _, count := range []float64{1, 1.2, 1.5, 2, 3, 4, 5, 6, 8} {
				stops = append(stops, math.Round(count*unit))
			}
		}
	}
	slices.Sort(stops)
	return slices.DeleteFunc(slices.Compact(stops), func(stop float64) bool { return stop > 0 && stop < d.least })
}

// stepped is the next stop above the value, or with a step of -1 below it.
func (d dial) stepped(step int) float64 {
	stops := d.stops()
	at, onStop := slices.BinarySearch(stops, *d.value)
	if onStop || step < 0 {
		at += step
	}
	if at < 0 || at >= len(stops) {
		return *d.value
	}
	return stops[at]
}
