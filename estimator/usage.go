// Package estimator turns what rooms used into money. It is pure arithmetic,
// with no network and no clock, so that every figure can be checked by hand.
package estimator

import "iter"

// Source says where a figure comes from.
type Source string

// The places that usage can come from.
const (
	SourceLocal      Source = "local"
	SourceCloudflare Source = "cloudflare"
	SourceModel      Source = "model"
)

// Usage is what rooms, and the Worker in front of them, used. The local meter,
// Cloudflare's analytics and the game model all fill this one type.
type Usage struct {
	Source       Source  `json:"source,omitempty"`
	AwakeSeconds float64 `json:"awakeSeconds"`
	// Requests counts upgrades, HTTP requests, RPC calls and alarms.
	Requests float64 `json:"requests"`
	// Alarms is the part of Requests that were alarms.
	Alarms float64 `json:"alarms,omitempty"`
	// MessagesIn counts incoming WebSocket messages, before the 20:1 ratio.
	MessagesIn  float64 `json:"messagesIn"`
	RowsWritten float64 `json:"rowsWritten"`
	RowsRead    float64 `json:"rowsRead"`
	// StoredGB is SQLite storage, in GB held for a month.
	StoredGB float64 `json:"storedGb,omitempty"`

	// The older key-value backend is billed in units of 4 KB instead of rows.
	KVReadUnits  float64 `json:"kvReadUnits,omitempty"`
	KVWriteUnits float64 `json:"kvWriteUnits,omitempty"`
	KVDeletes    float64 `json:"kvDeletes,omitempty"`
	KVStoredGB   float64 `json:"kvStoredGb,omitempty"`

	// The Worker's meters belong to no room, so a room's usage leaves them out.
	WorkerRequests float64 `json:"workerRequests,omitempty"`
	WorkerCPUMs    float64 `json:"workerCpuMs,omitempty"`

	D1RowsRead    float64 `json:"d1RowsRead,omitempty"`
	D1RowsWritten float64 `json:"d1RowsWritten,omitempty"`
	D1StoredGB    float64 `json:"d1StoredGb,omitempty"`

	// Workers KV is a product of its own, not the key-value backend above. It counts keys, and a miss is a read.
	WorkersKVReads    float64 `json:"workersKvReads,omitempty"`
	WorkersKVWrites   float64 `json:"workersKvWrites,omitempty"`
	WorkersKVDeletes  float64 `json:"workersKvDeletes,omitempty"`
	WorkersKVLists    float64 `json:"workersKvLists,omitempty"`
	WorkersKVStoredGB float64 `json:"workersKvStoredGb,omitempty"`

	// R2ClassA counts changes and lists, and R2ClassB reads. Deletes are free.
	R2ClassA   float64 `json:"r2ClassA,omitempty"`
	R2ClassB   float64 `json:"r2ClassB,omitempty"`
	R2StoredGB float64 `json:"r2StoredGb,omitempty"`

	// QueueOperations counts each 64 KB that is written, read or deleted, so a message is usually three.
	QueueOperations float64 `json:"queueOperations,omitempty"`

	// Logs are billed by size. LogGB is the size of all of them, those in LogEvents included.
	// Where it is 0, each of LogEvents is taken to be Prices.LogBytes.
	LogEvents float64 `json:"logEvents,omitempty"`
	LogGB     float64 `json:"logGb,omitempty"`
}

func (u *Usage) quantities() [27]*float64 {
	return [...]*float64{
		&u.AwakeSeconds, &u.Requests, &u.Alarms, &u.MessagesIn, &u.RowsWritten, &u.RowsRead, &u.StoredGB,
		&u.KVReadUnits, &u.KVWriteUnits, &u.KVDeletes, &u.KVStoredGB, &u.WorkerRequests, &u.WorkerCPUMs,
		&u.D1RowsRead, &u.D1RowsWritten, &u.D1StoredGB,
		&u.WorkersKVReads, &u.WorkersKVWrites, &u.WorkersKVDeletes, &u.WorkersKVLists, &u.WorkersKVStoredGB,
		&u.R2ClassA, &u.R2ClassB, &u.R2StoredGB, &u.QueueOperations, &u.LogEvents, &u.LogGB,
	}
}

// quantityNames has the JSON names, in the order of quantities.
var quantityNames = [...]string{
	"awakeSeconds", "requests", "alarms", "messagesIn", "rowsWritten", "rowsRead", "storedGb",
	"kvReadUnits", "kvWriteUnits", "kvDeletes", "kvStoredGb", "workerRequests", "workerCpuMs",
	"d1RowsRead", "d1RowsWritten", "d1StoredGb",
	"workersKvReads", "workersKvWrites", "workersKvDeletes", "workersKvLists", "workersKvStoredGb",
	"r2ClassA", "r2ClassB", "r2StoredGb", "queueOperations", "logEvents", "logGb",
}

// Quantities yields each quantity that is not zero, under its JSON name.
func (u Usage) Quantities() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for i, quantity := range u.quantities() {
			if *quantity != 0 && !yield(quantityNames[i], *quantity) {
				return
			}
		}
	}
}

// Plus returns the sum of two usages.
func (u Usage) Plus(other Usage) Usage {
	theirs := other.quantities()
	for i, quantity := range u.quantities() {
		*quantity += *theirs[i]
	}
	if u.Source == "" {
		u.Source = other.Source
	}
	return u
}

// Minus returns what was used between an earlier reading and this one.
func (u Usage) Minus(earlier Usage) Usage {
	return u.Plus(earlier.Times(-1))
}

// Times returns the usage with every quantity multiplied by factor.
func (u Usage) Times(factor float64) Usage {
	for _, quantity := range u.quantities() {
		*quantity *= factor
	}
	return u
}
