package estimator

import (
	"cmp"
	"fmt"
	"slices"
)

// Estimate is a month's bill, with the answers to what a developer asks next.
type Estimate struct {
	Bill
	PricesAsOf string `json:"pricesAsOf"`
	// Basis says how much of a measured bill was played, and how much predicted.
	Basis string `json:"basis,omitempty"`
	// TwelfthMonthUSD is the unrounded bill once leaks and storage have piled up for a year. It and CostLines are
	// known only from whole matches.
	TwelfthMonthUSD *float64   `json:"twelfthMonthUsd,omitempty"`
	CostLines       []CostLine `json:"costLines,omitempty"`
	// Usage is the month's.
	Usage Usage `json:"usage"`
	// RangeUSD is the unrounded bill if every room were the run's cheapest, or its dearest.
	RangeUSD *[2]float64 `json:"rangeUsd,omitempty"`
	Match    *MatchCost  `json:"match,omitempty"`
	FreePlan FreePlan    `json:"freePlan"`
	// SharedLoads is known only from whole matches.
	SharedLoads []SharedLoad `json:"sharedLoads,omitempty"`
	// LogBytes is the size that each log was taken to be. LogSizes is set where that is a guess which moves the bill.
	LogBytes float64   `json:"logBytes,omitempty"`
	LogSizes []LogSize `json:"logSizes,omitempty"`

	Modes []ModeCost `json:"modes,omitempty"`
	// TickingCheaperAt is in moves a minute for each player, at list price.
	TickingCheaperAt *float64     `json:"tickingCheaperAt,omitempty"`
	Levers           []Lever      `json:"levers,omitempty"`
	Hosts            []Host       `json:"hosts,omitempty"`
	Curve            []CurvePoint `json:"curve,omitempty"`
	Strategies       []Strategy   `json:"strategies,omitempty"`

	Assumptions []string `json:"assumptions"`
	Warnings    []string `json:"warnings,omitempty"`
	NotPriced   []string `json:"notPriced"`
}

// MatchCost is what one match uses and costs at list price.
type MatchCost struct {
	PerDay        float64 `json:"perDay"`
	Usage         Usage   `json:"usage"`
	ListUSD       float64 `json:"listUsd"`
	PlayerHourUSD float64 `json:"playerHourUsd"`
	PeakPlayers   float64 `json:"peakPlayers"`
}

// Lever is a change, and what it takes off the unrounded bill in a month.
type Lever struct {
	Change   string  `json:"change"`
	SavesUSD float64 `json:"savesUsd"`
	// TwelfthMonthUSD is what it saves in the twelfth month, where that is known.
	TwelfthMonthUSD float64 `json:"twelfthMonthUsd,omitempty"`
}

// change is a month's usage after a lever has been pulled.
type change struct {
	name  string
	month Usage
}

func (p Prices) estimate(month Usage, assumptions []string) Estimate {
	e := Estimate{
		Bill: p.Bill(month), PricesAsOf: p.AsOf, Usage: month, FreePlan: p.FreePlan(month),
		NotPriced: month.NotPriced(),
		Assumptions: append(assumptions,
			fmt.Sprintf("A month is 730 hours, an awake room is %g GB, and %g incoming messages are one request. The account has no other usage.", p.RoomGB, p.MessagesPerRequest),
			"Where no source settles it, the dearer reading: on the Free plan each message counts as a request, and storage is rounded up to a whole GB."),
	}
	p.addLogs(&e, month)
	return e
}

// EstimateUsage prices a month's raw quantities.
func (p Prices) EstimateUsage(month Usage) (Estimate, error) {
	if err := month.Check(); err != nil {
		return Estimate{}, err
	}
	return p.estimate(month, nil), nil
}

