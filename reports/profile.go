package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

func percent(value float64) string { return fmt.Sprintf("%.1f%%", value) }

// Profile lays out a profile's top functions. saved is what its run knows of it, or nil.
func Profile(name string, summary profiles.Summary, saved *runs.Profile, top int) Page {
	total := fmt.Sprintf("%s %s", format.Count(summary.Total), summary.Unit)
	switch summary.Unit {
	case "nanoseconds":
		total = format.Seconds(float64(summary.Total)/1e9) + " in " + format.Plural(summary.Samples, "sample")
	case profiles.Cents:
		total = format.USD(float64(summary.Total) / 100)
	case "bytes":
		total = humanize.Bytes(uint64(max(0, summary.Total)))
	}
	p := Page{title: "Profile of " + name + ": " + total}
	if saved != nil {
		p.summary = describeTickCPU(*saved)
	}
	if tooFew(summary.Samples) {
		p.summary = append(p.summary, tooFewSamples)
	}
	kinds := newTable(words("Kind"), figures("", "Share"))
	for _, kind := range summary.Kinds {
		kinds.add(cells(kind.Name, percent(kind.Percent)))
	}
	p.addTable("By kind", kinds)
	functions := newTable(words("Function"), figures("", "Own", "Total"), words("Where"))
	for _, function := range summary.Functions[:min(top, len(summary.Functions))] {
		place := ""
		if function.File != "" {
			place = fmt.Sprintf("%s:%d", function.File, function.Line)
		}
		functions.add(cells(function.Name, percent(function.FlatPercent), percent(function.CumPercent), place))
	}
	p.addTable("Functions", functions)
	return p
}

func describeTickCPU(saved runs.Profile) (sentences []string) {
	if saved.CPUMsPerTick != nil && saved.TickBudgetMs != nil {
		sentences = append(sentences, fmt.Sprintf("The runtime used %s ms of CPU for each tick, of a budget of %s ms.",
			format.Number(*saved.CPUMsPerTick), format.Number(*saved.TickBudgetMs)))
	}
	if saved.OutsideJSPercent != nil {
		sentences = append(sentences, fmt.Sprintf("The shares leave out %.0f%% of the runtime's CPU, which went outside JavaScript or in bursts too short to sample.", *saved.OutsideJSPercent))
	}
	return sentences
}

// ProfileDiff lays out what changed between two profiles.
func ProfileDiff(difference profiles.Difference, top int) Page {
	p := Page{title: "What changed, in sampled " + difference.Unit}
	t := newTable(words("Function"), figures("", "Old", "New", "Change"), words("Verdict"))
	for _, change := range append([]profiles.Change{difference.Total}, difference.Changes[:min(top, len(difference.Changes))]...) {
		t.add(cells(change.Name, format.Number(change.Old), format.Number(change.New), signed(change.New-change.Old, format.Number), change.Verdict))
	}
	p.addTable("Each function's own time", t, "Where there are too few samples to tell, profile for longer or with more players.")
	return p
}

func signed(value float64, write func(float64) string) string {
	if value > 0 {
		return "+" + write(value)
	}
	return write(value)
}

// ProfileGrowth lays out the functions that grow faster than the players.
func ProfileGrowth(growths []profiles.Growth) Page {
	if len(growths) == 0 {
		return Page{title: "No function grows faster than the players, beyond sampling noise."}
	}
	p := Page{title: "Functions that grow faster than the players"}
	t := newTable(words("Function"), figures("Players", "from", "to"), figures("ms/tick", "from", "to"), figures("", "Power"))
	for _, g := range growths {
		t.add(cells(g.Name, format.Count(g.Players[0]), format.Count(g.Players[1]), format.Number(g.MsPerTick[0]), format.Number(g.MsPerTick[1]), oneDecimal(g.Exponent)))
	}
	p.addTable("Growth", t, "A power of 1 is in step with the players, and 2 is their square.")
	return p
}

func addProfiles(p *Page, results []runs.Result) {
	list := func(shares []runs.Share) string {
		var parts []string
		for _, share := range shares[:min(4, len(shares))] {
			parts = append(parts, fmt.Sprintf("%s %.0f%%", share.Name, share.Percent))
		}
		return strings.Join(parts, ", ")
	}
	var items []string
	for _, result := range results {
		for _, saved := range result.Profiles {
			notes := describeTickCPU(saved)
			if tooFew(saved.Samples) {
				notes = append(notes, tooFewSamples)
			}
			items = append(items, fmt.Sprintf("%s (%s): %s. Most in: %s. %s", result.Name, saved.File, list(saved.Kinds), list(saved.Hottest), strings.Join(notes, " ")))
		}
	}
	if len(items) > 0 {
		p.summary = append(p.summary, "Profiling slowed the rooms that were profiled, so their figures are a little worse than without it.")
	}
	p.addItems("Profiles", items)
}

const tooFewSamples = "There are too few samples to trust the shares. Profile for longer or with more players."

// tooFew reports whether a profile has under 100 samples, where chance moves a share by more than 10 points.
// A heap profile does not count its samples.
func tooFew(samples int64) bool { return samples > 0 && samples < 100 }

func describeTime(saved runs.Profile) string {
	players := format.Plural(saved.Players, "player")
	if tooFew(saved.Samples) || len(saved.Kinds) == 0 {
		saved.OutsideJSPercent = nil
		return strings.Join(append(describeTickCPU(saved), fmt.Sprintf("With %s the room ran so little JavaScript that its profile has %s, too few to name the hottest function.",
			players, format.Plural(saved.Samples, "sample"))), " ")
	}
	within := fmt.Sprintf("Within JavaScript, with %s, the largest share went to %s (%.0f%%)", players, saved.Kinds[0].Name, saved.Kinds[0].Percent)
	if i := slices.IndexFunc(saved.Hottest, isCalledByTheGame); i >= 0 {
		within += fmt.Sprintf(", and the hottest function is %s (%.0f%%)", saved.Hottest[i].Name, saved.Hottest[i].Percent)
	}
	return strings.Join(append(describeTickCPU(saved), within+"."), " ")
}

// isCalledByTheGame is false of Roomscope's meter, and of V8's names for time that is in no function.
func isCalledByTheGame(function runs.Share) bool {
	return function.Percent > 0 && !strings.HasPrefix(function.Name, "[meter] ") &&
		!slices.Contains([]string{"(program)", "(native)", "(garbage collector)"}, function.Name)
}
