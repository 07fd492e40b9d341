package estimator

import (
	"maps"
	"slices"
	"testing"
)

func TestEachProductIsFreeToItsAllowanceAndThenAtItsPrice(t *testing.T) {
	for meter, c := range map[Meter]struct {
		allowance Usage
		// twiceUSD is the price of as much again.
		twiceUSD float64
	}{
		MeterD1RowsRead:       {Usage{D1RowsRead: 25e9}, 25},
		MeterD1RowsWritten:    {Usage{D1RowsWritten: 50e6}, 50},
		MeterD1Stored:         {Usage{D1StoredGB: 5}, 3.75},
		MeterWorkersKVReads:   {Usage{WorkersKVReads: 10e6}, 5},
		MeterWorkersKVWrites:  {Usage{WorkersKVWrites: 1e6}, 5},
		MeterWorkersKVDeletes: {Usage{WorkersKVDeletes: 1e6}, 5},
		MeterWorkersKVLists:   {Usage{WorkersKVLists: 1e6}, 5},
		MeterWorkersKVStored:  {Usage{WorkersKVStoredGB: 1}, 0.5},
		MeterR2ClassA:         {Usage{R2ClassA: 1e6}, 4.5},
		MeterR2ClassB:         {Usage{R2ClassB: 10e6}, 3.6},
		MeterR2Stored:         {Usage{R2StoredGB: 10}, 0.15},
		MeterQueueOperations:  {Usage{QueueOperations: 1e6}, 0.4},
	} {
		near(t, string(meter)+" at the allowance", prices.Bill(c.allowance).TotalUSD, 5, 0)
		near(t, string(meter)+" at twice that", prices.Bill(c.allowance.Times(2)).TotalUSD, 5+c.twiceUSD, 1e-9)
	}
}

func TestCloudflaresExampleOfLogs(t *testing.T) {
	for _, month := range []Usage{{LogGB: 75}, {LogEvents: 75e6}, {LogEvents: 1, LogGB: 75}} {
		near(t, "75 GB of logs", prices.Bill(month).TotalUSD-prices.PlanUSD, 7, 1e-9)
	}
}

func TestTheSizeOfALogIsAGuessUnlessItIsGiven(t *testing.T) {
	guessed, _ := prices.EstimateUsage(Usage{LogEvents: 150e6})
	if len(guessed.LogSizes) != 2 {
		t.Fatalf("other sizes: %+v", guessed.LogSizes)
	}
	near(t, "at 0.5 KB", guessed.LogSizes[0].TotalUSD, 12, 1e-9)
	near(t, "at 1 KB", guessed.TotalUSD, 32.5, 1e-9)
	near(t, "at 2 KB", guessed.LogSizes[1].TotalUSD, 73.5, 1e-9)

	known := prices
	known.LogBytes = 500
	given, _ := known.EstimateUsage(Usage{LogEvents: 150e6})
	if given.TotalUSD != 12 || given.Usage.LogGB != 75 || given.LogSizes != nil {
		t.Errorf("at a given 500 bytes: $%v for %v GB, and %+v", given.TotalUSD, given.Usage.LogGB, given.LogSizes)
	}
}

func TestTheFreePlansLimitOnEachProduct(t *testing.T) {
	daily := func(u Usage) Usage { return u.Times(DaysInMonth) }
	for meter, limit := range map[Meter]Usage{
		MeterD1RowsRead:       daily(Usage{D1RowsRead: 5e6}),
		MeterD1RowsWritten:    daily(Usage{D1RowsWritten: 100_000}),
		MeterD1Stored:         {D1StoredGB: 5},
		MeterWorkersKVReads:   daily(Usage{WorkersKVReads: 100_000}),
		MeterWorkersKVWrites:  daily(Usage{WorkersKVWrites: 1000}),
		MeterWorkersKVDeletes: daily(Usage{WorkersKVDeletes: 1000}),
		MeterWorkersKVLists:   daily(Usage{WorkersKVLists: 1000}),
		MeterWorkersKVStored:  {WorkersKVStoredGB: 1},
		MeterR2ClassA:         {R2ClassA: 1e6},
		MeterR2ClassB:         {R2ClassB: 10e6},
		MeterR2Stored:         {R2StoredGB: 10},
		MeterQueueOperations:  daily(Usage{QueueOperations: 10_000}),
	} {
		at := prices.FreePlan(limit)
		past := prices.FreePlan(limit.Times(1.001))
		if !at.Fits || past.Fits || past.First != meter {
			t.Errorf("%s: at the limit %+v, and past it %+v", meter, at, past)
		}
	}

	if free := prices.FreePlan(daily(Usage{LogGB: 2})); !free.Fits || free.LogsDropped != 0.75 {
		t.Errorf("logs past the limit are only dropped: %+v", free)
	}
	match := Measured{EndsByItself: true, Seconds: 60, Players: 2, Once: Usage{Requests: 2, WorkersKVWrites: 40}}
	e, _ := prices.EstimateMeasured(match, Played{MatchesPerDay: 26}, DefaultPeak)
	if free := e.FreePlan; free.Fits || free.First != MeterWorkersKVWrites || *free.MatchesPerDay != 25 {
		t.Errorf("40 writes a match: %+v", free)
	}
}

func TestAPriceListOfTheFirstReleaseTakesTheBuiltInPricesOfLaterMeters(t *testing.T) {
	old := ListPrices()
	old.LogBytes = 0
	maps.DeleteFunc(old.Meters, func(meter Meter, _ Price) bool {
		return meter.Product() != "Durable Objects" && meter.Product() != "Workers"
	})
	old.Meters[MeterRequests] = Price{USD: 1, Per: 1e6}
	if err := old.Check(); err != nil {
		t.Fatal(err)
	}
	month := Usage{Requests: 3e6, WorkersKVWrites: 2e6, LogEvents: 75e6}
	near(t, "the bill", old.Bill(month).TotalUSD, 5+3+5+7, 1e-9)
}

func TestOnlyWhatIsInUseIsNamedAsNotPriced(t *testing.T) {
	for _, c := range []struct {
		usage Usage
		want  []string
	}{
		{Usage{Requests: 1}, []string{"tax"}},
		{Usage{D1RowsRead: 1, WorkerRequests: 1}, []string{"what D1 stores", "the Worker's CPU time", "tax"}},
		{Usage{D1RowsRead: 1, D1StoredGB: 1, WorkerRequests: 1, WorkerCPUMs: 1}, []string{"tax"}},
	} {
		if got := c.usage.NotPriced(); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
