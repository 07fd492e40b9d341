package reports

import (
	"fmt"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/view/card"
	"github.com/roomscope/roomscope/runs"
)

// Run lays out a saved run.
func Run(run *runs.Run) Page {
	p := Page{
		title: fmt.Sprintf("Roomscope %s: %s", run.Command, strings.ToUpper(string(run.Verdict))),
		summary: []string{fmt.Sprintf("%s, %s, for %s.",
			describeTarget(run), run.StartedAt.UTC().Format("2 Jan 2006 15:04 MST"), format.Seconds(run.Seconds))},
	}
	if shard := run.Shard; shard != nil {
		p.title = fmt.Sprintf("Roomscope %s, shard %d/%d: %s", run.Command, shard.Index, shard.Of, strings.ToUpper(string(run.Verdict)))
		p.summary = append([]string{"These figures and this verdict are of one shard's rooms. Budgets are judged only when roomscope merge joins the shards."}, p.summary...)
	}
	if run.Command == "play" {
		p.summary = append(p.summary, describeSlowRooms(run.Results)...)
	}
	addFindings(&p, "Findings", run.Findings)
	addBudgets(&p, run.BudgetOutcomes)
	if p.card = card.Of(run); p.card == nil {
		p.highlights = highlightsOf(run)
	}
	if run.Command == "measure" && p.card == nil {
		p.inShort = inShort(run)
	} else {
		addLimit(&p, run.Limit)
	}
	addLimitsTable(&p, run)
	addRunCharts(&p, run)
	addSurvival(&p, run.Results)
	addSoaks(&p, run.Results)
	addChecks(&p, run.Results)
	addWire(&p, run.Results)
	addRates(&p, run.Results)
	addPlaces(&p, run)
	addSpread(&p, run.Results)
	addPlayers(&p, run.Results)
	addGame(&p, run.Results)
	addTraffic(&p, run.Results)
	addUsage(&p, run)
	addClasses(&p, run.Results)
	addProducts(&p, run)
	addMonth(&p, run)
	addWorker(&p, run)
	addProfiles(&p, run.Results)
	addMethod(&p, run)
	addMachine(&p, run)
	if p.card != nil {
		p.leadWith(linesTitle, leversTitle, "Survival", "Cost", "Speed", "Sleep and traffic", "Budgets", "Findings")
	}
	return p
}

// describeSlowRooms names the results that fell short of their rate, which is no finding and so can hide behind a pass.
func describeSlowRooms(results []runs.Result) (sentences []string) {
	for _, result := range results {
		if result.KeptUp == nil || *result.KeptUp || result.Refused {
			continue
		}
		ticks := result.TicksPerSecond
		sentences = append(sentences, fmt.Sprintf(
			"The rooms of %s did not keep up: the median player had %s of %g ticks a second, in %s frames.",
			result.Name, format.Number(ticks.Median), ticks.Asked, format.Number(result.FramesPerSecond.Median)))
	}
	return sentences
}

func describeTarget(run *runs.Run) string {
	switch run.Target.Kind {
	case "bench":
		if run.Target.Fault != "" {
			return "The bench, with the fault " + run.Target.Fault + ", on a local workerd " + run.Versions.Workerd
		}
		return "The bench on a local workerd " + run.Versions.Workerd
	case "cloudflare":
		if run.Target.Fault != "" {
			return "The bench, with the fault " + run.Target.Fault + ", on Cloudflare"
		}
		return "The bench on Cloudflare"
	case "project":
		return run.Target.Name + " on a local workerd " + run.Versions.Workerd
	}
	return "Rooms at " + run.Target.Name
}

// findingsOfAKind is the most findings shown for one code, so that a fault of every room does not bury the others.
const findingsOfAKind = 3

// addFindings lists findings, the worst first. A command that replays several in a row is given under the last.
func addFindings(p *Page, title string, findings []runs.Finding) {
	var items []string
	commands := map[int]string{}
	for _, severity := range []runs.Severity{runs.SeverityFail, runs.SeverityInconclusive, runs.SeverityWarning} {
		counts := map[string]int{}
		totals := map[string]int{}
		for _, finding := range findings {
			if finding.Severity == severity {
				totals[finding.Code]++
			}
		}
		var abridged []string
		for _, finding := range findings {
			if finding.Severity != severity {
				continue
			}
			counts[finding.Code]++
			switch {
			// A line that stood for only one more would save nothing.
			case counts[finding.Code] <= findingsOfAKind || totals[finding.Code] == findingsOfAKind+1:
				if above := len(items) - 1; commands[above] == finding.Replay {
					delete(commands, above)
				}
				commands[len(items)] = finding.Replay
				items = append(items, describeFinding(finding))
			case counts[finding.Code] == findingsOfAKind+1:
				abridged = append(abridged, finding.Code)
			}
		}
		for _, code := range abridged {
			items = append(items, fmt.Sprintf("%s %s: %d more, which run.json lists.", strings.ToUpper(string(severity)), code, counts[code]-findingsOfAKind))
		}
	}
	if len(items) > 0 {
		p.sections = append(p.sections, section{title: title, items: items, commands: commands})
	}
}

func describeFinding(finding runs.Finding) string {
	heading := strings.ToUpper(string(finding.Severity)) + " " + finding.Code
	if finding.Accepted {
		heading = "ACCEPTED " + finding.Code
	}
	if finding.Result != "" {
		heading += " in " + finding.Result
	}
	return heading + ": " + finding.Message
}

func nameOf(result runs.Result) []string {
	if result.Partial {
		return cells(result.Name + " (cut short)")
	}
	return cells(result.Name)
}

func addMachine(p *Page, run *runs.Run) {
	t := newTable(words("Result"), figures("Runtime", "CPU", "ms/tick", "waited", "MB"), figures("Roomscope", "CPU", "lag p99 ms", "MB"))
	for _, result := range run.Results {
		runtime, generator := blanks(4), blanks(3)
		if used := result.Runtime; used != nil {
			runtime = cells(percentOfCore(used.CPUPercent), optional(used.CPUMsPerTick, format.Number),
				optional(used.WaitPercent, percentOfCore), format.Count(used.MemoryMB))
		}
		if used := result.Generator; used.LagMs != nil && used.Seconds > 0 {
			generator = cells(percentOfCore(used.CPUPercent), format.Number(used.LagMs.P99), format.Count(used.MemoryMB))
		}
		t.add(nameOf(result), runtime, generator)
	}
	machine := run.Machine
	p.addTable("This machine", t, fmt.Sprintf("CPU is of one core. %s of %s, %s/%s.", format.Plural(machine.Cores, "core"), machine.CPU, machine.OS, machine.Arch))
}
