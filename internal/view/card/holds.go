package card

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

func holds(run *runs.Run) Answer {
	limit := run.Limit
	if limit == nil && (run.Command == "measure" || run.Command == "limits") {
		return Answer{Label: "Holds", Text: "not known, since no search was finished"}
	}
	if limit == nil {
		return Answer{}
	}
	text := sentences(describeLimit(*limit), describeSpread(*limit), describeFullRoom(*limit), describeTraffic(*limit),
		describeSharedLoad(run))
	return Answer{Label: "Holds", Text: text, Bad: limit.Holds == 0 && limit.GaveWay == "room" && limit.Unjudged == ""}
}

func describeLimit(limit runs.Limit) string {
	players := format.Plural(limit.Holds, "player")
	switch {
	case limit.GaveWay == "seats" && limit.Unjudged == "":
		return format.Plural(limit.Seats, "player") + ", its seats" + seatsByGroup(limit)
	case limit.GaveWay == "seats":
		return fmt.Sprintf("it seats %s%s, but whether a full room keeps up is not known. %s",
			format.Count(limit.Seats), seatsByGroup(limit), limit.Unjudged)
	case limit.Unjudged != "" && limit.Holds == 0:
		return "not known. " + limit.Unjudged
	case limit.Unjudged != "":
		return fmt.Sprintf("at least %s. %s", players, limit.Unjudged)
	case limit.FailsAt == 0 && limit.TimeWasUp:
		return "at least " + players + ", the most that there was time to try. roomscope limits goes further"
	case limit.FailsAt == 0:
		return "at least " + players + ", the most that were tried"
	case limit.GaveWay == "machine" && limit.Holds == 0:
		return "not known, since this machine gave way at " + format.Plural(limit.FailsAt, "player")
	case limit.GaveWay == "machine":
		return fmt.Sprintf("at least %s. At %s this machine gave way first", players, format.Count(limit.FailsAt))
	case limit.Holds == 0:
		return fmt.Sprintf("not even %s. %s", format.Plural(limit.FailsAt, "player"), limit.Reason)
	case limit.Seats > 0:
		return fmt.Sprintf("%s of the %s that it seats, and not %s. %s",
			players, format.Count(limit.Seats), format.Count(limit.FailsAt), limit.Reason)
	}
	return fmt.Sprintf("%s, and not %s. %s", players, format.Count(limit.FailsAt), limit.Reason)
}

// seatsByGroup is such as " (guests 100, host 1)".
func seatsByGroup(limit runs.Limit) string {
	if limit.SeatsByGroup == nil {
		return ""
	}
	seats := *limit.SeatsByGroup
	var groups []string
	for _, name := range slices.Sorted(maps.Keys(seats)) {
		groups = append(groups, format.Text(name)+" "+format.Count(seats[name]))
	}
	return " (" + strings.Join(groups, ", ") + ")"
}

func describeSpread(limit runs.Limit) string {
	if limit.Spread == nil {
		return ""
	}
	return fmt.Sprintf("The game spread %s over %s",
		format.Plural(limit.Spread.Players, "player"), format.Plural(limit.Spread.Objects, "object"))
}

func describeFullRoom(limit runs.Limit) string {
	var takes []string
	if percent := limit.ThreadPercent; percent != nil {
		takes = append(takes, format.Either(*percent < 1, "under 1", format.Count(*percent))+"% of a thread"+
			format.Either(limit.TakesTurns, " at the scenario's pace", ""))
	}
	if limit.MemoryMB > 0 {
		takes = append(takes, format.Either(limit.MemoryMB < 1, "under 1", format.Count(limit.MemoryMB))+" of its 128 MB")
	}
	if len(takes) == 0 || limit.Seats == 0 || limit.Holds < limit.Seats {
		return ""
	}
	return "A full room takes " + strings.Join(takes, " and ")
}

func describeTraffic(limit runs.Limit) string {
	const nearSquare, nearCube = 1.8, 2.5
	switch {
	case limit.TrafficPower >= nearCube:
		return "Traffic grows faster than the square of the players"
	case limit.TrafficPower >= nearSquare:
		return "Traffic grows with the square of the players"
	}
	return ""
}

// describeSharedLoad names the shared object that gives way first.
func describeSharedLoad(run *runs.Run) (text string) {
	result := asWritten(run)
	if result == nil || result.Estimate == nil {
		return ""
	}
	var least float64
	for _, load := range result.Estimate.SharedLoads {
		if load.FullAtPerDay > 0 && (least == 0 || load.FullAtPerDay < least) {
			least = load.FullAtPerDay
			text = fmt.Sprintf("%s, which rooms share, is full at about %s a day", load.Class, matches(roughly(least)))
		}
	}
	return text
}

// roughly keeps two digits of a count.
func roughly(count float64) float64 {
	unit := math.Pow(10, max(0, math.Floor(math.Log10(count))-1))
	return math.Round(count/unit) * unit
}

// played is for the commands that have no search.
func played(run *runs.Run) Answer {
	if run.Command != "play" && run.Command != "soak" || len(run.Results) == 0 || run.Results[0].Rooms == 0 {
		return Answer{}
	}
	result := run.Results[0]
	parts := []string{format.Plural(result.Joins.OK, "player") + " got into " + format.Plural(result.Rooms, "room")}
	if result.Joins.Failed > 0 {
		parts[0] += ", and " + format.Count(result.Joins.Failed) + " did not"
	}
	if ended := result.Matches; ended != nil {
		parts = append(parts, matches(float64(ended.Completed))+" ended")
	}
	if ticks := result.TicksPerSecond; ticks != nil && ticks.Asked > 0 && run.Command == "play" {
		parts = append(parts, fmt.Sprintf("%s of %g ticks a second", format.Number(ticks.Median), ticks.Asked))
	}
	if commands := result.Commands; commands.Rejected > 0 {
		parts = append(parts, format.Count(commands.Rejected)+" of "+format.Plural(commands.Sent, "command")+" refused")
	}
	if took := result.CommandMs; took != nil {
		parts = append(parts, fmt.Sprintf("answers took %s ms (p99 %s ms)", format.Number(took.P50), format.Number(took.P99)))
	}
	return Answer{Label: "Played", Text: strings.Join(parts, " · "), Bad: result.Refused}
}

func matches(count float64) string {
	return format.Count(count) + format.Either(format.Count(count) == "1", " match", " matches")
}
