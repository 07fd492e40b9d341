package estimator

import (
	"cmp"
	"fmt"
	"math"
)

// Mode is how a room keeps its players in step.
type Mode string

// The modes of a game.
const (
	// Event rooms answer each move, and sleep in between.
	Event Mode = "event"
	// Sync rooms tick, and send each player its view.
	Sync Mode = "sync"
	// Lockstep rooms pass on the players' orders, ten turns a second.
	Lockstep Mode = "lockstep"
)

// Game is a game's shape. Start from NewGame, which has the usual assumptions.
type Game struct {
	Mode          Mode    `json:"mode"`
	MatchesPerDay float64 `json:"matchesPerDay"`
	Players       float64 `json:"players"`
	MatchSeconds  float64 `json:"matchSeconds"`
	// MessagesPerMinute is for each player.
	MessagesPerMinute float64 `json:"messagesPerMinute"`
	// WakeSeconds is how long a message keeps a sleeping room awake.
	WakeSeconds      float64 `json:"wakeSeconds"`
	RowsPerMove      float64 `json:"rowsPerMove"`
	SaveEverySeconds float64 `json:"saveEverySeconds"`
	RowsPerSave      float64 `json:"rowsPerSave"`
	// AlarmEverySeconds is 0 for a ticking room that keeps no alarm.
	AlarmEverySeconds float64 `json:"alarmEverySeconds"`
	RowsPerTurn       float64 `json:"rowsPerTurn"`
	// PlayersClock lets a lockstep room sleep, at one more message for each turn.
	PlayersClock bool `json:"playersClock"`
}

// DefaultWakeSeconds is about how long Cloudflare takes to confirm a write.
const DefaultWakeSeconds = 0.02

// NewGame returns the assumptions that hold unless a game says otherwise.
func NewGame() Game {
	return Game{WakeSeconds: DefaultWakeSeconds, RowsPerMove: 1, SaveEverySeconds: 5, RowsPerSave: 1, AlarmEverySeconds: 30, RowsPerTurn: 1}
}

const (
	turnsPerSecond = 10
	turnsPerHash   = 20
	longestMatch   = 31 * 86400
)

// joinUsage is what a player costs once, in every mode.
var joinUsage = Usage{Source: SourceModel, Requests: 1, WorkerRequests: 3, RowsWritten: 2}

// Match is the usage of one match.
func (g Game) Match() Usage {
	u := joinUsage.Times(g.Players)
	moves := g.Players * g.MessagesPerMinute * g.MatchSeconds / 60
	u.MessagesIn = moves
	if g.Mode == Event {
		u.RowsWritten += moves * g.RowsPerMove
	} else {
		u.RowsWritten += g.MatchSeconds / g.SaveEverySeconds * g.RowsPerSave
	}
	if g.Mode == Lockstep {
		turns := g.MatchSeconds * turnsPerSecond
		u.MessagesIn += g.Players * turns / turnsPerHash
		// Orders arrive at random, so this is the share of turns that hold one.
		u.RowsWritten += turns * (1 - math.Exp(-moves/turns)) * g.RowsPerTurn
		if g.PlayersClock {
			u.MessagesIn += turns
		}
	}
	if g.sleeps() {
		u.AwakeSeconds = min(g.MatchSeconds, u.MessagesIn*g.WakeSeconds)
		return u
	}
	u.AwakeSeconds = g.MatchSeconds
	if g.AlarmEverySeconds > 0 {
		u = u.Plus(alarmUsage.Times(g.MatchSeconds / g.AlarmEverySeconds))
	}
	return u
}

var alarmUsage = Usage{Requests: 1, Alarms: 1, RowsWritten: 1}

func (g Game) sleeps() bool { return g.Mode == Event || g.Mode == Lockstep && g.PlayersClock }

func (g Game) month() Usage { return g.Match().Times(g.MatchesPerDay * DaysInMonth) }

func (g Game) check() error {
	if g.Mode != Event && g.Mode != Sync && g.Mode != Lockstep {
		return &FieldError{"mode", fmt.Sprintf("%q is unknown; choose from event, sync, lockstep", g.Mode)}
	}
	if g.AlarmEverySeconds != 0 && g.AlarmEverySeconds < 0.001 {
		return within("alarmEverySeconds", g.AlarmEverySeconds, 0.001, longestMatch)
	}
	if g.Players != math.Trunc(g.Players) && g.Players > 1 {
		return &FieldError{"players", "must be a whole number"}
	}
	return cmp.Or(
		within("matchesPerDay", g.MatchesPerDay, 0, 1e9), within("players", g.Players, 1, 32_768),
		within("matchSeconds", g.MatchSeconds, 1, longestMatch), within("messagesPerMinute", g.MessagesPerMinute, 0, 60_000),
		within("wakeSeconds", g.WakeSeconds, 0, 60), within("saveEverySeconds", g.SaveEverySeconds, 0.001, longestMatch),
		within("alarmEverySeconds", g.AlarmEverySeconds, 0, longestMatch), within("rowsPerMove", g.RowsPerMove, 0, 1e6),
		within("rowsPerSave", g.RowsPerSave, 0, 1e6), within("rowsPerTurn", g.RowsPerTurn, 0, 1e6))
}

func (g Game) assumptions() []string {
	said := []string{
		fmt.Sprintf("%g %s %s a day, of %g %s for %s, each sending %g %s a minute.",
			g.MatchesPerDay, g.Mode, noun(g.MatchesPerDay, "match", "matches"),
			g.Players, noun(g.Players, "player", "players"), length(g.MatchSeconds),
			g.MessagesPerMinute, noun(g.MessagesPerMinute, "message", "messages")),
		"A player costs one room request, three Worker requests and two rows.",
	}
	if g.Mode == Event {
		said = append(said, fmt.Sprintf("Rows written for each move: %g.", g.RowsPerMove))
	} else {
		said = append(said, fmt.Sprintf("Rows written for each save: %g, every %s.", g.RowsPerSave, length(g.SaveEverySeconds)))
	}
	if g.Mode == Lockstep {
		said = append(said, fmt.Sprintf("Ten turns a second, and a hash from each player every 20. Rows written for a turn that holds an order: %g.", g.RowsPerTurn))
	}
	switch {
	case g.Mode == Lockstep && g.PlayersClock:
		return append(said, fmt.Sprintf("The players keep the clock, with a message each turn. A message keeps the room awake for %s.", length(g.WakeSeconds)))
	case g.sleeps():
		return append(said, fmt.Sprintf("A message keeps the room awake for %s.", length(g.WakeSeconds)))
	case g.AlarmEverySeconds > 0:
		return append(said, fmt.Sprintf("The room is awake for the whole match, with an alarm every %s.", length(g.AlarmEverySeconds)))
	}
	return append(said, "The room is awake for the whole match, with no alarm.")
}

// length writes seconds in the largest unit that suits them.
func length(seconds float64) string {
	switch {
	case seconds >= 2*day:
		return fmt.Sprintf("%.3g days", seconds/day)
	case seconds >= hour:
		return fmt.Sprintf("%.3g h", seconds/hour)
	case seconds >= 120:
		return fmt.Sprintf("%.3g min", seconds/60)
	case seconds >= 1:
		return fmt.Sprintf("%.3g s", seconds)
	}
	return fmt.Sprintf("%.3g ms", seconds*1000)
}
