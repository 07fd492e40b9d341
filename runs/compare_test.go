package runs

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"testing"

	"github.com/roomscope/roomscope/estimator"
)

func runWithRoundTrips(p50 float64, seconds ...float64) *Run {
	result := Result{Name: "a", Play: Play{CommandMs: &Distribution{P50: p50}}}
	for _, ms := range seconds {
		result.Series = append(result.Series, Point{Answers: 1, CommandMsSum: ms})
	}
	return &Run{Results: []Result{result}}
}

func TestATimingIsWorseOnlyBeyondTheNoise(t *testing.T) {
	before := runWithRoundTrips(50, 48, 52, 90, 45, 50)
	for _, c := range []struct {
		want  string
		after *Run
	}{
		{"worse", runWithRoundTrips(120, 110, 125, 120, 118, 130)},
		{"better", runWithRoundTrips(20, 19, 22, 20, 18, 25)},
		{"within noise", runWithRoundTrips(70, 40, 95, 70, 46, 75)},
		{"within noise", runWithRoundTrips(55, 91, 92, 93, 94, 95)},
		{"too few samples", runWithRoundTrips(120, 120, 121)},
	} {
		if comparison, _ := Compare(before, c.after); comparison.Results[0].Figures[0].Verdict != c.want {
			t.Errorf("want %s, got %+v", c.want, comparison.Results[0].Figures)
		}
	}
}

func TestMoneyIsComparedForEachMatchWithItsCause(t *testing.T) {
	savingEvery := func(seconds float64) *Run {
		result := Result{Name: "a", Rooms: 1, Usage: &estimator.Usage{}, Played: &estimator.Played{MatchesPerDay: 1000, MatchSeconds: 1800}, PerMatch: &estimator.Measured{
			Players: 8, PerSecond: estimator.Usage{AwakeSeconds: 1},
			Habits: []estimator.Habit{{Class: "Room", Cause: "timer", EverySeconds: seconds, Each: estimator.Usage{RowsWritten: 1}}},
		}}
		result.Derive(estimator.ListPrices())
		return &Run{Results: []Result{result}}
	}
	after := savingEvery(0.5)
	after.Machine.Cores = 64
	comparison, _ := Compare(savingEvery(5), after)
	duration, rows := comparison.Results[0].Money.Meters[0], comparison.Results[0].Money.Meters[1]
	// 3,600 rows in each of 30,417 matches is 59.5 million over the allowance.
	if duration.Notable || rows.Old != 360 || rows.New != 3600 || math.Abs(*rows.MonthlyChangeUSD-59.5) > 0.01 ||
		rows.Cause != "Room's timer writes every 0.5 s, where it did every 5 s" || len(comparison.Warnings) != 1 {
		t.Errorf("%+v %+v %q", duration, rows, comparison.Warnings)
	}
}

// runTicking has three players who get 10 ticks a second, and then none.
func runTicking(seconds, ofSeconds int) *Run {
	result := Result{Name: "a", Play: Play{TicksPerSecond: &Rate{Median: 10 * float64(seconds) / float64(ofSeconds)}}, Series: make(Series, ofSeconds+3)}
	for i := range ofSeconds {
		if result.Series[i].PlayerSeconds = 3; i < seconds {
			result.Series[i].Ticks = 30
		}
	}
	return &Run{Results: []Result{result}}
}

func TestARoomThatStopsTickingIsWorse(t *testing.T) {
	for _, c := range [][2]int{{7, 20}, {2, 8}, {14, 20}, {7, 8}} {
		healthy, stopped := runTicking(c[1], c[1]), runTicking(c[0], c[1])
		broken, _ := Compare(healthy, stopped)
		mended, _ := Compare(stopped, healthy)
		if got := broken.Results[0].Figures[0].Verdict + ", " + mended.Results[0].Figures[0].Verdict; got != "worse, better" {
			t.Errorf("ticking for %d of %d s, and mended: %s", c[0], c[1], got)
		}
	}
	if never, _ := Compare(runTicking(8, 8), runWithRoundTrips(50)); never.Sound {
		t.Error("a room that never ticks is soundly compared with one that does")
	}
}

func TestMoneyIsComparedAtEachRunsOwnPrices(t *testing.T) {
	pricedAt := func(rowsUSD float64, played *estimator.Played) *Run {
		prices := estimator.ListPrices()
		prices.RoomGB, prices.MessagesPerRequest = 0.5, 7
		prices.Meters[estimator.MeterRowsWritten] = estimator.Price{USD: rowsUSD, Per: 1e6}
		second := estimator.Usage{AwakeSeconds: 1, Requests: 1, MessagesIn: 3, RowsWritten: 2}
		result := Result{
			Name: "a", Rooms: 1, Usage: new(second.Times(12)), UsageByPhase: &Phases{Steady: second.Times(10)}, Steady: Steady{RoomSeconds: 10, PlayerSeconds: 20},
			Played: played, PerMatch: &estimator.Measured{Players: 2, PerSecond: second},
		}
		result.Derive(prices)
		return &Run{Prices: &prices, Results: []Result{result}}
	}
	for _, played := range []*estimator.Played{nil, {MatchesPerDay: 1000, MatchSeconds: 600}} {
		before, after := pricedAt(10, played), pricedAt(30, played)
		own := func(run *Run) float64 { return *firstOf(run.Results[0].MatchUSD, run.Results[0].RoomHourUSD) }
		apart, _ := Compare(before, after)
		alike, _ := Compare(before, before)
		if money := apart.Results[0].Money; math.Abs(money.OldUSD-own(before))+math.Abs(money.NewUSD-own(after)) > 1e-9 {
			t.Errorf("each %s went from $%g to $%g, and the runs say $%g and $%g", money.Each, money.OldUSD, money.NewUSD, own(before), own(after))
		}
		if len(apart.Warnings) != 1 || len(alike.Warnings) != 0 {
			t.Errorf("warnings at different prices %q, and at the same %q", apart.Warnings, alike.Warnings)
		}
	}
}

func TestTheManualGivesEveryThreshold(t *testing.T) {
	manual, err := os.ReadFile("../docs/ci.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range figures {
		row := fmt.Sprintf("`%s`[^|\n]*[|] %g%% ", f.name, 100*f.share)
		if f.absolute > 0 {
			row += fmt.Sprintf("and %g ", f.absolute)
		}
		if !regexp.MustCompile(row).Match(manual) {
			t.Errorf("docs/ci.md has no row like %q", row)
		}
	}
}
