package reports

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func addSoaks(p *Page, results []runs.Result) {
	endings := newTable(words("Ending"), figures("", "Rooms"), figures("Time", "played", "awake"),
		figures("Awake alone", "longest", "cost of 1,000 rooms"))
	restarts := newTable(words("Restart"), figures("", "Rooms"), figures("Players back in, ms", "p50", "p99", "max"), figures("", "Acked commands lost"))
	var endingNotes, restartNotes []string
	var untimed bool
	for _, result := range results {
		if result.Soak == nil {
			continue
		}
		for _, name := range sortedKeys(result.Soak.Endings) {
			ending := result.Soak.Endings[name]
			if name == "silent" {
				endingNotes = []string{"A silent socket may hold a room until the room's own timeout."}
			}
			cost := missing
			if usd := ending.AloneCostUSD; usd != nil && *usd > 0 {
				cost = forAThousand(*usd / float64(max(1, ending.Rooms)))
			}
			endings.add(cells(name, format.Count(ending.Rooms), format.Seconds(ending.PlayedSeconds), optional(ending.AwakeSeconds, format.Seconds),
				optional(ending.LongestAloneSeconds, format.Seconds), cost))
		}
		for _, kind := range sortedKeys(result.Soak.Restarts) {
			all := result.Soak.Restarts[kind]
			if all.LostCommands != nil {
				restartNotes = []string{"A ticking room may lose the commands since its last save."}
			} else if restartNotes == nil {
				restartNotes = []string{"This shows only that players got back in, not that their match was kept."}
			}
			untimed = untimed || all.RecoveryMs == nil
			restarts.add(cells(kind, format.Count(all.Count)), p50p99Max(all.RecoveryMs), cells(optional(all.LostCommands, format.Count)))
		}
	}
	if untimed {
		restartNotes = append(restartNotes, "There is no time where players left or did not all come back, "+
			"or where a bot did not reconnect by itself and was started over after a wait.")
	}
	p.addTable("How rooms ended", endings, endingNotes...)
	p.addTable("Restarts", restarts, restartNotes...)
}

func addSurvival(p *Page, results []runs.Result) {
	t := newTable(words("Disturbance"), words("Outcome"), words("Judged at"))
	var notes []string
	for _, result := range results {
		for _, row := range result.Survival {
			t.add(cells(row.Of, string(row.Outcome), strings.Join(row.Points, ", ")))
			notes = addNote(notes, row.Of, row.Note)
		}
	}
	p.addTable("Survival", t, notes...)
}

// addNote puts a subject's note in the list, where subjects with the same note share a line.
func addNote(notes []string, subject, note string) []string {
	if note == "" {
		return notes
	}
	for i, line := range notes {
		if subjects, same := strings.CutSuffix(line, ": "+note); same {
			notes[i] = subjects + ", " + subject + ": " + note
			return notes
		}
	}
	return append(notes, subject+": "+note)
}

func addChecks(p *Page, results []runs.Result) {
	outcomes := map[string]runs.Check{}
	var items []string
	for _, result := range results {
		for code, outcome := range result.Checks {
			outcomes[code] = outcomes[code].Plus(outcome)
		}
		if answered := result.AnsweredAfterIdle; answered != nil {
			items = append(items, format.Either(*answered, "The room still answered after being idle.", "The room did not answer after being idle."))
		}
	}
	for _, outcome := range []runs.Check{runs.Found, runs.Clear, runs.NotChecked} {
		if codes := slices.DeleteFunc(sortedKeys(outcomes), func(code string) bool { return outcomes[code] != outcome }); len(codes) > 0 {
			items = append(items, string(outcome)+": "+strings.Join(codes, ", "))
		}
	}
	p.addItems("Checks", items)
}

func addLimit(p *Page, limit *runs.Limit) {
	if limit != nil {
		p.sections = append(p.sections, section{title: "Limit", notes: []string{describeLimit(limit)}})
	}
}

func describeLimit(limit *runs.Limit) string {
	sentences := []string{describeSeats(limit), describeHeld(limit), limit.Unjudged}
	if spread := limit.Spread; spread != nil {
		sentences = append(sentences, fmt.Sprintf("The game spread %s over %s.",
			format.Plural(spread.Players, "player"), format.Plural(spread.Objects, "object")))
	}
	if limit.TrafficPower > 0 {
		sentences = append(sentences,
			fmt.Sprintf("What a room sends grows as its players to the power of %g.", limit.TrafficPower))
	}
	return strings.Join(slices.DeleteFunc(sentences, func(text string) bool { return text == "" }), " ")
}

func describeSeats(limit *runs.Limit) string {
	if limit.Seats == 0 {
		return ""
	}
	return fmt.Sprintf("The game seats %s in a room.", format.Plural(limit.Seats, "player"))
}

func describeHeld(limit *runs.Limit) string {
	switch {
	case limit.Unjudged != "" && limit.Holds == 0:
		return "No size could be judged."
	case limit.Unjudged != "":
		return fmt.Sprintf("A room holds at least %s within %s.", format.Plural(limit.Holds, "player"), limit.Target)
	case limit.GaveWay == "seats":
		return fmt.Sprintf("A full room stays within %s.", limit.Target)
	case limit.FailsAt == 0 && limit.TimeWasUp:
		return fmt.Sprintf("A room holds at least %s within %s: there was no time to try more.",
			format.Plural(limit.Holds, "player"), limit.Target)
	case limit.FailsAt == 0:
		return fmt.Sprintf("A room holds at least %s within %s: the search went no higher.", format.Plural(limit.Holds, "player"), limit.Target)
	case limit.GaveWay == "machine" && limit.Holds == 0:
		return fmt.Sprintf("No limit was found: this machine gave way at %s.", format.Plural(limit.FailsAt, "player"))
	case limit.GaveWay == "machine":
		return fmt.Sprintf("A room holds at least %s within %s. At %s this machine gave way first.", format.Plural(limit.Holds, "player"), limit.Target, format.Count(limit.FailsAt))
	case limit.Holds == 0:
		return fmt.Sprintf("A room did not hold even %s within %s. %s", format.Plural(limit.FailsAt, "player"), limit.Target, limit.Reason)
	}
	return fmt.Sprintf("A room holds between %s and %s players within %s. At %[2]s the room gave way first. %[4]s",
		format.Count(limit.Holds), format.Count(limit.FailsAt), limit.Target, limit.Reason)
}
