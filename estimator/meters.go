package estimator

// Meter is one thing that Cloudflare charges for.
type Meter string

// The meters of Durable Objects, and of the Worker in front of them.
const (
	MeterRequests       Meter = "requests"
	MeterDuration       Meter = "duration"
	MeterRowsWritten    Meter = "rowsWritten"
	MeterRowsRead       Meter = "rowsRead"
	MeterStored         Meter = "stored"
	MeterKVReads        Meter = "kvReads"
	MeterKVWrites       Meter = "kvWrites"
	MeterKVDeletes      Meter = "kvDeletes"
	MeterKVStored       Meter = "kvStored"
	MeterWorkerRequests Meter = "workerRequests"
	MeterWorkerCPU      Meter = "workerCpu"
)

// The meters of the other products that games use.
const (
	MeterD1RowsRead       Meter = "d1RowsRead"
	MeterD1RowsWritten    Meter = "d1RowsWritten"
	MeterD1Stored         Meter = "d1StoredGb"
	MeterWorkersKVReads   Meter = "workersKvReads"
	MeterWorkersKVWrites  Meter = "workersKvWrites"
	MeterWorkersKVDeletes Meter = "workersKvDeletes"
	MeterWorkersKVLists   Meter = "workersKvLists"
	MeterWorkersKVStored  Meter = "workersKvStoredGb"
	MeterR2ClassA         Meter = "r2ClassA"
	MeterR2ClassB         Meter = "r2ClassB"
	MeterR2Stored         Meter = "r2StoredGb"
	MeterQueueOperations  Meter = "queueOperations"
	MeterLogs             Meter = "logGb"
	MeterLogsStored       Meter = "logsStored"
)

// Product is Cloudflare's name for what the meter belongs to.
func (m Meter) Product() string {
	switch m {
	case MeterWorkerRequests, MeterWorkerCPU:
		return "Workers"
	case MeterD1RowsRead, MeterD1RowsWritten, MeterD1Stored:
		return "D1"
	case MeterWorkersKVReads, MeterWorkersKVWrites, MeterWorkersKVDeletes, MeterWorkersKVLists, MeterWorkersKVStored:
		return "Workers KV"
	case MeterR2ClassA, MeterR2ClassB, MeterR2Stored:
		return "R2"
	case MeterQueueOperations:
		return "Queues"
	case MeterLogs, MeterLogsStored:
		return "Workers Logs"
	}
	return "Durable Objects"
}

// Label is the meter's name on a bill. A meter of a later release has none, and goes by its own name.
func (m Meter) Label() string {
	for _, charge := range builtIn.Charges(Usage{}) {
		if charge.Meter == m {
			return charge.Label
		}
	}
	return string(m)
}

// Charge is how much of a meter was used, and what that costs at list price.
type Charge struct {
	Meter    Meter   `json:"meter"`
	Label    string  `json:"label"`
	Unit     string  `json:"unit"`
	Quantity float64 `json:"quantity"`
	ListUSD  float64 `json:"listUsd"`
}

// Charges returns every meter, used or not, in the order of a bill. A new meter goes last, so that each
// keeps its position.
func (p Prices) Charges(u Usage) []Charge {
	charge := func(meter Meter, label, unit string, quantity float64) Charge {
		return Charge{Meter: meter, Label: label, Unit: unit, Quantity: quantity, ListUSD: p.of(meter).cost(quantity)}
	}
	return []Charge{
		charge(MeterRequests, "Room requests", "requests", u.Requests+u.MessagesIn/p.MessagesPerRequest),
		charge(MeterDuration, "Duration", "GB-s", u.AwakeSeconds*p.RoomGB),
		charge(MeterRowsWritten, "Rows written", "rows", u.RowsWritten),
		charge(MeterRowsRead, "Rows read", "rows", u.RowsRead),
		charge(MeterStored, "SQLite stored", "GB-months", u.StoredGB),
		charge(MeterKVReads, "Key-value reads", "units", u.KVReadUnits),
		charge(MeterKVWrites, "Key-value writes", "units", u.KVWriteUnits),
		charge(MeterKVDeletes, "Key-value deletes", "requests", u.KVDeletes),
		charge(MeterKVStored, "Key-value stored", "GB-months", u.KVStoredGB),
		charge(MeterWorkerRequests, "Worker requests", "requests", u.WorkerRequests),
		charge(MeterWorkerCPU, "Worker CPU", "ms", u.WorkerCPUMs),
		charge(MeterD1RowsRead, "D1 rows read", "rows", u.D1RowsRead),
		charge(MeterD1RowsWritten, "D1 rows written", "rows", u.D1RowsWritten),
		charge(MeterD1Stored, "D1 stored", "GB-months", u.D1StoredGB),
		charge(MeterWorkersKVReads, "Workers KV reads", "keys", u.WorkersKVReads),
		charge(MeterWorkersKVWrites, "Workers KV writes", "keys", u.WorkersKVWrites),
		charge(MeterWorkersKVDeletes, "Workers KV deletes", "keys", u.WorkersKVDeletes),
		charge(MeterWorkersKVLists, "Workers KV lists", "requests", u.WorkersKVLists),
		charge(MeterWorkersKVStored, "Workers KV stored", "GB-months", u.WorkersKVStoredGB),
		charge(MeterR2ClassA, "R2 class A", "requests", u.R2ClassA),
		charge(MeterR2ClassB, "R2 class B", "requests", u.R2ClassB),
		charge(MeterR2Stored, "R2 stored", "GB-months", u.R2StoredGB),
		charge(MeterQueueOperations, "Queue operations", "operations", u.QueueOperations),
		charge(MeterLogs, "Logs taken in", "GB", p.logGB(u)),
		charge(MeterLogsStored, "Logs stored", "GB-months", p.logGB(u)*logsKept),
	}
}
