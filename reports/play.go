package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// eachPlay visits each result, and after it each of its groups and regions.
func eachPlay(results []runs.Result, visit func(name []string, play runs.Play)) {
	for _, result := range results {
		visit(nameOf(result), result.Play)
		for _, group := range sortedKeys(result.Groups) {
			visit(cells("· "+group), result.Groups[group])
		}
		for _, region := range sortedKeys(result.Regions) {
			visit(cells("· from "+region), result.Regions[region])
		}
	}
}

func medianAndWorst(rate *runs.Rate) []string {
	if rate == nil {
		return blanks(2)
	}
	return cells(oneDecimal(rate.Median), oneDecimal(rate.Worst))
}

func oneDecimal(value float64) string { return fmt.Sprintf("%.1f", value) }

func p50p99Max(d *runs.Distribution) []string {
	if d == nil {
		return blanks(3)
	}
	return cells(format.Number(d.P50), format.Number(d.P99), format.Number(d.Max))
}

func addRates(p *Page, results []runs.Result) {
	t := newTable(words("Result"), figures("Ticks/s", "asked", "median", "worst"), figures("Frames/s", "median", "worst"),
		figures("Frame gap ms", "p50", "p99", "max"), figures("KB/s each", "sent", "wire"))
	eachPlay(results, func(name []string, play runs.Play) {
		asked, bytes := blanks(1), blanks(2)
		if play.TicksPerSecond != nil && play.TicksPerSecond.Asked > 0 {
			asked = cells(fmt.Sprint(play.TicksPerSecond.Asked))
		}
		if play.SentKBPerSecond != nil && play.WireKBPerSecond != nil {
			bytes = cells(format.Number(play.SentKBPerSecond.Median), format.Number(play.WireKBPerSecond.Median))
		}
		if play.FramesReceived == 0 && play.TicksPerSecond == nil {
			return
		}
		t.add(name, asked, medianAndWorst(play.TicksPerSecond), medianAndWorst(play.FramesPerSecond), p50p99Max(play.FrameGapMs), bytes)
	})
	notes := []string{"Median and worst are over every player."}
	if slices.ContainsFunc(results, func(result runs.Result) bool { return result.Shape != nil && strings.Contains(result.Name, "@") }) {
		notes[0] += " A row is named units/sight/players@ticks a second."
	}
	p.addTable("What the rooms held", t, notes...)
}

func addSpread(p *Page, results []runs.Result) {
	minAndMax := func(r *runs.Range) []string {
		if r == nil {
			return blanks(2)
		}
		return cells(oneDecimal(r.Min), oneDecimal(r.Max))
	}
	t := newTable(words("Result"), figures("", "Rooms"), figures("Ticks/s", "least", "most"), figures("Frames/s", "least", "most"))
	for _, result := range results {
		if spread := result.Spread; spread != nil {
			// A room that had no player has no rate.
			rooms := format.Count(cmp.Or(result.Turnout.RoomsPlayed, result.Rooms))
			t.add(nameOf(result), cells(rooms), minAndMax(spread.TicksPerSecond), minAndMax(spread.FramesPerSecond))
		}
	}
	p.addTable("Spread between rooms", t)
}

func addPlayers(p *Page, results []runs.Result) {
	t := newTable(words("Result"), figures("Joins", "ok", "failed"), figures("Join ms", "p50", "p99"),
		figures("Commands", "sent", "refused", "no reply"), figures("Round trip ms", "p50", "p99", "max"))
	// Disturbed matches are in no figure, so a result of those alone would seem to have had no player.
	results = slices.DeleteFunc(slices.Clone(results), func(result runs.Result) bool {
		return len(result.Survival) > 0 && result.Joins.OK+result.Joins.Failed == 0
	})
	eachPlay(results, func(name []string, play runs.Play) {
		commands := blanks(3)
		if c := play.Commands; c.Sent > 0 {
			commands = cells(format.Count(c.Sent), format.Count(c.Rejected), format.Count(c.Unanswered))
		}
		t.add(name, cells(format.Count(play.Joins.OK), format.Count(play.Joins.Failed)), p50p99Max(play.JoinMs)[:2], commands, p50p99Max(play.CommandMs))
	})
	p.addTable("Joins and commands", t)
}

// addPlaces sets the results side by side by where their rooms were asked to be, which counts only on Cloudflare.
func addPlaces(p *Page, run *runs.Run) {
	hintOf := func(result runs.Result) string { return cmp.Or(result.Shape, &runs.Shape{}).Hint }
	results := slices.SortedStableFunc(slices.Values(run.Results), func(a, b runs.Result) int { return cmp.Compare(hintOf(a), hintOf(b)) })
	if len(results) == 0 || hintOf(results[len(results)-1]) == "" || run.Versions.Workerd != "" {
		return
	}
	t := newTable(words("Place"), words("Result"), figures("Ticks/s", "median", "worst"),
		figures("Join ms", "p50", "p99", "max"), figures("Command ms", "p50", "p99", "max"))
	for _, result := range results {
		t.add(cells(cmp.Or(hintOf(result), "nearby")), nameOf(result), medianAndWorst(result.TicksPerSecond), p50p99Max(result.JoinMs), p50p99Max(result.CommandMs))
	}
	p.addTable("By place", t, "A hint is a request that Cloudflare need not follow. Every player is on this machine.")
}
