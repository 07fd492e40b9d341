package record

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/pricing"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// marker takes the marks of a runtime on a fast clock. It leaves out what an object's timers did after Cloudflare
// would have evicted it, since the object runs on here.
type marker struct {
	site    target.Site
	started time.Time
	// err is the first failure to read the meter.
	err error

	// expiring has the values in KV that had a time to go, as last read.
	expiring []workerd.Expiring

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
	kvBytes := math.Round(held.WorkersKVStoredGB*gb) - m.expiredBytes(now)
	for _, stored := range []pricing.Stored{
		{Quantity: "d1StoredGb", Name: "D1", Bytes: held.D1StoredGB * gb},
		{Quantity: "workersKvStoredGb", Name: "Workers KV", Bytes: kvBytes},
		{Quantity: "r2StoredGb", Name: "R2", Bytes: held.R2StoredGB * gb},
	} {
		if stored.Bytes > 0 {
			mark.Stored = append(mark.Stored, stored)
		}
	}
	return mark
}

// expiredBytes is how much of what KV's simulator holds would be gone on Cloudflare.
func (m *marker) expiredBytes(now time.Time) (bytes float64) {
	// A read fails if it falls within a write. The last one then stands.
	if expiring, err := m.site.FastRuntime().ExpiringValues(); err == nil {
		m.expiring = expiring
	}
	for _, value := range m.expiring {
		if !value.At.After(now) {
			bytes += float64(value.Bytes)
		}
	}
	return bytes
}

// awaitsExpiry reports whether a value in KV has yet to reach its time.
func (m *marker) awaitsExpiry(now time.Time) bool {
	return slices.ContainsFunc(m.expiring, func(value workerd.Expiring) bool { return value.At.After(now) })
}

// markAt returns the last of some marks that is within a share of the time that they span.
func markAt(marks []pricing.Mark, share float64) (found pricing.Mark) {
	span := marks[len(marks)-1].Seconds - marks[0].Seconds
	for _, mark := range marks {
		if mark.Seconds-marks[0].Seconds <= share*span {
			found = mark
		}
	}
	return found
}
