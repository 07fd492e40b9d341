package reports

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// mostListed is how many of the commonest kinds, reasons or lines are shown; run.json has more.
const mostListed = 8

func addGame(p *Page, results []runs.Result) {
	relays := newTable(words("Result"), figures("Deliveries", "expected", "made", "missing", "crossed"), figures("Delay ms", "p50", "p99", "max"))
	queues := newTable(words("Result"), figures("Time to match, ms", "p50", "p99", "max"))
	eachPlay(results, func(name []string, play runs.Play) {
		if r := play.Relay; r != nil {
			relays.add(name, cells(format.Count(r.Expected), format.Count(r.Delivered), format.Count(r.Missing), format.Count(r.Crossed)), p50p99Max(r.DelayMs))
		}
		queues.add(name, p50p99Max(play.MatchMs))
	})
	matches := newTable(words("Result"), figures("", "Completed", "Cut short", "Mean length"))
	for _, result := range results {
		if m := result.Matches; m != nil {
			length := missing
			if m.Completed > 0 {
				length = format.Seconds(m.Seconds)
			}
			matches.add(nameOf(result), cells(format.Count(m.Completed), format.Count(m.CutShort), length))
		}
	}
	p.addTable("Relay", relays)
	p.addTable("Matchmaking", queues)
	p.addTable("Matches", matches)
}

func addClasses(p *Page, results []runs.Result) {
	if len(results) != 1 || results[0].LeftBehind == nil && len(results[0].UsageByClass) < 2 {
		return
	}
	result := results[0]
	t := newTable(words("Class"), usageColumns(), figures("Left behind", "alarms", "stored"))
	for _, class := range sortedKeys(result.UsageByClass) {
		behind := blanks(2)
		if left, known := result.LeftBehind[class]; known {
			behind = cells(format.Count(left.PendingAlarms), humanize.Bytes(uint64(left.StoredBytes)))
		}
		t.add(cells(class), usageCells(new(result.UsageByClass[class])), behind)
	}
	p.addTable("Usage by class", t)
}

func addWorker(p *Page, run *runs.Run) {
	var items []string
	if names := run.Target.StandIns; len(names) > 0 {
		items = append(items, "Local stand-ins: "+listBindings(names))
	}
	if names := run.Target.Unavailable; len(names) > 0 {
		items = append(items, "Not available locally, and throws if used: "+listBindings(names))
	}
	for _, result := range run.Results {
		for _, cron := range result.Crons {
			if line := describeCron(cron); line != "" {
				items = append(items, line)
			}
		}
	}
	items = append(items, describeWorker(run.Results)...)
	p.addItems("The Worker", items)
}

// describeWorker lists what the Worker did the most, over all the results.
func describeWorker(results []runs.Result) (items []string) {
	var all runs.Worker
	for _, result := range results {
		if result.Worker != nil {
			all = all.Plus(*result.Worker)
		}
	}
	for _, said := range []struct {
		verb   string
		counts map[string]int64
	}{
		{"Threw", all.Exceptions}, {"Printed", all.Console}, {"Was blocked", all.Blocked},
		{"Had no stand-in", byBinding(all.Unavailable)}, {"Mocked", byBinding(all.Mocked)},
	} {
		for _, text := range format.ByCount(said.counts)[:min(len(said.counts), mostListed)] {
			items = append(items, said.verb+" "+format.Count(said.counts[text])+" × "+text)
		}
	}
	if all.AnalyticsPoints > 0 {
		items = append(items, "Wrote "+format.Plural(all.AnalyticsPoints, "data point")+" to Analytics Engine")
	}
	return items
}

func listBindings(labels []string) string {
	var shown []string
	for _, label := range labels {
		shown = append(shown, withoutEcho(label))
	}
	return strings.Join(shown, "; ")
}

func byBinding(counts map[string]int64) map[string]int64 {
	shown := map[string]int64{}
	for label, count := range counts {
		shown[withoutEcho(label)] += count
	}
	return shown
}

// withoutEcho names a binding once where its kind and its name are the same, as in "AI AI".
func withoutEcho(label string) string {
	if words := strings.SplitN(label, " ", 3); len(words) > 1 && words[0] == words[1] {
		return strings.Join(words[1:], " ")
	}
	return label
}

// describeCron is empty for a cron that has no part in a result.
func describeCron(cron runs.Cron) string {
	fired := fmt.Sprintf("The cron %q fired %s during play.", cron.Schedule, format.Plural(cron.Fired, "time"))
	if cron.Fired == 0 {
		fired = fmt.Sprintf("The cron %q was not due during play.", cron.Schedule)
	}
	switch {
	case cron.NotPriced != "":
		return fmt.Sprintf("%s It is not in a month's bill: %s", fired, cron.NotPriced)
	case cron.Each != nil:
		return fmt.Sprintf("%s A month's bill has it %s times, each as it ran after the play, on that little data",
			fired, format.Number(cron.PerMonth))
	case cron.Fired > 0:
		return strings.TrimSuffix(fired, ".")
	}
	return ""
}
