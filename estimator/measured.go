package estimator

import (
	"cmp"
	"fmt"
	"slices"
)

// Measured is what a run showed one match to use, taken apart so that it can be scaled to any length.
type Measured struct {
	// Whole is set where whole matches were played on the fast clock. The month then comes from it and from
	// EachMonth, and Once and PerSecond only sum it up.
	Whole *Whole `json:"whole,omitempty"`
	// Counted is set where the usage is Cloudflare's count of deployed rooms, and not the local meter's.
	Counted bool `json:"counted,omitempty"`
	// Once is for joins, leaves and set-up. In a game that ends by itself it is the whole match.
	Once Usage `json:"once"`
	// PerSecond is for play, apart from the habits.
	PerSecond Usage   `json:"perSecond"`
	Habits    []Habit `json:"habits,omitempty"`
	// EachMonth is what a month uses however many matches it has, such as a cron or an object that all rooms share.
	EachMonth Usage `json:"eachMonth,omitzero"`
	// Wakes count the events that found an object asleep, of which a match has Objects.
	WakesOnce      float64 `json:"wakesOnce"`
	WakesPerSecond float64 `json:"wakesPerSecond"`
	Objects        float64 `json:"objects"`
	Players        float64 `json:"players"`
	// Seconds is the steady window, or the mean length of a match that ends by itself.
	Seconds      float64 `json:"seconds"`
	EndsByItself bool    `json:"endsByItself,omitempty"`
	// Least and Most are the cheapest and dearest room's list cost, against the mean. They are 0 with one room.
	Least float64 `json:"least,omitempty"`
	Most  float64 `json:"most,omitempty"`
	// StoredBytes is what a match leaves stored. It is not known for a game that ends by itself.
	StoredBytes float64 `json:"storedBytes,omitempty"`
	// Doubts says what the run could not tell apart, and how that was priced.
	Doubts []string `json:"doubts,omitempty"`
}

// Habit is something that a match's objects do by the clock, such as a save.
type Habit struct {
	Class string `json:"class"`
	// Cause is "timer" or "alarm". A class's slower ones are "timer 2" and so on.
	Cause        string  `json:"cause"`
	EverySeconds float64 `json:"everySeconds"`
	Each         Usage   `json:"each"`
}

// Played is how much a measured game is played.
type Played struct {
	MatchesPerDay float64 `json:"matchesPerDay"`
	// MatchSeconds is not used for a game that ends by itself, unless whole matches of it were played.
	MatchSeconds float64 `json:"matchSeconds,omitempty"`
	// WakeSeconds is added for each wake, since handlers are quicker locally than on Cloudflare.
	WakeSeconds float64 `json:"wakeSeconds"`
}

func (m Measured) seconds(played Played) float64 {
	if w := m.Whole; w != nil {
		// A match that came to its own end was as near to the stated length as it can be.
		if m.EndsByItself && !w.CutShort && played.MatchSeconds == w.StatedSeconds {
			return m.Seconds
		}
		return cmp.Or(played.MatchSeconds, m.Seconds)
	}
	if m.EndsByItself {
		return m.Seconds
	}
	return played.MatchSeconds
}

// Match predicts the usage of one match. That leaves out what is stored, what leaks and what runs by the clock.
func (m Measured) Match(played Played) Usage {
	if m.Whole != nil {
		return m.ledger(played).match()
	}
	seconds := m.seconds(played)
	u := m.Once.Plus(m.PerSecond.Times(seconds))
	for _, habit := range m.Habits {
		u = u.Plus(habit.Each.Times(seconds / habit.EverySeconds))
	}
	// Taking sums apart can leave a quantity a last bit below zero.
	for _, quantity := range u.quantities() {
		*quantity = max(0, *quantity)
	}
	// A run counts logs, and their size is left to the prices.
	if u.LogEvents > 0 {
		u.LogGB = 0
	}
	u.Requests = max(u.Requests, u.Alarms)
	slower := u.AwakeSeconds + (m.WakesOnce+m.WakesPerSecond*seconds)*played.WakeSeconds
	u.AwakeSeconds = max(u.AwakeSeconds, min(slower, seconds*max(1, m.Objects)))
	u.Source = SourceModel
	return u
}

func (m Measured) month(played Played) Usage {
	return m.Match(played).Times(played.MatchesPerDay * DaysInMonth).Plus(m.EachMonth)
}

