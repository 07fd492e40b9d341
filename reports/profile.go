package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/view/profileview"
	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

func percent(value float64) string { return fmt.Sprintf("%.1f%%", value) }

// Profile lays out a profile's top functions. saved is what its run knows of it, or nil.
// Where that has the runtime's CPU, the shares are of it.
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
		p.summary = slices.Concat(describeTickCPU(*saved), describeShares(*saved), describeCompression(*saved))
	}
	summary = profileview.OfAllCPU(summary, saved)
	if profileview.TooFew(summary.Samples) {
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
	return sentences
}

func describeShares(saved runs.Profile) []string {
	if saved.OutsideJSPercent == nil {
		return nil
	}
	return []string{"Shares are of all the runtime's CPU. Outside JavaScript is what no sample caught: " +
		"sockets, storage, the runtime's own threads, and JavaScript in bursts too short to sample."}
}

func describeCompression(saved runs.Profile) []string {
	if saved.CompressionPercent == nil {
		return nil
	}
	return []string{fmt.Sprintf("Played again without compression, the room used %.0f%% less CPU.", *saved.CompressionPercent)}
}

// roughPercent writes a share in whole percents, but one that is small in tenths.
func roughPercent(value float64) string {
	switch {
	case value < 0.05:
		return "under 0.1%"
	case value < 0.95:
		return percent(value)
	}
	return fmt.Sprintf("%.0f%%", value)
}

// listShares names the four largest, each as so much of its size.
func listShares(shares []runs.Share, scale float64) string {
	var parts []string
	for _, share := range shares[:min(4, len(shares))] {
		parts = append(parts, share.Name+" "+roughPercent(scale*share.Percent))
	}
	return strings.Join(parts, ", ")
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
	var items []string
	for _, result := range results {
		for _, saved := range result.Profiles {
			notes := slices.Concat(describeTickCPU(saved), describeShares(saved))
			if profileview.TooFew(saved.Samples) {
				notes = append(notes, tooFewSamples)
			}
			items = append(items, fmt.Sprintf("%s (%s): %s. Most in: %s. %s", result.Name, saved.File,
				listShares(saved.AllKinds(), 1), listShares(saved.Hottest, saved.Sampled()), strings.Join(notes, " ")))
		}
	}
	if len(items) > 0 {
		p.summary = append(p.summary, "Profiling slowed the rooms that were profiled, so their figures are a little worse than without it.")
	}
	p.addItems("Profiles", items)
}

const tooFewSamples = "There are too few samples to trust the shares. Profile for longer or with more players."

func describeTime(saved runs.Profile) string {
	players := format.Plural(saved.Players, "player")
	where := fmt.Sprintf("With %s the profile has %s, too few to name the hottest function.",
		players, format.Plural(saved.Samples, "sample"))
	if !profileview.TooFew(saved.Samples) && len(saved.Kinds) > 0 {
		whole := format.Either(saved.OutsideJSPercent == nil, "the sampled time", "the runtime's CPU")
		where = fmt.Sprintf("With %s, %s was: %s.", players, whole, listShares(saved.AllKinds(), 1))
		if i := slices.IndexFunc(saved.Hottest, isCalledByTheGame); i >= 0 {
			hottest := saved.Hottest[i]
			where += fmt.Sprintf(" The hottest function is %s (%s).", hottest.Name, roughPercent(hottest.Percent*saved.Sampled()))
		}
	}
	return strings.Join(slices.Concat(describeTickCPU(saved), []string{where}, describeCompression(saved)), " ")
}

// isCalledByTheGame is false of Roomscope's meter, and of V8's names for time that is in no function.
func isCalledByTheGame(function runs.Share) bool {
	return function.Percent > 0 && !strings.HasPrefix(function.Name, "[meter] ") &&
		!slices.Contains([]string{"(program)", "(native)", "(garbage collector)"}, function.Name)
}
