package analytics

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/history"
)

// productDay is what the whole account used of D1, Workers KV, R2 and Queues on one day.
// A dataset that is not known has no entry.
type productDay map[cloudflare.Dataset]productUsage

type productUsage struct {
	usage estimator.Usage
	// unpriced is what the price list has no meter for, in requests or GB-months.
	unpriced float64
	// hasReading is false if the dataset had no row. For storage, gb is then not known.
	hasReading bool
	gb         float64
}

func productsOf(day *history.Day, covered period) productDay {
	products := productDay{}
	for _, product := range cloudflare.ProductDatasets {
		if figures, known := day.Products[product.Dataset]; known {
			used := productUsage{hasReading: len(figures) > 0}
			used.usage, used.unpriced = product.Usage(figures, covered.seconds()/monthOf(day.Date).seconds())
			if product.IsStorage {
				for _, bytes := range figures {
					used.gb += bytes / bytesInGB
				}
			}
			products[product.Dataset] = used
		}
	}
	return products
}

func (d productDay) knows(product cloudflare.ProductDataset) bool {
	_, known := d[product.Dataset]
	return known
}

func (d productDay) sum(products []cloudflare.ProductDataset) (usage estimator.Usage) {
	for _, product := range products {
		usage = usage.Plus(d[product.Dataset].usage)
	}
	return usage
}

func (d productDay) missing() []cloudflare.ProductDataset {
	return slices.DeleteFunc(slices.Clone(cloudflare.ProductDatasets), d.knows)
}

// nameProducts lists datasets for a sentence. It is empty for none.
func nameProducts(products []cloudflare.ProductDataset) string {
	if len(products) == len(cloudflare.ProductDatasets) {
		return "D1, Workers KV, R2 and Queues"
	}
	var names []string
	for _, product := range products {
		names = append(names, product.Name)
	}
	return strings.Join(names, ", ")
}

// billedProducts are the datasets that belong in the bill of the query's scope. They do not say which Worker
// used what, so only the whole account's bill has them.
func billedProducts(query Query) []cloudflare.ProductDataset {
	if scopeOf(query).isAccount() {
		return cloudflare.ProductDatasets
	}
	return nil
}

func isProductMeter(meter estimator.Meter) bool { return billedOn(cloudflare.ProductDatasets, meter) }

// billedOn says whether any of the datasets is billed on a meter.
func billedOn(products []cloudflare.ProductDataset, meter estimator.Meter) bool {
	return slices.ContainsFunc(products, func(product cloudflare.ProductDataset) bool {
		return slices.Contains(product.Meters, meter)
	})
}

// isUnread says whether a meter's zero only means that nothing is known of it.
func (l *ledger) isUnread(charge estimator.Charge) bool {
	isMissing := func(day dayEntry) bool {
		return slices.Contains(day.missing, charge.Meter) || billedOn(day.products.missing(), charge.Meter)
	}
	isLogs := charge.Meter == estimator.MeterLogs || charge.Meter == estimator.MeterLogsStored
	return charge.Quantity == 0 && (isLogs || len(l.datesWhere(isMissing)) > 0)
}

// addProducts sets the other products beside a priced report, and takes from it the meters that are not known.
func (l *ledger) addProducts(report *Report) {
	prices := l.query.Prices
	var own, products estimator.Usage
	for _, day := range l.inOrder() {
		own = own.Plus(day.usage)
		products = products.Plus(day.products.sum(cloudflare.ProductDatasets))
	}
	with := prices.Bill(own.Plus(products))
	other := &OtherProducts{
		InBill: report.WholeAccount, CostUSD: prices.ListCost(products),
		AddedUSD: with.TotalUSD - prices.Bill(own).TotalUSD, TotalUSD: with.TotalUSD,
	}
	for _, line := range with.Lines {
		if isProductMeter(line.Meter) && !l.isUnread(line.Charge) {
			other.Lines = append(other.Lines, line)
		}
	}
	if len(other.Lines) > 0 {
		report.OtherProducts = other
	}
	isLeftOut := func(charge estimator.Charge) bool {
		return l.isUnread(charge) || isProductMeter(charge.Meter) && !report.WholeAccount
	}
	report.ByMeter = slices.DeleteFunc(report.ByMeter, isLeftOut)
	report.Bill.Lines = slices.DeleteFunc(report.Bill.Lines, func(line estimator.Line) bool {
		// The bill has always had a line for each meter of the rooms and the Worker, and each keeps its position.
		product := line.Meter.Product()
		return product != "Durable Objects" && product != "Workers" && isLeftOut(line.Charge)
	})
}

// unpricedWords name what a dataset may hold that the price list has no meter for.
var unpricedWords = map[cloudflare.Dataset]string{
	cloudflare.WorkersKVActions: "the account's Workers KV requests of a kind that has no price (%s)",
	cloudflare.R2Actions:        "the account's R2 requests of a kind or a storage class that has no price (%s)",
	cloudflare.R2Storage:        "what the account stores in R2 outside Standard storage (%s GB-months)",
}

// notPriced names all that an account's report leaves out by design.
func (l *ledger) notPriced() []string {
	names := []string{"logs and traces"}
	for _, product := range cloudflare.ProductDatasets {
		var unpriced float64
		for _, day := range l.inOrder() {
			unpriced += day.products[product.Dataset].unpriced
		}
		if words := unpricedWords[product.Dataset]; words != "" && unpriced > 0 {
			quantity := format.Either(product.IsStorage, format.Number(unpriced), format.Count(unpriced))
			names = append(names, fmt.Sprintf(words, quantity))
		}
	}
	return append(names, "any other product, such as Workers AI, Containers or Analytics Engine", "tax")
}

// guessLogs works out what logs would add if each invocation wrote one. A message on an accept()ed socket writes none.
func (l *ledger) guessLogs(report *Report) *LogsGuess {
	events := report.Usage.WorkerRequests + report.Usage.Requests + report.Usage.MessagesIn
	for _, room := range l.rooms {
		events -= room.accepted
	}
	if events <= 0 {
		return nil
	}
	prices := l.query.Prices
	logged := prices.SizeLogs(estimator.Usage{LogEvents: events})
	return &LogsGuess{
		Events: events, Bytes: math.Round(logged.LogGB * bytesInGB / events),
		AddedUSD: prices.Bill(logged).TotalUSD - prices.PlanUSD,
	}
}
