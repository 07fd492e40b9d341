package runs

import (
	"math"
	"slices"

	"github.com/roomscope/roomscope/estimator"
)

// pricesOf works out what a result was priced at from the costs that it saved.
// What those do not show is left at today's list price, and has no part in its costs.
func pricesOf(r Result) estimator.Prices {
	prices := estimator.ListPrices()
	for _, charge := range r.CostByMeter {
		prices.Meters[charge.Meter] = estimator.Price{USD: charge.ListUSD, Per: charge.Quantity}
		switch used := r.Usage; {
		case used == nil:
		case charge.Meter == estimator.MeterDuration && used.AwakeSeconds > 0:
			prices.RoomGB = charge.Quantity / used.AwakeSeconds
		case charge.Meter == estimator.MeterRequests && used.MessagesIn > 0 && charge.Quantity > used.Requests:
			prices.MessagesPerRequest = used.MessagesIn / (charge.Quantity - used.Requests)
		}
	}
	if r.Estimate != nil {
		for _, line := range r.Estimate.Lines {
			prices.Meters[line.Meter] = estimator.Price{USD: line.PriceUSD, Per: line.Per, Included: line.Included}
		}
	}
	return prices
}

// pricedApart tells two files of prices apart, which Versions does not. It goes by what both results used.
func pricedApart(before, after Result) bool {
	if before.Usage == nil || after.Usage == nil {
		return false
	}
	differ := func(a, b float64) bool { return math.Abs(a-b) > 1e-6*max(a, b) }
	monthly := before.Estimate != nil && after.Estimate != nil
	old, current := pricesOf(before), pricesOf(after)
	for _, charge := range before.CostByMeter {
		a, b := old.Meters[charge.Meter], current.Meters[charge.Meter]
		inBoth := slices.ContainsFunc(after.CostByMeter, func(other estimator.Charge) bool { return other.Meter == charge.Meter })
		if inBoth && (differ(a.USD*b.Per, b.USD*a.Per) || monthly && differ(a.Included, b.Included)) {
			return true
		}
	}
	return monthly && differ(before.Estimate.PlanUSD, after.Estimate.PlanUSD) ||
		min(before.Usage.AwakeSeconds, after.Usage.AwakeSeconds) > 0 && differ(old.RoomGB, current.RoomGB) ||
		min(before.Usage.MessagesIn, after.Usage.MessagesIn) > 0 && differ(old.MessagesPerRequest, current.MessagesPerRequest)
}
