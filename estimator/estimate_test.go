package estimator

import (
	"errors"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/roomscope/roomscope/internal/seeded"
)

var prices = ListPrices()

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

const halfCent = 0.005

func TestCloudflaresWorkedExamples(t *testing.T) {
	for _, c := range []struct {
		usage            Usage
		total, unrounded float64
	}{
		{Usage{Requests: 1.5e6, AwakeSeconds: 1e6}, 5.15, 5.075},
		{Usage{Requests: 150_000, MessagesIn: 72e6, AwakeSeconds: 86.4e6}, 142.95, 138.65},
		{Usage{Requests: 10_000, MessagesIn: 432e6, AwakeSeconds: 4.32e6}, 20.65, 10.00},
		{Usage{WorkerRequests: 15e6, WorkerCPUMs: 105e6}, 8, 8},
	} {
		bill := prices.Bill(c.usage)
		near(t, "total", bill.TotalUSD, c.total, 0)
		near(t, "unrounded", bill.UnroundedUSD, c.unrounded, halfCent)
	}
}

func TestEachAllowanceIsFreeAndOneMoreIsRoundedUp(t *testing.T) {
	for _, c := range []struct {
		allowance Usage
		next      float64
	}{
		{Usage{Requests: 1e6}, 0.15}, {Usage{AwakeSeconds: 400_000 / 0.128}, 12.5}, {Usage{RowsWritten: 50e6}, 1}, {Usage{RowsRead: 25e9}, 0.001},
		{Usage{StoredGB: 5}, 0.2}, {Usage{KVReadUnits: 1e6}, 0.2}, {Usage{KVWriteUnits: 1e6}, 1}, {Usage{KVDeletes: 1e6}, 1}, {Usage{KVStoredGB: 1}, 0.2},
		{Usage{WorkerRequests: 10e6}, 0}, {Usage{WorkerCPUMs: 30e6}, 0},
	} {
		near(t, "at the allowance", prices.Bill(c.allowance).TotalUSD, 5, 0)
		near(t, "just past it", prices.Bill(c.allowance.Times(1.000001)).TotalUSD, 5+c.next, 1e-5)
	}
}

func rts(edit func(*Game)) Game {
	g := NewGame()
	g.Mode, g.MatchesPerDay, g.Players, g.MatchSeconds, g.MessagesPerMinute, g.AlarmEverySeconds = Lockstep, 500, 8, 1800, 12, 0
	edit(&g)
	return g
}

func TestTickflaresExample(t *testing.T) {
	for _, c := range []struct {
		game             Game
		unrounded, total float64
	}{
		{rts(func(g *Game) { g.RowsPerTurn, g.RowsPerSave = 4, 3 }), 173.39, 185.05},
		{rts(func(*Game) {}), 44.82, 56.05},
		{rts(func(g *Game) { g.PlayersClock, g.WakeSeconds = true, 0.01 }), 9.90, 20.65},
		{rts(func(g *Game) { g.PlayersClock = true }), 16.74, 20.65},
	} {
		e, _ := prices.EstimateGame(c.game, DefaultPeak)
		near(t, "unrounded", e.UnroundedUSD, c.unrounded, halfCent)
		near(t, "total", e.TotalUSD, c.total, halfCent)
	}
}

func TestTheAlarmAddsAboutTwoPercentToATickingHour(t *testing.T) {
	with, without := ticking(NewGame(), hour), ticking(rts(func(*Game) {}), hour)
	near(t, "rows", with.RowsWritten-without.RowsWritten, 120, 0)
	near(t, "requests", with.Requests-without.Requests, 120, 0)
	near(t, "share", prices.ListCost(with)/prices.ListCost(without), 1.02, 0.005)
}

func TestTheFreePlansLimits(t *testing.T) {
	for meter, daily := range map[Meter]Usage{
		MeterRequests: {MessagesIn: 100_000}, MeterDuration: {AwakeSeconds: 13_000 / 0.128}, MeterRowsWritten: {RowsWritten: 100_000},
		MeterRowsRead: {RowsRead: 5e6}, MeterWorkerRequests: {WorkerRequests: 100_000}, MeterStored: {StoredGB: 5 / DaysInMonth},
	} {
		under, over := prices.FreePlan(daily.Times(DaysInMonth*0.999)), prices.FreePlan(daily.Times(DaysInMonth*1.001))
		if !under.Fits || over.Fits || over.First != meter {
			t.Errorf("%s: %+v, then %+v", meter, under, over)
		}
	}
	if free := prices.FreePlan(Usage{KVReadUnits: 1}); free.Fits || !free.Unavailable {
		t.Errorf("the key-value backend: %+v", free)
	}
}

func TestOtherHostsPrices(t *testing.T) {
	for players, want := range map[float64][4]float64{
		100: {7, 24, 15, 0}, 500: {7, 24, 15, 125}, 751: {14, 48, 30, 250}, 2000: {21, 72, 45, 500}, 2001: {21, 72, 45, 1000.5}, 3000: {28, 96, 60, 1500},
	} {
		for i, host := range hosts {
			near(t, host.name, host.usd(players), want[i], 0)
		}
	}
}

