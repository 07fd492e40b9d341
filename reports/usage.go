package reports

import (
	"slices"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

func usageColumns() []column {
	return append(figures("", "Awake s", "Requests", "Messages"), figures("Rows", "written", "read")...)
}

func usageCells(usage *estimator.Usage) []string {
	if usage == nil {
		return blanks(len(usageColumns()))
	}
	return cells(format.Number(usage.AwakeSeconds), format.Count(usage.Requests), format.Count(usage.MessagesIn),
		format.Count(usage.RowsWritten), format.Count(usage.RowsRead))
}

var sources = map[estimator.Source]string{
	estimator.SourceLocal:      "metered locally",
	estimator.SourceCloudflare: "counted by Cloudflare",
	estimator.SourceModel:      "modelled",
}

func addUsage(p *Page, run *runs.Run) {
	t := newTable(words("Result"), usageColumns(), figures("List cost of 1,000", "room-hours", "player-hours"))
	var source string
	var spent float64
	for _, result := range run.Results {
		if result.Usage != nil {
			source = sources[result.Usage.Source]
		}
		t.add(nameOf(result), usageCells(result.Usage),
			cells(optional(result.RoomHourUSD, forAThousand), optional(result.PlayerHourUSD, forAThousand)))
		if result.ListCostUSD != nil {
			spent += *result.ListCostUSD
		}
	}
	notes := []string{
		"Usage is " + source + ". Costs are estimates at the list prices of " + run.Versions.Prices + ", before allowances.",
	}
	if spent >= format.HalfCent {
		notes[0] += " The run itself comes to " + format.USD(spent) + "."
	}
	notes = append(notes, describeCounts(run.Results)...)
	// A month's bill has this note beneath it instead.
	if len(run.Results) > 0 {
		if result := leading(run.Results); result.Usage != nil && result.Estimate == nil {
			notes = append(notes, describeNotPriced(run.NotPriced(result)))
		}
	}
	p.addTable("Usage and cost", t, notes...)
}

func addMonth(p *Page, run *runs.Run) {
	results := run.Results
	billed := slices.DeleteFunc(slices.Clone(results), func(result runs.Result) bool { return result.Estimate == nil })
	hint := "For the assumptions, and all that would save money: roomscope estimate --run RUN" + format.Either(len(billed) > 1, " --result NAME", "")
	if len(results) > 0 && results[0].Refused && results[0].Played != nil && p.inShort == nil {
		p.summary = append(p.summary, describeCost(results[0]))
	}
	for _, result := range billed {
		e := estimateOf(result)
		e.NotPriced = run.NotPriced(result)
		month := Estimate(e)
		if p.inShort == nil && (p.card == nil || len(billed) > 1) {
			p.summary = append(p.summary, describeCost(result))
		}
		p.addTable("A month of "+result.Name, billTable(e.Bill),
			slices.Concat(e.Warnings, month.summary[1:], []string{hint})...)
		if len(e.CostLines) > 0 {
			addLines(p, e)
			addLevers(p, e, 3)
		}
	}
}
