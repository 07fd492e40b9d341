package estimator

import (
	"math"
	"sort"
)

// FreePlan says whether usage fits the Free plan.
type FreePlan struct {
	Fits bool `json:"fits"`
	// First is the meter that reaches its limit first, and Share how much of that limit is used.
	First Meter   `json:"first,omitempty"`
	Label string  `json:"label,omitempty"`
	Share float64 `json:"share,omitempty"`
	// Unavailable is set when First is a meter that the plan does not have.
	Unavailable bool `json:"unavailable,omitempty"`
	// MatchesPerDay is how many fit, where the usage comes from matches.
	MatchesPerDay *float64 `json:"matchesPerDay,omitempty"`
	// OnlyAtFirst is set when the first month fits, and what has piled up by the twelfth does not.
	OnlyAtFirst bool `json:"onlyAtFirst,omitempty"`
	// LogsDropped is the share of the logs that is past the plan's limit. The game runs on without them.
	LogsDropped float64 `json:"logsDropped,omitempty"`
}

// FreePlan spreads a month's usage evenly over its days.
func (p Prices) FreePlan(month Usage) FreePlan {
	free := FreePlan{Fits: true}
	for _, charge := range p.limitedCharges(month) {
		limit := p.of(charge.Meter).freeInMonth()
		switch {
		case charge.Quantity == 0:
		case limit == 0:
			return FreePlan{First: charge.Meter, Label: charge.Label, Unavailable: true}
		case charge.Quantity/limit > free.Share:
			free.Fits = charge.Quantity <= limit
			free.First = charge.Meter
			free.Label = charge.Label
			free.Share = charge.Quantity / limit
		}
	}
	if limit := p.of(MeterLogs).freeInMonth(); p.logGB(month) > limit {
		free.LogsDropped = 1 - limit/p.logGB(month)
	}
	return free
}

// limitedCharges returns the meters whose limits stop a game on the Free plan. No source says whether
// the 20:1 ratio applies to that plan, so each message counts as a request.
func (p Prices) limitedCharges(month Usage) (limited []Charge) {
	p.MessagesPerRequest = 1
	for _, charge := range p.Charges(month) {
		// CPU is limited for each request, and logs past their limit are only dropped.
		if charge.Meter != MeterWorkerCPU && charge.Meter != MeterLogs && charge.Meter != MeterLogsStored {
			limited = append(limited, charge)
		}
	}
	return limited
}

func (p Price) freeInMonth() float64 { return p.FreePerDay*DaysInMonth + p.FreePerMonth + p.FreeTotal }

// addFreeMatches finds how many matches a day fit in what the fixed usage leaves of each limit.
// daily is the usage of a month at one match a day.
func (p Prices) addFreeMatches(free *FreePlan, daily, fixed Usage) {
	if p.FreePlan(daily.Plus(fixed)).Unavailable {
		return
	}
	fewest := math.Inf(1)
	taken := p.limitedCharges(fixed)
	for i, charge := range p.limitedCharges(daily) {
		left := p.of(charge.Meter).freeInMonth() - taken[i].Quantity
		matches := math.Inf(1)
		if left < 0 {
			matches = 0
		} else if charge.Quantity > 0 {
			matches = left / charge.Quantity
		}
		if matches < fewest {
			fewest = matches
			free.First = charge.Meter
			free.Label = charge.Label
			free.MatchesPerDay = new(math.Floor(matches + 1e-9))
		}
	}
}

// freePlanForAYear judges the twelfth month, since no month before it uses more.
func (p Prices) freePlanForAYear(first, twelfth monthAt, perDay float64) FreePlan {
	free := p.FreePlan(twelfth(perDay))
	free.OnlyAtFirst = !free.Fits && p.FreePlan(first(perDay)).Fits
	if p.FreePlan(twelfth(1)).Unavailable {
		return free
	}
	const most = 1e9
	tooMany := sort.Search(most, func(matches int) bool { return !p.FreePlan(twelfth(float64(matches))).Fits })
	if tooMany < most {
		broken := p.FreePlan(twelfth(float64(tooMany)))
		free.First = broken.First
		free.Label = broken.Label
		free.MatchesPerDay = new(float64(max(0, tooMany-1)))
	}
	return free
}