func TestBreakEvensAreWhereTheCostsCross(t *testing.T) {
	g := rts(func(*Game) {})
	e, _ := prices.EstimateGame(g, DefaultPeak)
	at := func(matches float64) Estimate {
		sized, _ := prices.EstimateGame(rts(func(g *Game) { g.MatchesPerDay = matches }), DefaultPeak)
		return sized
	}
	from := *e.Hosts[0].CheaperFrom
	if before, after := at(from-1), at(from); before.Hosts[0].USD < before.TotalUSD || after.Hosts[0].USD >= after.TotalUSD {
		t.Errorf("a server is not first cheaper at %v", from)
	}
	near(t, "Photon's free tier, at half a peak player for each daily match", *e.Hosts[3].CheaperUpTo, 200, 0)
	near(t, "matches on the Free plan, at 10,088 requests each", *e.FreePlan.MatchesPerDay, 9, 0)
	g.MessagesPerMinute = *e.TickingCheaperAt
	near(t, "event against sync", prices.ListCost(g.in(Event, false).Match())/prices.ListCost(g.in(Sync, false).Match()), 1, 0.01)
	near(t, "the best lever", e.Levers[0].SavesUSD, 44.82-16.74, 0.01)
}

func TestWorldStrategies(t *testing.T) {
	w := NewWorld()
	w.Worlds, w.VisitsPerDay, w.VisitSeconds = 1, 0.2, 0
	near(t, "a game day in minutes", w.updateEvery()/60, 7.2, 1e-9)
	for name, want := range map[string][2]float64{"alarm": {1000, 432}, "visit": {0, 5 * day}, "back-off": {100 + 60 + 2, day}, "tick": {5 * day / 30, 0}} {
		usage, staleness := w.between(NewGame(), name)
		near(t, name+" alarms", usage.Alarms, want[0], 0)
		near(t, name+" staleness", staleness, want[1], 1e-6)
	}
	always, _ := w.month(NewGame(), "tick")
	near(t, "a room that never sleeps", prices.ListCost(Usage{AwakeSeconds: always.AwakeSeconds}), 4.20, halfCent)
}

func TestAMeasuredMatchScalesByItsParts(t *testing.T) {
	m := Measured{
		Once: Usage{Requests: 8}, PerSecond: Usage{MessagesIn: 4, AwakeSeconds: 0.001}, WakesPerSecond: 4, Objects: 1, Players: 8, Seconds: 100,
		Habits: []Habit{{Class: "Room", Cause: "alarm", EverySeconds: 60, Each: alarmUsage}},
	}
	match := m.Match(Played{MatchSeconds: 1800, WakeSeconds: 0.02})
	near(t, "requests", match.Requests, 8+30, 0)
	near(t, "awake", match.AwakeSeconds, 1.8+144, 1e-9)
	near(t, "awake, at most the match", m.Match(Played{MatchSeconds: 1800, WakeSeconds: 1}).AwakeSeconds, 1800, 0)
	near(t, "warnings", float64(len(m.Warnings())), 1, 0)
}

func TestBadInputNamesItsField(t *testing.T) {
	errorOf := func(_ Estimate, err error) error { return err }
	for field, err := range map[string]error{
		"players":       errorOf(prices.EstimateGame(rts(func(g *Game) { g.Players = -1 }), 3)),
		"matchesPerDay": errorOf(prices.EstimateGame(rts(func(g *Game) { g.MatchesPerDay = math.Inf(1) }), 3)),
		"rowsRead":      errorOf(prices.EstimateUsage(Usage{RowsRead: math.NaN()})),
		"visitSeconds":  errorOf(prices.EstimateWorld(World{Worlds: 1, VisitsPerDay: 3, VisitSeconds: day, GameSpeed: 1, Strategy: "tick"}, NewGame())),
	} {
		if bad, ok := errors.AsType[*FieldError](err); !ok || bad.Field != field {
			t.Errorf("%s: %v", field, err)
		}
	}
}

func anyUsage(t *rapid.T) (u Usage) {
	for _, quantity := range u.quantities() {
		*quantity = rapid.Float64Range(0, 1e11).Draw(t, "quantity")
	}
	return u
}

func TestPropertiesOfABill(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		usage := anyUsage(t)
		bill, grown := prices.Bill(usage), prices.Bill(usage.Plus(anyUsage(t)))
		if grown.TotalUSD < bill.TotalUSD || grown.UnroundedUSD < bill.UnroundedUSD {
			t.Fatalf("the bill fell from %v to %v", bill.TotalUSD, grown.TotalUSD)
		}
		if bill.TotalUSD < bill.UnroundedUSD {
			t.Fatalf("rounded %v is below %v", bill.TotalUSD, bill.UnroundedUSD)
		}
		total, unrounded := bill.PlanUSD, bill.PlanUSD
		for _, line := range bill.Lines {
			total, unrounded = total+line.USD, unrounded+line.UnroundedUSD
		}
		if math.Abs(total/bill.TotalUSD-1)+math.Abs(unrounded/bill.UnroundedUSD-1) > 1e-9 {
			t.Fatalf("the parts come to %v and %v in %+v", total, unrounded, bill)
		}
	})
}
