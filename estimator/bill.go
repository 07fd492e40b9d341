package estimator

import "math"

// DaysInMonth follows from MonthSeconds.
const DaysInMonth = MonthSeconds / 86400.0

// Line is one meter of a bill.
type Line struct {
	Charge
	Included float64 `json:"included"`
	// PriceUSD buys Per units.
	PriceUSD     float64 `json:"priceUsd"`
	Per          float64 `json:"per"`
	UnroundedUSD float64 `json:"unroundedUsd"`
	// USD is for the excess rounded up, as Cloudflare bills it.
	USD float64 `json:"usd"`
}

// Bill is an account's month on the paid plan. Allowances and rounding belong to
// the account, so bills do not add up as list costs do.
type Bill struct {
	PlanUSD      float64 `json:"planUsd"`
	Lines        []Line  `json:"lines"`
	UnroundedUSD float64 `json:"unroundedUsd"`
	TotalUSD     float64 `json:"totalUsd"`
}

// Bill prices a month's usage.
func (p Prices) Bill(month Usage) Bill {
	bill := Bill{PlanUSD: p.PlanUSD, UnroundedUSD: p.PlanUSD, TotalUSD: p.PlanUSD}
	for _, charge := range p.Charges(month) {
		price := p.of(charge.Meter)
		excess := max(0, charge.Quantity-price.Included)
		line := Line{
			Charge: charge, Included: price.Included, PriceUSD: price.USD, Per: price.Per,
			UnroundedUSD: tidy(price.cost(excess)), USD: tidy(price.cost(roundUp(excess, price.RoundUpTo))),
		}
		bill.Lines = append(bill.Lines, line)
		bill.UnroundedUSD = tidy(bill.UnroundedUSD + line.UnroundedUSD)
		bill.TotalUSD = tidy(bill.TotalUSD + line.USD)
	}
	return bill
}

// roundUp rounds up to a step. It ignores floating-point noise, which would otherwise be billed as a whole step.
func roundUp(quantity, step float64) float64 {
	if step == 0 {
		return quantity
	}
	return max(quantity, math.Ceil(quantity/step-1e-12)*step)
}

// tidy drops the noise of binary fractions, far below a cent.
func tidy(usd float64) float64 { return math.Round(usd*1e9) / 1e9 }
