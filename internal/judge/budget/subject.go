package budget

import (
	"regexp"
	"slices"
	"strings"
)

// Subject is what a budget is about, which decides whether it still means something when the play is changed.
type Subject int

// The subjects of a budget.
const (
	// Total grows with the rooms, the players and the time played.
	Total Subject = iota
	// Delay is how long a player waits for something.
	Delay
	// Pace is how evenly ticks and frames come.
	Pace
	// Bandwidth is what one player receives in a second.
	Bandwidth
	// Never bounds a count of faults at zero, which is the same for any amount of play.
	Never
	// Level is any other figure that does not grow with time, such as a month's bill or the runtime's CPU.
	Level
)

var subjects = map[Subject][]string{
	Delay:     {"commandMs", "joinMs", "joinStageMs", "matchMs", "relay.delayMs"},
	Pace:      {"ticksPerSecond", "framesPerSecond", "frameGapMs"},
	Bandwidth: {"wireKbPerSecond", "sentKbPerSecond"},
	Never:     {"joins.failed", "joins.refusals", "commands.ignored", "relay.crossed"},
	Level: {
		"monthlyUsd", "twelfthMonthUsd", "matchUsd", "roomHourUsd", "playerHourUsd",
		"perMatch", "played", "estimate",
		"runtime", "generator", "spread", "rooms", "players",
	},
}

var whose = regexp.MustCompile(`^(groups|regions)\.[^.]*\.`)

// Subject says what the budget is about.
func (b Budget) Subject() Subject {
	figure := whose.ReplaceAllString(b.Figure, "") + "."
	if strings.HasSuffix(figure, ".count.") {
		return Total
	}
	begins := func(prefix string) bool { return strings.HasPrefix(figure, prefix+".") }
	for subject, prefixes := range subjects {
		if slices.ContainsFunc(prefixes, begins) && (subject != Never || b.AllowsNone()) {
			return subject
		}
	}
	return Total
}

// AllowsNone reports whether the bound is one such as = 0 or < 1.
func (b Budget) AllowsNone() bool { return b.allows(0) && !b.allows(1) }
