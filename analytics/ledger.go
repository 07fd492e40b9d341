package analytics

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/internal/history"
)

// ledger adds up days, wherever they come from, into a report. It keeps a tally for each room, and no day's rows.
type ledger struct {
	query      Query
	days       map[time.Time]dayEntry
	rooms      []*tally
	byKey      map[roomKey]*tally
	namespaces map[string]history.Namespace
	fromSample bool
}

// dayEntry is the total of a day, or of the part of it that is known.
type dayEntry struct {
	covered period
	// usage and missing are of the rooms, their storage and the Worker in front.
	usage         estimator.Usage
	rooms         int
	missing       []estimator.Meter
	storageUnread bool
	products      productDay
}

// with is the day's usage together with that of some other products.
func (d dayEntry) with(products []cloudflare.ProductDataset) estimator.Usage {
	return d.usage.Plus(d.products.sum(products))
}

// class is a Durable Object class. One whose namespace is not listed has that namespace's id as its name.
// All of a class's previews count as one more class, so that a fault that they share is one finding.
type class struct {
	name, worker string
	preview      bool
}

func newLedger(query Query) *ledger {
	return &ledger{query: query, days: map[time.Time]dayEntry{}, byKey: map[roomKey]*tally{}, namespaces: map[string]history.Namespace{}}
}

func entryOf(day *history.Day, covered period, prices estimator.Prices) dayEntry {
	return dayEntry{
		covered: covered, usage: usageOfDay(day, covered, prices), rooms: len(day.Rooms), missing: day.Missing,
		products: productsOf(day, covered),
	}
}

// lacksStorage says whether a namespace has no reading though its rooms wrote rows, or it held enough to cost cents.
func (l *ledger) lacksStorage(day *history.Day) bool {
	const notableBytes = 0.1 * bytesInGB
	if slices.Contains(day.Missing, estimator.MeterStored) {
		return false
	}
	for id, namespace := range day.Namespaces {
		if before := l.namespaces[id].StoredBytes; namespace.StoredBytes == nil && before != nil && *before >= notableBytes {
			return true
		}
	}
	return slices.ContainsFunc(day.Rooms, func(room *history.RoomDay) bool {
		return room.RowsWritten > 0 && day.Namespaces[room.NamespaceID].StoredBytes == nil
	})
}

// add takes days in order, each once.
func (l *ledger) add(day *history.Day, covered period) {
	entry := entryOf(day, covered, l.query.Prices)
	entry.storageUnread = l.lacksStorage(day)
	l.days[day.Date] = entry
	l.fromSample = l.fromSample || day.FromSample
	for id, namespace := range day.Namespaces {
		namespace.StoredBytes = cmp.Or(namespace.StoredBytes, l.namespaces[id].StoredBytes)
		namespace.Preview = cmp.Or(namespace.Preview, l.namespaces[id].Preview)
		if l.namespaces[id].Class == "" || namespace.Class != "" {
			l.namespaces[id] = namespace
		}
	}
	for _, room := range day.Rooms {
		key := roomKey{room.NamespaceID, room.ObjectID}
		if l.byKey[key] == nil {
			l.byKey[key] = &tally{roomKey: key}
			l.rooms = append(l.rooms, l.byKey[key])
		}
		l.byKey[key].add(room, covered, usageOfRoom(day, room, l.query.Prices), l.query.Prices)
	}
}

func (l *ledger) classOf(room *tally) class {
	namespace := l.namespaces[room.namespaceID]
	return class{cmp.Or(namespace.Class, room.namespaceID), namespace.Worker, room.preview != ""}
}

func (l *ledger) knownSeconds() (seconds float64) {
	for _, day := range l.days {
		seconds += day.covered.seconds()
	}
	return seconds
}

