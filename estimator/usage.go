// Package estimator turns what rooms used into money. It is pure arithmetic,
// with no network and no clock, so that every figure can be checked by hand.
package estimator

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
}

func (u *Usage) quantities() [13]*float64 {
	return [...]*float64{
		&u.AwakeSeconds, &u.Requests, &u.Alarms, &u.MessagesIn, &u.RowsWritten, &u.RowsRead, &u.StoredGB,
		&u.KVReadUnits, &u.KVWriteUnits, &u.KVDeletes, &u.KVStoredGB, &u.WorkerRequests, &u.WorkerCPUMs,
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
