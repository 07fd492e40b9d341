package estimator

import (
	"fmt"
	"math"
)

// ModeCost is the same game in one mode.
type ModeCost struct {
	Name         string  `json:"name"`
	UnroundedUSD float64 `json:"unroundedUsd"`
	TotalUSD     float64 `json:"totalUsd"`
}

func (g Game) in(mode Mode, playersClock bool) Game {
	g.Mode, g.PlayersClock = mode, playersClock
	return g
}

func (p Prices) modes(g Game) (costs []ModeCost) {
	for _, mode := range []struct {
		name string
		game Game
	}{{"event", g.in(Event, false)}, {"sync", g.in(Sync, false)}, {"lockstep", g.in(Lockstep, false)}, {"lockstep, players' clock", g.in(Lockstep, true)}} {
		bill := p.Bill(mode.game.month())
		costs = append(costs, ModeCost{mode.name, bill.UnroundedUSD, bill.TotalUSD})
	}
	return costs
}

// tickingCheaperAt is the moves a minute, for each player, from which a sync match has the lower list cost, or nil if it never has.
func (p Prices) tickingCheaperAt(g Game) *float64 {
	tickingWins := func(moves float64) bool {
		g.MessagesPerMinute = moves
		return p.ListCost(g.in(Sync, false).Match()) < p.ListCost(g.in(Event, false).Match())
	}
	const low, high = 0.0, 60_000.0
	if tickingWins(high) {
		return new(math.Round(boundary(low, high, tickingWins)*10) / 10)
	}
	return nil
}

// boundary finds where a condition that is false at low and true at high changes.
func boundary(low, high float64, holds func(float64) bool) float64 {
	for range 50 {
		if middle := (low + high) / 2; holds(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

func (g Game) levers() (changes []change) {
	try := func(applies bool, name string, edit func(*Game)) {
		if changed := g; applies {
			edit(&changed)
			changes = append(changes, change{name, changed.month()})
		}
	}
	try(g.Mode != Event, "Save every "+length(2*g.SaveEverySeconds), func(g *Game) { g.SaveEverySeconds *= 2 })
	try(g.Mode != Event && g.RowsPerSave > 1, "Write one row a save", func(g *Game) { g.RowsPerSave = 1 })
	try(g.Mode == Event && g.RowsPerMove > 1, "Write one row a move", func(g *Game) { g.RowsPerMove = 1 })
	try(g.Mode == Lockstep && g.RowsPerTurn > 1, "Write one row a turn", func(g *Game) { g.RowsPerTurn = 1 })
	try(g.Mode == Lockstep && !g.PlayersClock, "Let the players keep the turn clock", func(g *Game) { g.PlayersClock = true })
	try(g.Mode == Lockstep && g.PlayersClock, "Let the room keep the turn clock", func(g *Game) { g.PlayersClock = false })
	try(!g.sleeps() && g.AlarmEverySeconds > 0, "Set the alarm every "+length(2*g.AlarmEverySeconds), func(g *Game) { g.AlarmEverySeconds *= 2 })
	try(true, "Send half as many messages", func(g *Game) { g.MessagesPerMinute /= 2 })
	try(true, fmt.Sprintf("Fill rooms with %g players, in half as many matches", 2*g.Players), func(g *Game) { g.Players *= 2; g.MatchesPerDay /= 2 })
	return changes
}