// EstimateGame prices a game's shape. peak is how many times the average the busiest hour has.
func (p Prices) EstimateGame(g Game, peak float64) (Estimate, error) {
	if err := cmp.Or(g.check(), within("peak", peak, 1, 1000)); err != nil {
		return Estimate{}, err
	}
	e := p.estimate(g.month(), g.assumptions())
	e.NotPriced = slices.Insert(e.NotPriced, 0, beyondTheModel)
	e.Modes, e.TickingCheaperAt = p.modes(g), p.tickingCheaperAt(g)
	p.addMatches(&e, g.Match(), Usage{}, g.Players*g.MatchSeconds, g.MatchesPerDay, peak)
	p.rankLevers(&e, g.levers())
	return e, nil
}

// EstimateMeasured prices a game from what a run showed it to use.
func (p Prices) EstimateMeasured(m Measured, played Played, peak float64) (Estimate, error) {
	if err := cmp.Or(m.Whole.check(), m.check(played), within("peak", peak, 1, 1000)); err != nil {
		return Estimate{}, err
	}
	if m.Whole != nil {
		return p.estimateWhole(m, played, peak), nil
	}
	month := m.month(played)
	e := p.estimate(month, m.assumptions(played))
	e.Basis = m.basis(played)
	e.Warnings = m.Warnings()
	e.NotPriced = m.NotPriced()
	if m.Most > 0 {
		matches := m.Match(played).Times(played.MatchesPerDay * DaysInMonth)
		at := func(factor float64) float64 { return p.Bill(matches.Times(factor).Plus(m.EachMonth)).UnroundedUSD }
		e.RangeUSD = &[2]float64{at(m.Least), at(m.Most)}
	}
	p.addMatches(&e, m.Match(played), m.EachMonth, m.Players*m.seconds(played), played.MatchesPerDay, peak)
	p.rankLevers(&e, append(m.levers(played), productLevers(month)...))
	return e, nil
}

// productLevers are the changes to a month's use of other products. One that changes nothing is left out later.
func productLevers(month Usage) []change {
	sampled := month
	sampled.LogEvents /= 10
	fewerKeys := month
	fewerKeys.WorkersKVWrites /= 2
	fewerRows := month
	fewerRows.D1RowsWritten /= 2
	return []change{
		{"Keep a tenth as many logs, with head_sampling_rate", sampled},
		{"Write half as many keys to Workers KV", fewerKeys},
		{"Write half as many rows to D1", fewerRows},
	}
}

// addMatches adds what follows from the number of matches. fixed is what a month uses besides them.
func (p Prices) addMatches(e *Estimate, match, fixed Usage, playerSeconds, perDay, peak float64) {
	daily := match.Times(DaysInMonth)
	p.addFreeMatches(&e.FreePlan, daily, fixed)
	month := func(perDay float64) Usage { return daily.Times(perDay).Plus(fixed) }
	p.addScale(e, match, month, playerSeconds, perDay, peak)
}

// addScale adds the cost of a match, and the month at other sizes and on other hosts.
func (p Prices) addScale(e *Estimate, match Usage, month monthAt, playerSeconds, perDay, peak float64) {
	cost := p.ListCost(match)
	peakPlayers := playerSeconds / day * peak
	e.Match = &MatchCost{
		PerDay: perDay, Usage: p.SizeLogs(match), ListUSD: cost,
		PlayerHourUSD: cost / playerSeconds * hour, PeakPlayers: peakPlayers * perDay,
	}
	p.compareHosts(e, month, peakPlayers, perDay)
	e.Assumptions = append(e.Assumptions, fmt.Sprintf("The peak is %g times the average. %s", peak, hostsAssumptions))
}

// monthAt gives a month's usage at so many matches a day.
type monthAt func(matchesPerDay float64) Usage

// leastSaving is what rounds to a cent. Advice that saves less is left out.
const leastSaving = 0.005

func (p Prices) rankLevers(e *Estimate, changes []change) {
	for _, change := range changes {
		if saves := tidy(e.UnroundedUSD - p.Bill(change.month).UnroundedUSD); saves >= leastSaving {
			e.Levers = append(e.Levers, Lever{Change: change.name, SavesUSD: saves})
		}
	}
	slices.SortStableFunc(e.Levers, func(a, b Lever) int { return cmp.Compare(b.SavesUSD, a.SavesUSD) })
}
