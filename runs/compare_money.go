package runs

import (
	"fmt"
	"math"
	"slices"

	"github.com/roomscope/roomscope/estimator"
)

// MoneyChange is what changed in list cost, and in the month's bill where both runs have one.
type MoneyChange struct {
	// Each is what the costs and quantities are for: "match", "room-hour" or "run".
	Each    string  `json:"each"`
	OldUSD  float64 `json:"oldUsd"`
	NewUSD  float64 `json:"newUsd"`
	Percent float64 `json:"percent"`
	// The monthly bills are unrounded.
	OldMonthlyUSD    *float64      `json:"oldMonthlyUsd,omitempty"`
	NewMonthlyUSD    *float64      `json:"newMonthlyUsd,omitempty"`
	MonthlyChangeUSD *float64      `json:"monthlyChangeUsd,omitempty"`
	Meters           []MeterChange `json:"meters"`
	// The twelfth months are set where whole matches were played. Lines has those that moved, the largest move first.
	OldTwelfthMonthUSD *float64     `json:"oldTwelfthMonthUsd,omitempty"`
	NewTwelfthMonthUSD *float64     `json:"newTwelfthMonthUsd,omitempty"`
	Lines              []LineChange `json:"lines,omitempty"`
	// Doubt says why the new cost may be too low.
	Doubt string `json:"doubt,omitempty"`
	// NotPriced names what the new run uses that is not in its cost.
	NotPriced []string `json:"notPriced,omitempty"`
}

// MeterChange is one meter in both runs.
type MeterChange struct {
	Meter         estimator.Meter `json:"meter"`
	Label         string          `json:"label"`
	Old           float64         `json:"old"`
	New           float64         `json:"new"`
	ListChangeUSD float64         `json:"listChangeUsd"`
	// MonthlyChangeUSD is after allowances.
	MonthlyChangeUSD *float64 `json:"monthlyChangeUsd,omitempty"`
	// Notable marks a change of over 5% in the meter and 1% in the whole.
	Notable bool `json:"notable"`
	// Cause is given where the usage shows one.
	Cause string `json:"cause,omitempty"`
}

// basis returns the fairest usage that both results have.
func basis(before, after Result) (each string, usage func(Result) estimator.Usage) {
	hourly := func(r Result) bool { return r.UsageByPhase != nil && r.Steady.RoomSeconds > 0 }
	switch {
	case before.Estimate != nil && after.Estimate != nil:
		return "match", func(r Result) estimator.Usage { return r.Estimate.Match.Usage }
	case before.PerMatch != nil && after.PerMatch != nil && before.PerMatch.EndsByItself && after.PerMatch.EndsByItself:
		return "match", func(r Result) estimator.Usage { return r.PerMatch.Once }
	case hourly(before) && hourly(after):
		return "room-hour", func(r Result) estimator.Usage { return r.UsageByPhase.Steady.Times(3600 / r.Steady.RoomSeconds) }
	}
	return "run", func(r Result) estimator.Usage { return *r.Usage }
}

func compareMoney(before, after Result, oldPrices, prices estimator.Prices) *MoneyChange {
	if before.Usage == nil || after.Usage == nil || before.Refused || after.Refused {
		return nil
	}
	each, usageOf := basis(before, after)
	if each == "run" && (before.Counted.Lacks() || after.Counted.Lacks()) {
		// A room that was not counted would pass for a saving.
		return nil
	}
	old, current := usageOf(before), usageOf(after)
	money := &MoneyChange{Each: each, OldUSD: oldPrices.ListCost(old), NewUSD: prices.ListCost(current)}
	if money.OldUSD > 0 {
		money.Percent = thousandths(100 * (money.NewUSD/money.OldUSD - 1))
	}
	monthly := before.Estimate != nil && after.Estimate != nil
	if monthly {
		money.OldMonthlyUSD, money.NewMonthlyUSD, money.MonthlyChangeUSD = before.MonthlyUSD, after.MonthlyUSD, new(*after.MonthlyUSD-*before.MonthlyUSD)
		money.OldTwelfthMonthUSD = before.TwelfthMonthUSD
		money.NewTwelfthMonthUSD = after.TwelfthMonthUSD
		money.Lines = compareLines(before.CostLines, after.CostLines)
	}
	oldCharges := oldPrices.Charges(old)
	for i, charge := range prices.Charges(current) {
		was := oldCharges[i]
		if was.Quantity+charge.Quantity == 0 {
			continue
		}
		meter := MeterChange{Meter: charge.Meter, Label: charge.Label, Old: was.Quantity, New: charge.Quantity, ListChangeUSD: charge.ListUSD - was.ListUSD}
		meter.Notable = math.Abs(meter.New-meter.Old) > 0.05*meter.Old && math.Abs(meter.ListChangeUSD) > 0.01*money.OldUSD
		if monthly {
			meter.MonthlyChangeUSD = new(billed(after, charge.Meter) - billed(before, charge.Meter))
		}
		switch {
		case !meter.Notable:
		case before.predates(charge.Meter):
			meter.Cause = "the old run was saved before this was counted"
		case charge.Meter == estimator.MeterLogs && oldPrices.LogBytes != prices.LogBytes:
			meter.Cause = fmt.Sprintf("a log is taken to be %g bytes, where it was %g", prices.LogBytes, oldPrices.LogBytes)
		default:
			meter.Cause = causeOf(charge.Meter, old, current, before.PerMatch, after.PerMatch)
		}
		money.Meters = append(money.Meters, meter)
	}
	return money
}

