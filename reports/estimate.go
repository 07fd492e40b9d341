package reports

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/view/curve"
)

// Estimate lays out a month's bill.
func Estimate(e estimator.Estimate) Page {
	p := Page{
		title:   "Roomscope estimate: " + format.USD(e.TotalUSD) + " a month",
		summary: []string{"An estimate for the paid plan at the prices of " + e.PricesAsOf + ", not an invoice."},
	}
	if unrounded := format.USD(e.UnroundedUSD); unrounded != format.USD(e.TotalUSD) {
		p.title += " as Cloudflare bills it, " + unrounded + " before rounding"
	}
	if e.Basis != "" {
		p.summary = append(p.summary, e.Basis)
	}
	p.summary = append(p.summary, describeTwelfthMonth(e)...)
	if r := e.RangeUSD; r != nil && format.USD(r[0]) != format.USD(r[1]) {
		p.summary = append(p.summary, fmt.Sprintf("From %s to %s before rounding, by the run's cheapest and dearest room.", format.USD(r[0]), format.USD(r[1])))
	}
	if m := e.Match; m != nil {
		p.summary = append(p.summary, fmt.Sprintf("At list price a thousand matches cost %s, and a thousand player-hours %s.",
			forAThousand(m.ListUSD), forAThousand(m.PlayerHourUSD)))
	}
	p.summary = append(p.summary, describeLogSizes(e)...)
	p.summary = append(p.summary, describeFreePlan(e.FreePlan)+describeDroppedLogs(e.FreePlan), describeNotPriced(e.NotPriced))
	p.addItems("Warnings", e.Warnings)
	p.addTable("The bill", billTable(e.Bill), describeRounding(e.Bill))
	addLines(&p, e)
	p.addCharts("Charts", billCharts(e))
	addLevers(&p, e, len(e.Levers))
	addChoices(&p, e)
	addHosts(&p, e)
	p.addItems("Assumptions", e.Assumptions)
	return p
}

func describeFreePlan(free estimator.FreePlan) string {
	text := format.Either(free.Fits, "It fits the Free plan.", "It does not fit the Free plan.")
	if free.OnlyAtFirst {
		text = "It fits the Free plan in the first month, and not in the twelfth."
	}
	label := inSentence(free.First, free.Label)
	if free.First == estimator.MeterRequests {
		// The bill counts 20 messages as one request, so its table would seem to fit.
		label += ", with each message counted as one,"
	}
	switch {
	case free.Unavailable:
		return text + " That plan has no " + label + "."
	case free.MatchesPerDay != nil && *free.MatchesPerDay == 0:
		return fmt.Sprintf("%s The limit on %s goes first, at under one match a day.", text, label)
	case free.MatchesPerDay != nil:
		matches := format.Plural(*free.MatchesPerDay, "match")
		return fmt.Sprintf("%s The limit on %s goes first, at %s a day.", text, label, matches)
	case free.Label != "":
		return fmt.Sprintf("%s The limit on %s goes first: this uses %s of it.", text, label, format.Percent(free.Share))
	}
	return text
}

func describeDroppedLogs(free estimator.FreePlan) string {
	if free.LogsDropped == 0 {
		return ""
	}
	return " That plan would drop " + format.Percent(free.LogsDropped) + " of the logs, which stops nothing."
}

func describeRounding(bill estimator.Bill) string {
	for _, line := range bill.Lines {
		if line.Quantity > 0 && line.Meter.Product() == "R2" {
			return "Each Durable Object and R2 meter's excess is rounded up to the next million."
		}
	}
	return "Each Durable Object meter's excess is rounded up to the next million."
}

func billTable(bill estimator.Bill) *table {
	t := newTable(words("Meter"), figures("", "Quantity"), words("Unit"), figures("", "Included", "Price", "Unrounded", "Billed"))
	t.add(cells("The plan", "", "", "", "", format.USD(bill.PlanUSD), format.USD(bill.PlanUSD)))
	for _, line := range bill.Lines {
		if line.Quantity > 0 {
			per := strings.TrimSpace(strings.NewReplacer("1 M", "million", "1 ", "unit").Replace(humanize.SIWithDigits(line.Per, 0, "")))
			if line.Per == 1 {
				per = strings.TrimSuffix(line.Unit, "s")
			}
			t.add(cells(line.Label, format.Number(line.Quantity), line.Unit, format.Count(line.Included),
				format.Price(line.PriceUSD)+"/"+per, format.USD(line.UnroundedUSD), format.USD(line.USD)))
		}
	}
	t.add(cells("Total", "", "", "", "", format.USD(bill.UnroundedUSD), format.USD(bill.TotalUSD)))
	return t
}

func addChoices(p *Page, e estimator.Estimate) {
	modes := newTable(words("Mode"), figures("", "Unrounded", "Billed"))
	crossing := "Ticking is never cheaper than event mode for this game."
	for _, mode := range e.Modes {
		modes.add(cells(mode.Name, format.USD(mode.UnroundedUSD), format.USD(mode.TotalUSD)))
	}
	if moves := e.TickingCheaperAt; moves != nil {
		crossing = "At list price, ticking is cheaper than event mode from " + format.Number(*moves) + " moves a minute for each player."
	}
	p.addTable("The same game in each mode", modes, crossing)

	strategies := newTable(words("Strategy"), figures("", "Unrounded", "Billed", "An alert can be late by"))
	for _, s := range e.Strategies {
		strategies.add(cells(s.Name, format.USD(s.UnroundedUSD), format.USD(s.TotalUSD), format.Seconds(s.StalenessSeconds)))
	}
	p.addTable("Ways to keep worlds up to date", strategies)
}

func addHosts(p *Page, e estimator.Estimate) {
	if e.Match == nil {
		return
	}
	t := newTable(words("Host"), figures("", "A month"), words("Cheaper than Cloudflare, in matches a day"))
	for _, host := range e.Hosts {
		t.add(cells(host.Name, format.USD(host.USD), curve.BreakEven(host)))
	}
	p.addTable("Other ways to host", t, "Sized for a peak of "+format.Plural(e.Match.PeakPlayers, "player")+". The work of running a server is not priced.")
}