func (m Measured) check(played Played) error {
	return cmp.Or(
		within("matchesPerDay", played.MatchesPerDay, 0, 1e9), within("wakeSeconds", played.WakeSeconds, 0, 60),
		within("matchSeconds", m.seconds(played), 0.001, longestMatch), within("players", m.Players, 0.001, 32_768),
		m.Match(played).Check(), m.EachMonth.Check())
}

// Warnings says what makes the prediction doubtful.
func (m Measured) Warnings() []string { return slices.Concat(m.tooShort(), m.Doubts) }

func (m Measured) tooShort() []string {
	const periodsNeeded = 3
	if len(m.Habits) == 0 {
		return nil
	}
	slowest := slices.MaxFunc(m.Habits, func(a, b Habit) int { return cmp.Compare(a.EverySeconds, b.EverySeconds) })
	if m.Seconds >= periodsNeeded*slowest.EverySeconds*0.99 {
		return nil
	}
	return []string{fmt.Sprintf("The run of %s is under three periods of %s's %s, which comes every %s. Run for %s or more.",
		length(m.Seconds), slowest.Class, slowest.Cause, length(slowest.EverySeconds), length(periodsNeeded*slowest.EverySeconds))}
}

func (m Measured) assumptions(played Played) []string {
	said := []string{describeDay(played.MatchesPerDay, m.Players, m.seconds(played))}
	if m.EndsByItself {
		said = append(said, "Each match uses what the run's completed matches did, on average.")
	} else if !m.Counted {
		said = append(said, fmt.Sprintf("Joins, leaves and set-up cost once what they did in the run, and each second what one of its %s did.", length(m.Seconds)))
	}
	for _, habit := range m.Habits {
		said = append(said, fmt.Sprintf("%s's %s comes every %s. Rows written each time: %.3g.",
			habit.Class, habit.Cause, length(habit.EverySeconds), habit.Each.RowsWritten))
	}
	if m.EachMonth != (Usage{Source: m.EachMonth.Source}) {
		said = append(said, "Part of the month's usage is the same for any number of matches, and is in no match's cost.")
	}
	if m.Once.D1StoredGB+m.Once.WorkersKVStoredGB+m.Once.R2StoredGB > 0 {
		said = append(said, "Each match adds to D1, Workers KV and R2 what one did in the run, and a month's are priced "+
			"as stored for a month. Unless that is deleted or expires, every later month adds as much again.")
	}
	if m.WakesOnce+m.WakesPerSecond > 0 {
		said = append(said, fmt.Sprintf("Each wake of a sleeping room takes %s longer than it did locally.", length(played.WakeSeconds)))
	}
	if gb := m.StoredBytes * played.MatchesPerDay * DaysInMonth / 1e9; gb > 0 {
		said = append(said, fmt.Sprintf(
			"Rooms' storage is not in the bill. Unless they delete it, it grows by %.3g GB a month.", gb))
	} else if m.StoredBytes == 0 && m.leavesStorage() {
		said = append(said, "Rooms' storage is not in the bill, and what a completed match leaves is not measured. "+
			"It grows each month unless rooms delete theirs.")
	}
	return said
}

func (m Measured) levers(played Played) (changes []change) {
	for i, habit := range m.Habits {
		slower := m
		slower.Habits = slices.Clone(m.Habits)
		slower.Habits[i].EverySeconds *= 2
		changes = append(changes, change{fmt.Sprintf("Run %s's %s every %s", habit.Class, habit.Cause, length(2*habit.EverySeconds)), slower.month(played)})
	}
	quieter, thriftier := m.month(played), m
	quieter.MessagesIn /= 2
	thriftier.PerSecond.RowsWritten /= 2
	if m.EndsByItself {
		thriftier.Once.RowsWritten /= 2
	}
	changes = append(changes, change{"Send half as many messages", quieter}, change{"Write half as many rows for moves", thriftier.month(played)})
	// Only the time and the habits of a room that stays awake are shared by its players.
	if m.PerSecond.AwakeSeconds > 0.9 {
		fuller := m
		fuller.PerSecond.AwakeSeconds = m.PerSecond.AwakeSeconds / 2
		fuller.Habits = slices.Clone(m.Habits)
		for i := range fuller.Habits {
			fuller.Habits[i].EverySeconds *= 2
		}
		changes = append(changes, change{fillRooms(m.Players), fuller.month(played)})
	}
	return changes
}

func describeDay(matches, players, seconds float64) string {
	return fmt.Sprintf("%g %s a day, of %.3g %s for %s.",
		matches, noun(matches, "match", "matches"), players, noun(players, "player", "players"), length(seconds))
}

func noun(count float64, one, many string) string {
	if count == 1 {
		return one
	}
	return many
}
