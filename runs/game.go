package runs

import (
	"cmp"
	"slices"
)

// Relay is what became of the messages that a room was to pass on. Each receiver of each counts once.
type Relay struct {
	Expected  int64 `json:"expected"`
	Delivered int64 `json:"delivered"`
	Missing   int64 `json:"missing"`
	// Crossed arrived in another room than they were sent in.
	Crossed int64 `json:"crossed"`
	// DelayMs runs from when a message was due to be sent until a receiver had it.
	DelayMs *Distribution `json:"delayMs,omitempty"`
}

func (r Relay) plus(other Relay) Relay {
	return Relay{
		r.Expected + other.Expected, r.Delivered + other.Delivered, r.Missing + other.Missing, r.Crossed + other.Crossed,
		r.DelayMs.plus(other.DelayMs),
	}
}

// Matches counts the matches of a game that ends by itself.
type Matches struct {
	Completed int `json:"completed"`
	// CutShort were still going when the run ended, or never began.
	CutShort int `json:"cutShort"`
	// Seconds is the mean length of the completed ones.
	Seconds float64 `json:"seconds,omitempty"`
}

// share is a completed match's part of a run, by a measure of which it has one and the run has all.
func (m Matches) share(one, all float64) float64 {
	even := 1 / float64(m.Completed)
	if one <= 0 || all <= 0 {
		return even
	}
	return min(one/all, even)
}

func countMatches(rooms []Room) *Matches {
	var matches Matches
	var seconds float64
	for _, room := range rooms {
		switch {
		case room.Completed == nil:
			return nil
		case *room.Completed:
			matches.Completed++
			seconds += room.PlayedSeconds
			matches.Seconds = thousandths(seconds / float64(matches.Completed))
		default:
			matches.CutShort++
		}
	}
	if len(rooms) == 0 {
		return nil
	}
	return &matches
}

// LeftBehind is what the objects of one class still held when the run ended.
type LeftBehind struct {
	PendingAlarms int `json:"pendingAlarms"`
	// StoredBytes is the size of their databases, in whole pages.
	StoredBytes int64 `json:"storedBytes"`
}

// Worker is what a local Worker said, counted by text.
type Worker struct {
	Exceptions map[string]int64 `json:"exceptions,omitempty"`
	Console    map[string]int64 `json:"console,omitempty"`
	// Events counts the handlers that ran, timers included.
	Events int64 `json:"events,omitempty"`
	// CloseExceptions is the part of Exceptions that was thrown on hearing of a close.
	CloseExceptions int64 `json:"closeExceptions,omitempty"`
	// AlarmExceptions is the part of Exceptions that had an alarm retried.
	AlarmExceptions map[string]int64 `json:"alarmExceptions,omitempty"`
	// FailedAlarms describes those, and any that threw later, on the fast clock.
	FailedAlarms []FailedAlarm `json:"failedAlarms,omitempty"`
	// Blocked counts the outbound requests that went nowhere, by origin, whether or not the game caught the error.
	Blocked map[string]int64 `json:"blocked,omitempty"`
	// Unavailable counts, by name, the uses of bindings that threw for want of a stand-in or a mock.
	Unavailable map[string]int64 `json:"unavailable,omitempty"`
	// Mocked counts the calls that each of the scenario's mocks took, by its address or binding.
	Mocked map[string]int64 `json:"mocked,omitempty"`
	// AnalyticsPoints counts what was written to Analytics Engine, which has no price yet.
	AnalyticsPoints int64 `json:"analyticsPoints,omitempty"`
	// MissingTables has each table that D1 was asked for in vain, with the step of setup.run that would make it.
	MissingTables map[string]string `json:"missingTables,omitempty"`
	// AbsentWorkers has, by binding, the Workers that were not run for want of their configs.
	AbsentWorkers map[string]string `json:"absentWorkers,omitempty"`
}

// FailedAlarm is a class's alarm that throws, and is therefore retried.
type FailedAlarm struct {
	Class string `json:"class"`
	Error string `json:"error"`
	// Place is the file and line at which it throws, if that is known.
	Place string `json:"place,omitempty"`
	// Cold is set if it threw only where the object had been constructed for it.
	Cold bool `json:"cold,omitempty"`
}

// Plus is what the Worker said in two results together.
func (w Worker) Plus(other Worker) Worker {
	either := func(a, b string) string { return cmp.Or(a, b) }
	return Worker{
		Exceptions: addCounts(w.Exceptions, other.Exceptions), Console: addCounts(w.Console, other.Console),
		Events: w.Events + other.Events, CloseExceptions: w.CloseExceptions + other.CloseExceptions,
		AlarmExceptions: addCounts(w.AlarmExceptions, other.AlarmExceptions),
		FailedAlarms:    slices.Concat(w.FailedAlarms, other.FailedAlarms),
		Blocked:         addCounts(w.Blocked, other.Blocked), Unavailable: addCounts(w.Unavailable, other.Unavailable),
		Mocked: addCounts(w.Mocked, other.Mocked), AnalyticsPoints: w.AnalyticsPoints + other.AnalyticsPoints,
		MissingTables: addMaps(w.MissingTables, other.MissingTables, either),
		AbsentWorkers: addMaps(w.AbsentWorkers, other.AbsentWorkers, either),
	}
}
