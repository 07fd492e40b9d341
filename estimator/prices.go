package estimator

import (
	_ "embed"
	"encoding/json"
)

// Meter is one thing that Cloudflare charges for.
type Meter string

// The meters of a bill.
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

// MonthSeconds is the month of every estimate: 730 hours.
const MonthSeconds = 730 * 3600

// Price is what one meter costs.
type Price struct {
	// USD buys Per units.
	USD float64 `json:"usd"`
	Per float64 `json:"per"`
	// Included is the paid plan's allowance for a month.
	Included float64 `json:"included"`
	// RoundUpTo is the step to which the excess is rounded up, or 0 for none.
	RoundUpTo float64 `json:"roundUpTo,omitempty"`
	// The Free plan has a daily limit or a total one. A meter with neither is not on that plan.
	FreePerDay float64 `json:"freePerDay,omitempty"`
	FreeTotal  float64 `json:"freeTotal,omitempty"`
}

// Prices is a dated price list.
type Prices struct {
	AsOf               string          `json:"asOf"`
	PlanUSD            float64         `json:"planUsd"`
	MessagesPerRequest float64         `json:"messagesPerRequest"`
	RoomGB             float64         `json:"roomGb"`
	Meters             map[Meter]Price `json:"meters"`
}

//go:embed prices.json
var listPrices []byte

// ListPrices returns the prices that this version was built with.
func ListPrices() Prices {
	var prices Prices
	if err := json.Unmarshal(listPrices, &prices); err != nil {
		panic(err)
	}
	return prices
}

// Charge is how much of a meter was used, and what that costs at list price.
type Charge struct {
	Meter    Meter   `json:"meter"`
	Label    string  `json:"label"`
	Unit     string  `json:"unit"`
	Quantity float64 `json:"quantity"`
	ListUSD  float64 `json:"listUsd"`
}

// Charges returns every meter, used or not, in the order of a bill.
func (p Prices) Charges(u Usage) []Charge {
	charges := []Charge{
		{Meter: MeterRequests, Label: "Room requests", Unit: "requests", Quantity: u.Requests + u.MessagesIn/p.MessagesPerRequest},
		{Meter: MeterDuration, Label: "Duration", Unit: "GB-s", Quantity: u.AwakeSeconds * p.RoomGB},
		{Meter: MeterRowsWritten, Label: "Rows written", Unit: "rows", Quantity: u.RowsWritten},
		{Meter: MeterRowsRead, Label: "Rows read", Unit: "rows", Quantity: u.RowsRead},
		{Meter: MeterStored, Label: "SQLite stored", Unit: "GB-months", Quantity: u.StoredGB},
		{Meter: MeterKVReads, Label: "Key-value reads", Unit: "units", Quantity: u.KVReadUnits},
		{Meter: MeterKVWrites, Label: "Key-value writes", Unit: "units", Quantity: u.KVWriteUnits},
		{Meter: MeterKVDeletes, Label: "Key-value deletes", Unit: "requests", Quantity: u.KVDeletes},
		{Meter: MeterKVStored, Label: "Key-value stored", Unit: "GB-months", Quantity: u.KVStoredGB},
		{Meter: MeterWorkerRequests, Label: "Worker requests", Unit: "requests", Quantity: u.WorkerRequests},
		{Meter: MeterWorkerCPU, Label: "Worker CPU", Unit: "ms", Quantity: u.WorkerCPUMs},
	}
	for i, charge := range charges {
		charges[i].ListUSD = p.Meters[charge.Meter].cost(charge.Quantity)
	}
	return charges
}

// ListCost prices usage with no allowance, rounding or plan. It is linear, so
// the list costs of rooms add up.
func (p Prices) ListCost(u Usage) float64 {
	var total float64
	for _, charge := range p.Charges(u) {
		total += charge.ListUSD
	}
	return total
}

func (p Price) cost(quantity float64) float64 {
	if quantity == 0 {
		return 0
	}
	return quantity * p.USD / p.Per
}
