package record

import (
	"cmp"
	"context"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/pricing"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/meter"
)

// marker takes the marks of a runtime on a fast clock. It leaves out what an object's timers did after Cloudflare
// would have evicted it, since the object runs on here.
type marker struct {
	site    target.Site
	started time.Time
	// err is the first failure to read the meter.
	err error

	evicted map[string]bool
	// latest has each entry as it was last read, and unbilled how much of it is left out.
	latest, unbilled map[meter.Account]meter.Entry
}

func newMarker(site target.Site) marker {
	return marker{
		site: site, started: time.Now(), evicted: map[string]bool{},
		latest: map[meter.Account]meter.Entry{}, unbilled: map[meter.Account]meter.Entry{},
	}
}

func (m *marker) seconds(at time.Time) float64 { return at.Sub(m.started).Seconds() }

func (m *marker) mark(ctx context.Context) pricing.Mark {
	entries := m.read(ctx)
	mark := m.storedAt(m.site.Meter().Totals().At)
	mark.Entries = entries
	return mark
}

// setEvicted says whether an object would be out of memory from now on.
func (m *marker) setEvicted(ctx context.Context, id string, evicted bool) {
	m.read(ctx)
	m.evicted[id] = evicted
}

func (m *marker) read(ctx context.Context) (billed []meter.Entry) {
	m.err = cmp.Or(m.err, m.site.Meter().Drain(ctx))
	for _, entry := range m.site.Entries() {
		// The window has priced the crons.
		if entry.Root == meter.RootCron {
			continue
		}
		unbilled := m.unbilled[entry.Account]
		if m.evicted[entry.Object] || m.evicted[entry.Root] {
			last := m.latest[entry.Account]
			unbilled.Usage = unbilled.Usage.Plus(entry.Usage.Minus(last.Usage))
			unbilled.Wakes += entry.Wakes - last.Wakes
			m.unbilled[entry.Account] = unbilled
		}
		m.latest[entry.Account] = entry
		entry.Usage = entry.Usage.Minus(unbilled.Usage)
		entry.Wakes -= unbilled.Wakes
		billed = append(billed, entry)
	}
	return billed
}

// storedAt returns a mark that has only what is stored.
func (m *marker) storedAt(now time.Time) pricing.Mark {
	mark := pricing.Mark{Seconds: m.seconds(now)}
	for _, database := range m.site.FastRuntime().Databases() {
		stored := pricing.Stored{
			Quantity: "storedGb", Name: database.Class, Object: database.ID, Bytes: float64(database.Bytes),
		}
		if database.KeyValue {
			stored.Quantity = "kvStoredGb"
		}
		mark.Stored = append(mark.Stored, stored)
	}
	var held estimator.Usage
	if platform := m.site.Platform(); platform != nil {
		held = platform.Stored()
	}
	const gb = 1e9
	for _, stored := range []pricing.Stored{
		{Quantity: "d1StoredGb", Name: "D1", Bytes: held.D1StoredGB * gb},
		{Quantity: "workersKvStoredGb", Name: "Workers KV", Bytes: held.WorkersKVStoredGB * gb},
		{Quantity: "r2StoredGb", Name: "R2", Bytes: held.R2StoredGB * gb},
	} {
		if stored.Bytes > 0 {
			mark.Stored = append(mark.Stored, stored)
		}
	}
	return mark
}
