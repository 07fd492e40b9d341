package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// addProducts shows what the leading result used of products other than its rooms and its Worker.
func addProducts(p *Page, run *runs.Run) {
	if len(run.Results) == 0 {
		return
	}
	result := leading(run.Results)
	t := newTable(words("Meter"), figures("", "Quantity"), words("Unit"), figures("", "List cost of 1,000 such runs"))
	for _, charge := range result.CostByMeter {
		if product := charge.Meter.Product(); product != "Durable Objects" && product != "Workers" {
			t.add(cells(charge.Label, quantityOf(charge), charge.Unit, forAThousand(charge.ListUSD)))
		}
	}
	var notes []string
	if result.Usage != nil && result.Usage.LogEvents > 0 {
		notes = append(notes, fmt.Sprintf("%s, each taken to be %s bytes. --log-bytes sets that size.",
			format.Plural(result.Usage.LogEvents, "log"), format.Count(run.PriceList().LogBytes)))
	}
	p.addTable("Other products, in "+result.Name, t, notes...)
}

// quantityOf writes a run's counts as whole numbers, and its sizes as they are.
func quantityOf(charge estimator.Charge) string {
	if strings.HasPrefix(charge.Unit, "GB") {
		return format.Number(charge.Quantity)
	}
	return format.Count(charge.Quantity)
}

// inSentence is a meter's label as it stands in the middle of a sentence, where a product keeps its capitals.
func inSentence(meter estimator.Meter, label string) string {
	if meter == estimator.MeterStored {
		return label
	}
	if strings.HasPrefix(label, meter.Product()+" ") {
		return label
	}
	return strings.ToLower(label)
}

func describeNotPriced(names []string) string {
	return "Not priced: " + strings.Join(names, "; ") + "."
}

// notPricedNotes is one note that has each name once, or none if there are no names.
func notPricedNotes(names []string) []string {
	var distinct []string
	for _, name := range names {
		if !slices.Contains(distinct, name) {
			distinct = append(distinct, name)
		}
	}
	if len(distinct) == 0 {
		return nil
	}
	return []string{describeNotPriced(distinct)}
}

// describeLogSizes is empty unless the assumed size of a log moves the bill.
func describeLogSizes(e estimator.Estimate) []string {
	if len(e.LogSizes) == 0 {
		return nil
	}
	var others []string
	for _, size := range e.LogSizes {
		others = append(others, fmt.Sprintf("%s at %g KB", format.USD(size.UnroundedUSD), size.Bytes/1000))
	}
	return []string{fmt.Sprintf(
		"A log is assumed to be %g KB. Before rounding, the month is %s; give the true size with --log-bytes.",
		e.LogBytes/1000, strings.Join(others, " and "))}
}
