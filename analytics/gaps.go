package analytics

import (
	"fmt"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/internal/format"
)

// gaps are sentences that say what a report lacks.
type gaps []string

func (g *gaps) add(text string, args ...any) { *g = append(*g, fmt.Sprintf(text, args...)) }

const wholeDaysOnly = "the history has only whole days, and Cloudflare no longer has the hours; start and end the period on a date"

func (g *gaps) addPeriod(l *ledger, archive *archive) {
	var lost []time.Time
	whole := period{l.query.Since, l.query.Until}
	for _, asked := range whole.days() {
		if day, known := l.days[midnight(asked.since)]; !known && archive.holds(asked) {
			g.add("The totals leave out %s: %s.", asked.since.Format(time.DateOnly), wholeDaysOnly)
		} else if !known {
			lost = append(lost, midnight(asked.since))
		} else if day.covered.since.After(asked.since) {
			g.add("The day is partial before %s: that is past Cloudflare's retention.", moment(day.covered.since))
		}
	}
	if len(lost) > 0 {
		g.add("No data for %s, so the totals are partial: that is past Cloudflare's retention and not in the history. "+
			"Run rooms-report --collect daily to keep such days.", listDates(lost))
	}
	if l.query.Now.Sub(l.query.Until) < lag {
		g.add("Usage since %s is still arriving, and a connection counts as a request only once it closes.", moment(l.query.Now.Add(-lag)))
	}
	if len(l.rooms) == 0 {
		g.add("Cloudflare shows no rooms in this period. That does not prove that none ran: data lags by minutes, and a deleted Worker's cannot be read.")
	}
	if whole.seconds() > 31*dayLength.Seconds() {
		g.add("The period is longer than a month, and the bill takes off only one month's allowances.")
	}
}

func (g *gaps) addMeters(l *ledger) {
	for _, charge := range l.query.Prices.Charges(estimator.Usage{}) {
		if dates := l.datesMissing(charge.Meter); len(dates) > 0 {
			g.add("%s: Cloudflare gives no figure for %s, so the totals and the bill leave that out.", charge.Label, listDates(dates))
		}
	}
	if dates := l.datesWhere(func(day dayEntry) bool { return day.storageUnread }); len(dates) > 0 {
		g.add("Storage is partial: a namespace that holds data has no reading for %s.", listDates(dates))
	}
	for _, namespace := range l.namespaces {
		if namespace.KeyValue && !scopeOf(l.query).isAccount() {
			g.add("Key-value storage is left out: Cloudflare gives it only for the whole account.")
			break
		}
	}
}

// addProducts has one sentence for all the datasets that lack the same dates for the same reason.
func (g *gaps) addProducts(lacks []*productLack) {
	type cause struct{ dates, why string }
	var causes []cause
	products := map[cause][]cloudflare.ProductDataset{}
	for _, lack := range lacks {
		slices.SortFunc(lack.dates, time.Time.Compare)
		key := cause{listDates(lack.dates), lack.why}
		if products[key] == nil {
			causes = append(causes, key)
		}
		products[key] = append(products[key], lack.product)
	}
	for _, key := range causes {
		g.add("%s: not known for %s, and left out: %s.", nameProducts(products[key]), key.dates, key.why)
	}
}

// addProductStorage names the days without a reading of a product that was written to, or held enough to cost cents.
func (g *gaps) addProductStorage(l *ledger) {
	const notableGB = 0.1
	writes := map[cloudflare.Dataset]func(estimator.Usage) float64{
		cloudflare.D1Storage:        func(u estimator.Usage) float64 { return u.D1RowsWritten },
		cloudflare.WorkersKVStorage: func(u estimator.Usage) float64 { return u.WorkersKVWrites },
		// Class A has listings too, which prove no storage.
		cloudflare.R2Storage: func(estimator.Usage) float64 { return 0 },
	}
	for _, product := range cloudflare.ProductDatasets {
		if !product.IsStorage {
			continue
		}
		var dates []time.Time
		var latestGB float64
		for _, day := range l.inOrder() {
			stored, known := day.products[product.Dataset]
			written := writes[product.Dataset](day.products.sum(cloudflare.ProductDatasets))
			if stored.hasReading {
				latestGB = stored.gb
			} else if known && (written > 0 || latestGB >= notableGB) {
				dates = append(dates, midnight(day.covered.since))
			}
		}
		if len(dates) > 0 {
			g.add("%s may be partial: it was in use, and has no reading for %s.", product.Name, listDates(dates))
		}
	}
}

func (g *gaps) addRooms(l *ledger) {
	var unsampled, aloneUnknown, longestUnknown int
	for _, room := range l.rooms {
		switch {
		case !room.sampled:
			unsampled++
		case room.aloneUnknown:
			aloneUnknown++
		case room.longestUnknown:
			longestUnknown++
		}
	}
	if unsampled > 0 {
		g.add("Only requests have arrived for %s: awake time and rows are not known, and the cost is partial.", format.Plural(unsampled, "room"))
	}
	if aloneUnknown > 0 {
		g.add("Time alone is not known for %s, as a day has over %s spans without a connection; name a Worker or a namespace.",
			format.Plural(aloneUnknown, "room"), format.Count(mostSpans))
	}
	if longestUnknown > 0 {
		g.add("The longest stretch alone is not known for %s that went a whole day without a connection. Their total time alone is exact.",
			format.Plural(longestUnknown, "room"))
	}
}

func (g *gaps) addSource(source *live) {
	g.addProducts(source.products.lacks)
	if source.unlisted != nil {
		g.add("Classes and Workers are not known, nor which rooms are in previews (%v).", source.unlisted)
	}
	if source.unknownWorker != nil {
		g.add("Only the history is used: %v.", source.unknownWorker)
	}
	for _, id := range source.scope.namespaces {
		if source.unlisted == nil && source.namespaces[id].Class == "" {
			g.add("The account lists no namespace %s: it is mistyped or deleted.", format.Text(id))
		}
	}
	if source.nameless {
		g.add("Cloudflare gives this account no names for its rooms.")
	}
}
