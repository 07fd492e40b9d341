package runs

import (
	"slices"

	"github.com/roomscope/roomscope/estimator"
)

// Result is what one row of a table, or one scenario, measured.
type Result struct {
	Name  string `json:"name"`
	Rooms int    `json:"rooms"`
	// Players is the total over all rooms.
	Players int    `json:"players"`
	Shape   *Shape `json:"shape,omitempty"`
	// Partial marks a result that was cut short.
	Partial bool `json:"partial,omitempty"`
	Play
	// Groups is present when the players were not all alike.
	Groups map[string]Play `json:"groups,omitempty"`
	// Regions is present when shards had labels.
	Regions map[string]Play `json:"regions,omitempty"`
	// KeptUp says whether the median player had 95% of the asked ticks, and of the asked frames.
	// It is absent where a busy room sent fewer frames than ticks, and nothing says whether it meant to.
	KeptUp *bool `json:"keptUp,omitempty"`
	// Spread is present when several rooms have rates to compare.
	Spread *Spread `json:"spread,omitempty"`

	// Usage covers the rooms' whole life in the run.
	Usage        *estimator.Usage           `json:"usage,omitempty"`
	UsageByClass map[string]estimator.Usage `json:"usageByClass,omitempty"`
	UsageByPhase *Phases                    `json:"usageByPhase,omitempty"`
	// Counted is set for deployed rooms, whose usage has no phases.
	Counted Counted `json:"counted,omitzero"`
	// CronUsage is the part of Usage that cron handlers used themselves. It is in no phase and no match.
	CronUsage   estimator.Usage    `json:"cronUsage,omitzero"`
	Steady      Steady             `json:"steady,omitzero"`
	ListCostUSD *float64           `json:"listCostUsd,omitempty"`
	CostByMeter []estimator.Charge `json:"costByMeter,omitempty"`
	// The costs for each hour come from the steady phase alone, or else as Counted says.
	RoomHourUSD   *float64 `json:"roomHourUsd,omitempty"`
	PlayerHourUSD *float64 `json:"playerHourUsd,omitempty"`

	// Wakes counts the events that found an object asleep.
	Wakes   float64 `json:"wakes,omitempty"`
	Turnout Turnout `json:"turnout,omitzero"`
	// Refused marks a result whose play did not happen as it was meant to. It has no price, and meets no budget.
	Refused  bool                `json:"refused,omitempty"`
	PerMatch *estimator.Measured `json:"perMatch,omitempty"`
	// Played is the scenario's match, from which the rest follow. MonthlyUSD is after allowances, and unrounded.
	Played     *estimator.Played   `json:"played,omitempty"`
	MatchUSD   *float64            `json:"matchUsd,omitempty"`
	MonthlyUSD *float64            `json:"monthlyUsd,omitempty"`
	Estimate   *estimator.Estimate `json:"estimate,omitempty"`
	// TwelfthMonthUSD and CostLines are set where whole matches were played. The lines come dearest first, and add
	// up to MonthlyUSD less the plan. Estimate does not repeat them.
	TwelfthMonthUSD *float64             `json:"twelfthMonthUsd,omitempty"`
	CostLines       []estimator.CostLine `json:"costLines,omitempty"`

	// RoomMemoryMB is the most that one room held in a whole match, with its module, after a collection.
	RoomMemoryMB float64 `json:"roomMemoryMb,omitempty"`

	Matches    *Matches              `json:"matches,omitempty"`
	LeftBehind map[string]LeftBehind `json:"leftBehind,omitempty"`
	Crons      []Cron                `json:"crons,omitempty"`
	Worker     *Worker               `json:"worker,omitempty"`

	// Checks has the outcome of each detector, by the code of its finding.
	Checks map[string]Check `json:"checks,omitempty"`
	// Invariants has the outcome of each of the scenario's, by its place in the file, such as "invariants.0".
	Invariants map[string]Invariant `json:"invariants,omitempty"`
	Stalls     []Stall              `json:"stalls,omitempty"`
	Soak       *Soak                `json:"soak,omitempty"`
	// Survival is set for the soak of a scenario.
	Survival []Survival `json:"survival,omitempty"`
	// AnsweredAfterIdle says whether a room that had been left idle still answered.
	AnsweredAfterIdle *bool `json:"answeredAfterIdle,omitempty"`
	// BytesPerWalker is what one moving unit takes on the wire in each frame, by encoding.
	BytesPerWalker map[string]float64 `json:"bytesPerWalker,omitempty"`

	Runtime   *Runtime  `json:"runtime,omitempty"`
	Generator Generator `json:"generator,omitzero"`
	Profiles  []Profile `json:"profiles,omitempty"`
	Series    Series    `json:"series,omitempty"`
	RoomRows  []Room    `json:"roomRows,omitempty"`
}

// Shape is how a bench room was set up.
type Shape struct {
	Units int `json:"units"`
	Sight int `json:"sight"`
	// Players is the number in each room.
	Players int     `json:"players"`
	Rate    float64 `json:"rate"`
	CPS     float64 `json:"cps,omitempty"`
	Binary  bool    `json:"binary,omitempty"`
	Deflate bool    `json:"deflate"`
	Walkers string  `json:"walkers,omitempty"`
	Hint    string  `json:"hint,omitempty"`
}

// Spread is how far apart the rooms' median players were.
type Spread struct {
	TicksPerSecond  *Range `json:"ticksPerSecond,omitempty"`
	FramesPerSecond *Range `json:"framesPerSecond,omitempty"`
}

