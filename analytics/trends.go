package analytics

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// A jump is a day that costs so many times the usual, and so much more, where the usual is the median of the week before.
const (
	jumpFactor, leastJumpUSD    = 3, 1
	baselineDays, leastBaseline = 7, 3
	yearAndMonth                = "2006-01"
)

// trends compares a report with other days, which come from the history.
type trends struct {
	query   Query
	read    map[time.Time]dayEntry
	archive *archive
}

// wholeDays returns the days of a period that are known in full.
func (t trends) wholeDays(p period) ([]dayEntry, error) {
	var days []dayEntry
	for _, covered := range p.days() {
		day := t.read[covered.since]
		if !day.covered.isWholeDay() {
			stored, err := t.archive.load(covered.since)
			if err != nil {
				return nil, err
			}
			if stored == nil {
				continue
			}
			day = entryOf(stored, covered, t.query.Prices)
		}
		days = append(days, day)
	}
	return days, nil
}

func (t trends) addTo(report *Report) (err error) {
	if report.Previous, err = t.previous(); err != nil {
		return err
	}
	if report.Forecast, err = t.forecast(); err != nil {
		return err
	}
	before, err := t.wholeDays(period{midnight(t.query.Since).AddDate(0, 0, -baselineDays), midnight(t.query.Since)})
	report.Findings = append(report.Findings, t.jumps(before)...)
	return err
}

// knownThroughout divides the bill's other products into those known on all the days, and the rest.
// A product that is known on only some days would pass for a change in what was used.
func (t trends) knownThroughout(days []dayEntry) (known, without []cloudflare.ProductDataset) {
	for _, product := range billedProducts(t.query) {
		if slices.ContainsFunc(days, func(day dayEntry) bool { return !day.products.knows(product) }) {
			without = append(without, product)
		} else {
			known = append(known, product)
		}
	}
	return known, without
}

// previous is nil unless the report is of one month, and both months' rooms are known in full, on the same meters.
func (t trends) previous() (*Previous, error) {
	month := monthOf(t.query.Since)
	if !month.since.Equal(t.query.Since) || !month.until.Equal(t.query.Until) {
		return nil, nil
	}
	before := monthOf(month.since.Add(-dayLength))
	days, err := t.wholeDays(period{before.since, month.until})
	if err != nil || len(days) < len(before.days())+len(month.days()) ||
		slices.ContainsFunc(days, func(day dayEntry) bool { return !slices.Equal(day.missing, days[0].missing) }) {
		return nil, err
	}
	products, without := t.knownThroughout(days)
	earlier := t.query.Prices.Bill(sum(days[:len(before.days())], products)).TotalUSD
	later := t.query.Prices.Bill(sum(days[len(before.days()):], products)).TotalUSD
	return &Previous{
		Month: before.since.Format(yearAndMonth), TotalUSD: earlier, ChangeUSD: later - earlier,
		Without: nameProducts(without),
	}, nil
}

func (t trends) forecast() (*Forecast, error) {
	month := monthOf(t.query.Now)
	days, err := t.wholeDays(period{month.since, midnight(t.query.Now.Add(-lag))})
	if err != nil || len(days) == 0 {
		return nil, err
	}
	forecast := &Forecast{Month: month.since.Format(yearAndMonth), KnownDays: len(days)}
	daysInMonth := float64(len(month.days()))
	usage := sum(days, nil).Times(daysInMonth / float64(len(days)))
	var without []cloudflare.ProductDataset
	// Each product is scaled by the days on which it is known.
	for _, product := range billedProducts(t.query) {
		var used estimator.Usage
		var known float64
		for _, day := range days {
			if day.products.knows(product) {
				used = used.Plus(day.products[product.Dataset].usage)
				known++
			}
		}
		if known == 0 {
			without = append(without, product)
			continue
		}
		usage = usage.Plus(used.Times(daysInMonth / known))
	}
	bill := t.query.Prices.Bill(usage)
	forecast.UnroundedUSD, forecast.TotalUSD = bill.UnroundedUSD, bill.TotalUSD
	forecast.Without = nameProducts(without)
	return forecast, nil
}

func sum(days []dayEntry, products []cloudflare.ProductDataset) (usage estimator.Usage) {
	for _, day := range days {
		usage = usage.Plus(day.with(products))
	}
	return usage
}

// jumps finds each run of days that cost far more than those before it.
func (t trends) jumps(before []dayEntry) []runs.Finding {
	products, _ := t.knownThroughout(slices.AppendSeq(slices.Clone(before), maps.Values(t.read)))
	var usual []float64
	for _, day := range before {
		usual = append(usual, t.query.Prices.ListCost(day.with(products)))
	}
	var found []runs.Finding
	var current *jump
	for _, asked := range (period{t.query.Since, t.query.Until}).days() {
		day, known := t.read[midnight(asked.since)]
		if !known {
			continue
		}
		week := slices.Sorted(slices.Values(usual[max(0, len(usual)-baselineDays):]))
		usd := t.query.Prices.ListCost(day.with(products))
		share := day.covered.seconds() / dayLength.Seconds()
		// Play is uneven over a day, so part of one is held to a whole day's usual cost, unless a jump is under way.
		bar := 1.0
		if current != nil {
			bar = share
		}
		if len(week) >= leastBaseline && usd >= bar*max(jumpFactor*week[len(week)/2], week[len(week)/2]+leastJumpUSD) {
			if current == nil {
				current = &jump{date: midnight(asked.since), usualUSD: week[len(week)/2]}
			}
			current.usd, current.days = current.usd+usd, current.days+share
			current.usage = current.usage.Plus(day.with(products))
			continue
		}
		if current != nil {
			found, current = append(found, current.finding(t.query.Prices)), nil
		}
		if share == 1 {
			usual = append(usual, usd)
		}
	}
	if current != nil {
		current.ongoing = true
		found = append(found, current.finding(t.query.Prices))
	}
	return found
}

type jump struct {
	date                time.Time
	usualUSD, usd, days float64
	usage               estimator.Usage
	ongoing             bool
}

func (j jump) finding(prices estimator.Prices) runs.Finding {
	warning := runs.Finding{Code: finding.UsageJump.Code, Severity: runs.SeverityWarning, CostUSD: j.usd - j.usualUSD*j.days}
	if j.ongoing {
		warning.MonthlyUSD = warning.CostUSD / j.days * estimator.DaysInMonth
	}
	dearest := slices.MaxFunc(prices.Charges(j.usage), func(a, b estimator.Charge) int {
		return cmp.Compare(a.ListUSD, b.ListUSD)
	})
	warning.Message = fmt.Sprintf("The total jumped on %s from %s a day to %s a day (%s). Its dearest meter: %s. "+
		"Unless there were more players, see which class or product grew and what was deployed that day: "+
		"many objects that each wake often look normal one by one.",
		j.date.Format(time.DateOnly), format.USD(j.usualUSD), format.USD(j.usd/j.days), money(warning, "if it goes on"),
		dearest.Label)
	return warning
}