// report builds the report. The caller adds the gaps, and the comparisons with other days.
func (l *ledger) report() *Report {
	query, prices := l.query, l.query.Prices
	report := &Report{
		Since: query.Since, Until: query.Until, Source: estimator.SourceCloudflare,
		Scope: scopeOf(query).String(), WholeAccount: scopeOf(query).isAccount(), Rooms: make([]Room, len(l.rooms)),
	}
	products := billedProducts(query)
	for _, asked := range (period{query.Since, query.Until}).days() {
		total := DayTotal{Date: asked.since.Format(time.DateOnly)}
		day, known := l.days[midnight(asked.since)]
		arriving := query.Now.Sub(asked.until) < lag
		usage := day.with(products)
		if known && (day.rooms > 0 || !arriving || usage != day.usage) {
			total.Usage, total.CostUSD = new(usage), new(prices.ListCost(usage))
		}
		if known && report.WholeAccount {
			total.NotCollected = nameProducts(day.products.missing())
		}
		lacksMeters := len(day.missing) > 0 || total.NotCollected != ""
		total.Partial = known && (arriving || !day.covered.isWholeDay() || lacksMeters)
		report.Usage = report.Usage.Plus(usage)
		report.ByDay = append(report.ByDay, total)
	}
	classes := map[class]ClassTotal{}
	var ofRooms estimator.Usage
	found := newFindings(query, l.knownSeconds())
	for i, room := range l.rooms {
		class := l.classOf(room)
		report.Rooms[i] = room.room(class, prices)
		report.Rooms[i].Flags = found.examine(room, class)
		report.AwakeHours += room.awakeSeconds / 3600
		total := classes[class]
		classes[class] = ClassTotal{
			Class: class.name, Worker: class.worker, Previews: class.preview,
			Rooms: total.Rooms + 1, Usage: total.Usage.Plus(room.usage),
		}
		ofRooms = ofRooms.Plus(room.usage)
	}
	report.ByClass, report.Findings = slices.Collect(maps.Values(classes)), found.list()
	report.price(prices)
	// A run's rooms have their own use of other products. An account's belongs to no room.
	report.CostUSD = prices.ListCost(ofRooms)
	l.addProducts(report)
	report.FromSample = l.fromSample
	report.Deployments = l.deployments()
	report.NotPriced = l.notPriced()
	report.Logs = l.guessLogs(report)
	return report
}

func (l *ledger) inOrder() []dayEntry {
	return slices.SortedFunc(maps.Values(l.days), func(a, b dayEntry) int {
		return a.covered.since.Compare(b.covered.since)
	})
}

func (l *ledger) datesWhere(holds func(dayEntry) bool) []time.Time {
	var dates []time.Time
	for date, day := range l.days {
		if holds(day) {
			dates = append(dates, date)
		}
	}
	slices.SortFunc(dates, time.Time.Compare)
	return dates
}

func (l *ledger) datesMissing(meter estimator.Meter) []time.Time {
	return l.datesWhere(func(day dayEntry) bool { return slices.Contains(day.missing, meter) })
}

const bytesInGB = 1e9

func usageOfRoom(day *history.Day, room *history.RoomDay, prices estimator.Prices) estimator.Usage {
	return room.Usage(cloudflare.Namespace{SQLite: day.Namespaces[room.NamespaceID].IsSQLite()}, prices)
}

// usageOfDay has every meter. Storage is the day's peak, held for the covered share of its calendar month.
func usageOfDay(day *history.Day, covered period, prices estimator.Prices) estimator.Usage {
	gbMonthsPerByte := covered.seconds() / monthOf(day.Date).seconds() / bytesInGB
	usage := estimator.Usage{Source: estimator.SourceCloudflare, KVStoredGB: day.KVStoredBytes * gbMonthsPerByte}
	for _, room := range day.Rooms {
		usage = usage.Plus(usageOfRoom(day, room, prices))
	}
	var storedBytes float64
	for _, namespace := range day.Namespaces {
		if namespace.StoredBytes != nil {
			storedBytes += *namespace.StoredBytes
		}
	}
	usage.StoredGB = storedBytes * gbMonthsPerByte
	// A fixed order gives the same last digit every time.
	for _, name := range slices.Sorted(maps.Keys(day.Workers)) {
		usage.WorkerRequests += day.Workers[name].Requests
		usage.WorkerCPUMs += day.Workers[name].CPUMs
	}
	return usage
}
