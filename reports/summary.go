package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/view/curve"
	"github.com/roomscope/roomscope/runs"
)

// inShort answers a developer's questions in plain sentences, as far as the run can.
func inShort(run *runs.Run) (sentences []string) {
	if run.Limit != nil {
		sentences = append(sentences, describeLimit(run.Limit))
	}
	for _, result := range run.Results {
		if result.Soak != nil {
			sentences = append(sentences, describeSoak(result))
		}
	}
	for _, result := range run.Results {
		if len(result.Profiles) > 0 && result.Profiles[0].Kind == "cpu" {
			sentences = append(sentences, describeTime(result.Profiles[0]))
			break
		}
	}
	if len(run.Results) > 0 {
		result := leading(run.Results)
		cost := []string{describeCost(result)}
		if result.Estimate != nil {
			cost = append(cost, describeLogSizes(*result.Estimate)...)
		}
		if result.RoomHourUSD != nil {
			cost = append(cost, describeNotPriced(run.NotPriced(result)))
		}
		sentences = append(sentences, strings.Join(cost, " "))
	}
	return sentences
}

func describeSoak(result runs.Result) string {
	outcome := func(code, sound, found string) string {
		switch result.Checks[code] {
		case runs.Clear:
			return sound
		case runs.Found:
			return found
		case runs.NotChecked:
			return code + " was not checked"
		}
		return ""
	}
	var slowest float64
	for _, restarts := range result.Soak.Restarts {
		if restarts.RecoveryMs != nil {
			slowest = max(slowest, restarts.RecoveryMs.Max)
		}
	}
	return fmt.Sprintf("Of %s in the soak, %s; %s; and %s.", format.Plural(result.Rooms, "room"),
		outcome(finding.NoRecovery.Code,
			"those that were restarted let their players back in within "+format.Seconds(slowest/1000),
			"some did not take their players back"),
		outcome(finding.AwakeAlone.Code, "all went to sleep after their players left", "some stayed awake with nobody in them"),
		outcome(finding.LostCommands.Code, "none lost more than its way of saving allows", "some lost acknowledged commands"))
}

func describeCost(result runs.Result) string {
	switch e := result.Estimate; {
	case e != nil:
		billed, unrounded := format.USD(e.TotalUSD), format.USD(e.UnroundedUSD)
		month := fmt.Sprintf("A thousand matches cost %s at list price. At %s a day the bill is %s a month%s.",
			forAThousand(e.Match.ListUSD), plain(e.Match.PerDay), unrounded,
			format.Either(billed == unrounded, "", ", or "+billed+" as Cloudflare rounds it"))
		more := slices.Concat(describeTwelfthMonth(*e), describeDearestLine(estimateOf(result)))
		return strings.Join(slices.Insert(more, 0, month), " ")
	case result.Refused:
		return "The play that was meant did not happen, so there is no bill."
	case result.RoomHourUSD != nil:
		return fmt.Sprintf("A room of %s costs %s at list price, or %s for each player.",
			format.Plural(result.Players/result.Rooms, "player"), format.Thousand(*result.RoomHourUSD, "hours"),
			forAThousand(*result.PlayerHourUSD))
	}
	return "There is no usage of steady play, so no cost."
}

func highlightsOf(run *runs.Run) (highlights []highlight) {
	highlights = append(highlights, highlight{"Verdict", string(run.Verdict)}, highlight{"Findings", format.Count(len(run.Findings))})
	if run.Limit != nil && (run.Limit.Holds > 0 || run.Limit.Unjudged == "") {
		highlights = append(highlights, highlight{"Players that a room holds", format.Count(run.Limit.Holds)})
	}
	if len(run.Results) == 0 {
		return highlights
	}
	result := leading(run.Results)
	if result.RoomHourUSD != nil {
		highlights = append(highlights, highlight{"A thousand room-hours", forAThousand(*result.RoomHourUSD)})
	}
	if result.MonthlyUSD != nil {
		highlights = append(highlights, highlight{"A month, unrounded", format.USD(*result.MonthlyUSD)})
	}
	if result.Estimate != nil && curve.PilesUp(*result.Estimate) {
		// Cents would not fit beside so many dollars.
		twelfth := "$" + format.Count(*result.Estimate.TwelfthMonthUSD)
		highlights = append(highlights, highlight{"The twelfth month", twelfth})
	}
	return highlights
}

// describeRoom names a bench room by its units, sight and rate. It is empty for any other game.
func describeRoom(result runs.Result) string {
	if shape := result.Shape; shape != nil {
		return fmt.Sprintf("%s, sight %d, %g a second", format.Plural(shape.Units, "unit"), shape.Sight, shape.Rate)
	}
	return ""
}

// addLimitsTable is for pasting into a team's own docs. A terminal has the same figures in its other tables.
func addLimitsTable(p *Page, run *runs.Run) {
	t := newTable(words("Room"), figures("", "Players", "Ticks/s", "Frames/s", "p99 ms", "KB/s each", "1,000 hours"),
		words("Keeps up"))
	results := slices.Clone(run.Results)
	slices.SortStableFunc(results, func(a, b runs.Result) int {
		return cmp.Or(cmp.Compare(describeRoom(a), describeRoom(b)), curve.PlayersInRoom(a)-curve.PlayersInRoom(b))
	})
	for _, result := range results {
		if !curve.HasOneSize(result) || result.FramesPerSecond == nil {
			continue
		}
		name := result.Name
		if run.Limit != nil && result.Shape != nil {
			name = describeRoom(result) + format.Either(len(result.Profiles) > 0, " (profiled)", "")
		}
		t.add(
			cells(name, format.Count(curve.PlayersInRoom(result))),
			medianAndWorst(result.TicksPerSecond)[:1],
			medianAndWorst(result.FramesPerSecond)[:1],
			p50p99Max(curve.RoundTrips(result))[1:2],
			cells(optional(result.WireKBPerSecond, func(rate runs.Rate) string { return format.Number(rate.Median) })),
			cells(optional(result.RoomHourUSD, forAThousand)),
			cells(optional(result.KeptUp, func(kept bool) string { return format.Either(kept, "yes", "no") })))
	}
	p.addSection(section{title: "Limits", table: t, notOnTerminal: true, notes: []string{
		"For the median player, with the p99 round trip and bytes on the wire. A room keeps up with 95% of its ticks and frames. " + describeTarget(run) + "."}})
}

func addMethod(p *Page, run *runs.Run) {
	p.sections = append(p.sections, section{title: "Method", notOnTerminal: true, notes: []string{
		"Every player is measured. Rates cover the steady window. A round trip runs from when its command was due, and commands leave on schedule while a room stalls.",
		"Local rooms share one thread and this machine, and Cloudflare's differ from each other, so a local limit is a guide. Costs are estimates, not invoices.",
		fmt.Sprintf("Roomscope %s, %s, seed %d, prices of %s.", run.Versions.Roomscope, run.Versions.Go, run.Seed, run.Versions.Prices),
	}})
}
