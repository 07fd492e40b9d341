package history

import (
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare"
)

// Day is what was used on one UTC day, in Cloudflare's own units, so that it can be priced anew.
type Day struct {
	Date time.Time
	// Final says that the day is complete, and was read long enough after its end to change no more.
	Final bool
	Shared
	Rooms []*RoomDay
}

// Shared is the part of a day that belongs to no room.
type Shared struct {
	Namespaces map[string]Namespace `json:"namespaces"`
	// Workers are by name.
	Workers       map[string]Worker `json:"workers"`
	KVStoredBytes float64           `json:"kvStoredBytes,omitempty"`
	// Missing has the meters that Cloudflare would not give.
	Missing []estimator.Meter `json:"missing,omitempty"`
	// FromSample says that Cloudflare scaled some room's requests up from a sample.
	FromSample bool `json:"fromSample,omitempty"`
	// Products is absent from the days that the first release collected.
	Products Products `json:"products,omitempty"`
}

// Products is what the whole account used of D1, Workers KV, R2 and Queues, whatever the day's scope.
// A dataset without an entry was not collected, and one with an empty entry was not used.
type Products map[cloudflare.Dataset]cloudflare.Figures

// Namespace is one class as it was that day. It is kept because a deleted one is no longer listed.
type Namespace struct {
	Worker   string `json:"worker,omitempty"`
	Class    string `json:"class,omitempty"`
	KeyValue bool   `json:"keyValue,omitempty"`
	// StoredBytes is the day's peak, or nil without a reading.
	StoredBytes *float64 `json:"storedBytes,omitempty"`
	// Preview names its preview deployment, and is empty in production. It is nil where that is not known:
	// for a namespace that was not listed, and in the days that the first release collected.
	Preview *string `json:"preview,omitempty"`
}

// IsSQLite is false for a namespace that was never listed, whose backend is not known.
func (n Namespace) IsSQLite() bool { return n.Class != "" && !n.KeyValue }

// Worker is what the Worker in front used.
type Worker struct {
	Requests float64 `json:"requests"`
	CPUMs    float64 `json:"cpuMs"`
}

// RoomDay is what one room used on one day.
type RoomDay struct {
	NamespaceID, ObjectID, Name string
	// Counts are stored whole, but for Fetches, which no report uses.
	cloudflare.Counts

	// SpansRead says that all its spans without a connection were read, so that what follows is whole.
	SpansRead                                           bool
	AloneSeconds, AloneRowsWritten, LongestAloneSeconds float64
	// The first and last stretches alone are kept to be joined across midnight.
	FirstAlone, LastAlone Stretch
}

// Stretch is a row of five-minute spans, between two Unix times, and the awake time in them.
type Stretch struct {
	Start, End   int64
	AwakeSeconds float64
}

// columns are in the order of the rooms table, after its day.
func (r *RoomDay) columns() []any {
	return []any{
		&r.NamespaceID, &r.ObjectID, &r.Name, &r.AwakeSeconds, &r.GBSeconds, &r.CPUSeconds, &r.Requests, &r.Alarms,
		&r.HibernatedMessages, &r.AcceptedMessages, &r.MessagesOut, &r.RowsRead, &r.RowsWritten,
		&r.KVReadUnits, &r.KVWriteUnits, &r.KVDeletes, &r.MostConnections, &r.Sampled,
		&r.SpansRead, &r.AloneSeconds, &r.AloneRowsWritten, &r.LongestAloneSeconds,
		&r.FirstAlone.Start, &r.FirstAlone.End, &r.FirstAlone.AwakeSeconds,
		&r.LastAlone.Start, &r.LastAlone.End, &r.LastAlone.AwakeSeconds,
	}
}