// Range is a least and a greatest value.
type Range struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

// Phases divides usage at the start and the end of the steady window.
type Phases struct {
	Join   estimator.Usage `json:"join"`
	Steady estimator.Usage `json:"steady"`
	Leave  estimator.Usage `json:"leave"`
}

// Steady is how much play the steady phase holds.
type Steady struct {
	Seconds       float64 `json:"seconds"`
	RoomSeconds   float64 `json:"roomSeconds"`
	PlayerSeconds float64 `json:"playerSeconds"`
	// Ticks is the number run, summed over rooms.
	Ticks float64 `json:"ticks,omitempty"`
}

// Runtime is what a local workerd used in the steady window. Percentages are of one core.
type Runtime struct {
	Seconds    float64 `json:"seconds"`
	CPUPercent float64 `json:"cpuPercent"`
	// ThreadPercent is for the one thread on which all rooms run.
	ThreadPercent *float64 `json:"threadPercent,omitempty"`
	// WaitPercent is the time in which that thread had work and no core.
	WaitPercent  *float64 `json:"waitPercent,omitempty"`
	CPUMsPerTick *float64 `json:"cpuMsPerTick,omitempty"`
	MemoryMB     float64  `json:"memoryMb"`
}

// Generator is how Roomscope itself fared in the steady window.
type Generator struct {
	Seconds    float64 `json:"seconds"`
	CPUPercent float64 `json:"cpuPercent"`
	// LagMs is how late its timers fired.
	LagMs    *Distribution `json:"lagMs,omitempty"`
	MemoryMB float64       `json:"memoryMb"`
	// BotLagMs is how far behind the processes that run bots were. Their CPU and memory are in the figures above.
	BotLagMs *Distribution `json:"botLagMs,omitempty"`
}

// Room is one room's row. Its rates are those of its median player.
type Room struct {
	Name    string `json:"name"`
	Players int    `json:"players"`
	Joined  int    `json:"joined"`
	// AtSeconds is when its first player joined, from the start of the run.
	AtSeconds float64 `json:"atSeconds"`
	// PlayedSeconds runs from then until its last player left.
	PlayedSeconds   float64          `json:"playedSeconds"`
	TicksPerSecond  *float64         `json:"ticksPerSecond,omitempty"`
	FramesPerSecond *float64         `json:"framesPerSecond,omitempty"`
	Usage           *estimator.Usage `json:"usage,omitempty"`
	ListCostUSD     *float64         `json:"listCostUsd,omitempty"`
	// AwakeAloneSeconds is how long it was awake after its players left, which cost AloneCostUSD.
	AwakeAloneSeconds *float64 `json:"awakeAloneSeconds,omitempty"`
	AloneCostUSD      *float64 `json:"aloneCostUsd,omitempty"`
	// Completed says whether its match ended by itself, in a game that has such an end.
	Completed *bool `json:"completed,omitempty"`
	// Ending is how a soak's room was left.
	Ending   string    `json:"ending,omitempty"`
	Restarts []Restart `json:"restarts,omitempty"`
}

// Derive works out the figures that follow from the others: costs, CPU for each tick and spread.
func (r *Result) Derive(prices estimator.Prices) {
	if r.Usage != nil {
		r.Usage = new(prices.SizeLogs(*r.Usage))
		r.ListCostUSD = new(prices.ListCost(*r.Usage))
		r.CostByMeter = slices.DeleteFunc(prices.Charges(*r.Usage), func(charge estimator.Charge) bool { return charge.Quantity == 0 })
	}
	// A soak's rooms are restarted on purpose, so they are not held to their rate.
	r.Soak = summariseSoak(r.RoomRows)
	if ticks := r.TicksPerSecond; ticks != nil && ticks.Asked > 0 && r.FramesPerSecond != nil && r.Soak == nil {
		r.KeptUp = r.keptUp()
	}
	if r.UsageByPhase != nil && r.Steady.PlayerSeconds > 0 {
		const hour = 3600
		cost := prices.ListCost(r.UsageByPhase.Steady)
		r.RoomHourUSD = new(cost / r.Steady.RoomSeconds * hour)
		r.PlayerHourUSD = new(cost / r.Steady.PlayerSeconds * hour)
	}
	if r.Runtime != nil && r.Steady.Ticks > 0 {
		cpuMs := r.Runtime.CPUPercent / 100 * r.Runtime.Seconds * 1000
		r.Runtime.CPUMsPerTick = new(thousandths(cpuMs / r.Steady.Ticks))
	}
	var ticks, frames []float64
	for i, room := range r.RoomRows {
		if room.Usage != nil {
			r.RoomRows[i].ListCostUSD = new(prices.ListCost(*room.Usage))
		}
		if room.TicksPerSecond != nil {
			ticks = append(ticks, *room.TicksPerSecond)
		}
		if room.FramesPerSecond != nil {
			frames = append(frames, *room.FramesPerSecond)
		}
	}
	r.Matches = countMatches(r.RoomRows)
	r.derivePerMatch(prices)
	if r.Soak == nil && len(frames) > 1 {
		r.Spread = &Spread{TicksPerSecond: rangeOf(ticks), FramesPerSecond: rangeOf(frames)}
	}
}

func rangeOf(values []float64) *Range {
	if len(values) == 0 {
		return nil
	}
	return &Range{slices.Min(values), slices.Max(values)}
}
