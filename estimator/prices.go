package estimator

import (
	_ "embed"
	"encoding/json"
	"maps"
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
	// The Free plan has a daily limit, a monthly one or a total one. A meter with none is not on that plan.
	FreePerDay   float64 `json:"freePerDay,omitempty"`
	FreePerMonth float64 `json:"freePerMonth,omitempty"`
	FreeTotal    float64 `json:"freeTotal,omitempty"`
}

// Prices is a dated price list.
type Prices struct {
	AsOf               string          `json:"asOf"`
	PlanUSD            float64         `json:"planUsd"`
	MessagesPerRequest float64         `json:"messagesPerRequest"`
	RoomGB             float64         `json:"roomGb"`
	Meters             map[Meter]Price `json:"meters"`
	// LogBytes is the size that each log is taken to be. At 0 it is 1,000.
	LogBytes float64 `json:"logBytes,omitempty"`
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

// builtIn is shared, so it is only read.
var builtIn = ListPrices()

// of returns a meter's price. A list that was made before the meter existed has the built-in one.
func (p Prices) of(meter Meter) Price {
	if price, listed := p.Meters[meter]; listed {
		return price
	}
	return builtIn.Meters[meter]
}

// Completed returns the list with the built-in price of each meter that it lacks, and with a log's size.
func (p Prices) Completed() Prices {
	meters := maps.Clone(builtIn.Meters)
	maps.Copy(meters, p.Meters)
	p.Meters = meters
	p.LogBytes = p.logBytes()
	return p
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