// doubtOfCalls is empty unless the new run lacked an answer that the old one had, or did not need.
func doubtOfCalls(before, after *Worker) string {
	for _, name := range after.unanswered() {
		if !slices.Contains(before.unanswered(), name) {
			return fmt.Sprintf("calls to %s had no mock, so the new cost is without their wait", name)
		}
	}
	return ""
}

func billed(result Result, meter estimator.Meter) float64 {
	for _, line := range result.Estimate.Lines {
		if line.Meter == meter {
			return line.UnroundedUSD
		}
	}
	return 0
}

func moved(old, current float64) bool { return math.Abs(current-old) > 0.1*old }

func causeOf(meter estimator.Meter, old, current estimator.Usage, before, after *estimator.Measured) string {
	switch {
	case meter == estimator.MeterRequests && moved(old.MessagesIn, current.MessagesIn):
		return fmt.Sprintf("incoming messages went from %.0f to %.0f", old.MessagesIn, current.MessagesIn)
	case meter == estimator.MeterRequests && moved(old.Alarms, current.Alarms):
		return fmt.Sprintf("alarms went from %.0f to %.0f", old.Alarms, current.Alarms)
	case meter == estimator.MeterLogs && moved(old.LogEvents, current.LogEvents):
		return fmt.Sprintf("logs went from %.0f to %.0f", old.LogEvents, current.LogEvents)
	case before == nil || after == nil || after.EndsByItself:
		return ""
	case meter == estimator.MeterDuration && moved(before.PerSecond.AwakeSeconds, after.PerSecond.AwakeSeconds):
		return fmt.Sprintf("a room is awake for %.0f%% of its play, where it was for %.0f%%", 100*after.PerSecond.AwakeSeconds, 100*before.PerSecond.AwakeSeconds)
	case meter == estimator.MeterRowsWritten:
		return causeOfWrites(before, after)
	}
	return ""
}

func causeOfWrites(before, after *estimator.Measured) string {
	for _, habit := range after.Habits {
		i := slices.IndexFunc(before.Habits, func(old estimator.Habit) bool { return old.Class == habit.Class && old.Cause == habit.Cause })
		switch name := habit.Class + "'s " + habit.Cause; {
		case i < 0:
			return fmt.Sprintf("%s now writes every %.3g s", name, habit.EverySeconds)
		case moved(before.Habits[i].EverySeconds, habit.EverySeconds):
			return fmt.Sprintf("%s writes every %.3g s, where it did every %.3g s", name, habit.EverySeconds, before.Habits[i].EverySeconds)
		case moved(before.Habits[i].Each.RowsWritten, habit.Each.RowsWritten):
			return fmt.Sprintf("%s writes %.3g rows, where it wrote %.3g", name, habit.Each.RowsWritten, before.Habits[i].Each.RowsWritten)
		}
	}
	old, current := before.PerSecond, after.PerSecond
	if old.MessagesIn > 0 && current.MessagesIn > 0 && moved(old.RowsWritten/old.MessagesIn, current.RowsWritten/current.MessagesIn) {
		return fmt.Sprintf("rows for each message went from %.2g to %.2g", old.RowsWritten/old.MessagesIn, current.RowsWritten/current.MessagesIn)
	}
	return ""
}
