package estimator

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// World is a game that runs while nobody plays. Start from NewWorld.
type World struct {
	Worlds float64 `json:"worlds"`
	// Visits are evenly spaced, and a world is awake all through one.
	VisitsPerDay float64 `json:"visitsPerDay"`
	VisitSeconds float64 `json:"visitSeconds"`
	// GameSpeed is game days in a real day, each of which takes StepSeconds to work out.
	GameSpeed   float64 `json:"gameSpeed"`
	StepSeconds float64 `json:"stepSeconds"`
	// UpdateEverySeconds is the fixed alarm, and the back-off's first pace. Zero is once a game day.
	UpdateEverySeconds float64 `json:"updateEverySeconds"`
	// Strategy is the one whose bill is shown in full: tick, alarm, visit or back-off.
	Strategy string `json:"strategy"`
}

// NewWorld returns the assumptions that hold unless a world says otherwise.
func NewWorld() World {
	return World{VisitsPerDay: 2, VisitSeconds: 600, GameSpeed: 200, StepSeconds: 0.001, Strategy: "back-off"}
}

// Strategy is one way to keep worlds up to date.
type Strategy struct {
	Name         string  `json:"name"`
	UnroundedUSD float64 `json:"unroundedUsd"`
	TotalUSD     float64 `json:"totalUsd"`
	// StalenessSeconds is the longest that an alert can be late.
	StalenessSeconds float64 `json:"stalenessSeconds"`
}

var strategies = []string{"tick", "alarm", "visit", "back-off"}

const (
	hour = 3600
	day  = 24 * hour
)

func (w World) updateEvery() float64 { return cmp.Or(w.UpdateEverySeconds, day/w.GameSpeed) }

// ticking is a room that runs for some time, saving and keeping its alarm as g says.
func ticking(g Game, seconds float64) Usage {
	g.Mode, g.MatchSeconds, g.Players = Sync, seconds, 0
	return g.Match()
}

// between is one world's usage from the end of a visit to the start of the next, and how stale it gets.
func (w World) between(g Game, strategy string) (Usage, float64) {
	gap, every := day/w.VisitsPerDay-w.VisitSeconds, w.updateEvery()
	var updates, staleness float64
	switch strategy {
	case "tick":
		return ticking(g, gap), 0
	case "alarm":
		updates, staleness = math.Floor(gap/every), min(gap, every)
	case "visit":
		staleness = gap
	default:
		for _, stage := range [][3]float64{{0, 12 * hour, every}, {12 * hour, 3 * day, max(every, hour)}, {3 * day, gap, max(every, day)}} {
			if spent := min(gap, stage[1]) - stage[0]; spent > 0 {
				updates += math.Floor(spent / stage[2])
				staleness = max(staleness, min(spent, stage[2]))
			}
		}
	}
	u := alarmUsage.Plus(Usage{RowsWritten: g.RowsPerSave, AwakeSeconds: g.WakeSeconds}).Times(updates)
	// However seldom a world is woken, every game day has to be stepped.
	u.AwakeSeconds = min(gap, u.AwakeSeconds+gap/day*w.GameSpeed*w.StepSeconds)
	return u, staleness
}

func (w World) month(g Game, strategy string) (Usage, float64) {
	between, staleness := w.between(g, strategy)
	visit := joinUsage.Plus(ticking(g, w.VisitSeconds))
	return visit.Plus(between).Times(w.Worlds * w.VisitsPerDay * DaysInMonth), staleness
}

func (w World) check() error {
	if !slices.Contains(strategies, w.Strategy) {
		return &FieldError{"strategy", fmt.Sprintf("%q is unknown; choose from tick, alarm, visit, back-off", w.Strategy)}
	}
	err := cmp.Or(
		within("worlds", w.Worlds, 1, 1e9), within("visitsPerDay", w.VisitsPerDay, 0.001, 10_000), within("visitSeconds", w.VisitSeconds, 0, longestMatch),
		within("gameSpeed", w.GameSpeed, 0.001, 1e6), within("stepSeconds", w.StepSeconds, 0, 30), within("updateEverySeconds", w.updateEvery(), 0.01, 1e8))
	if err == nil && w.VisitSeconds*w.VisitsPerDay > day {
		return &FieldError{"visitSeconds", "makes the visits of a day longer than the day"}
	}
	return err
}

// EstimateWorld compares the ways to update worlds. Of g, it uses the saves, the alarm and the wake time.
func (p Prices) EstimateWorld(w World, g Game) (Estimate, error) {
	g.Mode, g.Players, g.MatchSeconds = Sync, 1, 1
	if err := cmp.Or(w.check(), g.check()); err != nil {
		return Estimate{}, err
	}
	month, _ := w.month(g, w.Strategy)
	e := p.estimate(month, []string{
		fmt.Sprintf("%g worlds, each visited %g times a day for %s, and ticking during a visit. The bill is for the strategy %s.",
			w.Worlds, w.VisitsPerDay, length(w.VisitSeconds), w.Strategy),
		fmt.Sprintf("A game day is %s, and takes %s to step.", length(day/w.GameSpeed), length(w.StepSeconds)),
		fmt.Sprintf("An update is an alarm, a save and %s awake. The alarm strategy has one every %s; back-off does too, then hourly after 12 hours and daily after three days.",
			length(g.WakeSeconds), length(w.updateEvery())),
		fmt.Sprintf("Rows written for each save: %g, every %s while ticking.", g.RowsPerSave, length(g.SaveEverySeconds)),
	})
	e.NotPriced = append([]string{beyondTheModel}, e.NotPriced...)
	for _, name := range strategies {
		month, staleness := w.month(g, name)
		bill := p.Bill(month)
		e.Strategies = append(e.Strategies, Strategy{name, bill.UnroundedUSD, bill.TotalUSD, staleness})
	}
	return e, nil
}
