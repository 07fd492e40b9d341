package tui

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

var noon = time.Date(2026, 12, 10, 12, 0, 0, 0, time.UTC)

// sweptRoom is a bench room that is asked for ten ticks a second, and slows down past 100 players.
func sweptRoom(players int, slowness float64) runs.Result {
	rate, trips := min(10, 1000/float64(players)), &runs.Histogram{}
	for i := range 1000 {
		trips.Record(slowness * float64(players) * float64(200+i) / 1000)
	}
	usage := estimator.Usage{Source: estimator.SourceLocal, AwakeSeconds: 6, Requests: float64(players), MessagesIn: 1000, RowsWritten: 6}
	result := runs.Result{
		Name: fmt.Sprint(players, " players"), Rooms: 1, Players: players, Shape: &runs.Shape{Units: 100, Players: players, Rate: 10}, Usage: &usage,
		Play: runs.Play{
			TicksPerSecond: &runs.Rate{Asked: 10, Median: 10, Worst: 10}, FramesPerSecond: &runs.Rate{Asked: 10, Median: rate, Worst: 0.8 * rate}, CommandMs: trips.Distribution(),
			SentKBPerSecond: &runs.Rate{Median: 40, Worst: 44}, WireKBPerSecond: &runs.Rate{Median: 10, Worst: 11}, FrameGapMs: trips.Distribution(),
		},
		PerMatch: &estimator.Measured{PerSecond: usage.Times(1.0 / 6), Objects: 1, Players: float64(players), Seconds: 60},
		RoomRows: []runs.Room{{Name: fmt.Sprint("r", players), Players: players, Joined: players, PlayedSeconds: 2, Usage: &usage, AwakeAloneSeconds: new(4.0)}},
	}
	for second := range 5 {
		result.Series = append(result.Series, runs.Point{AtSeconds: float64(second), Seconds: 1, Answers: 10, CommandMsSum: 400, CommandMsMax: float64(60 + 10*second)})
	}
	result.Derive(estimator.ListPrices())
	return result
}

func tickProfile() *profile.Profile {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}, PeriodType: &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}}
	at := map[string]*profile.Location{}
	for i, name := range []string{"tick", "broadcast", "encode", "move"} {
		function := &profile.Function{ID: uint64(i + 1), Name: name, Filename: "room.ts", StartLine: int64(10 * (i + 1))}
		at[name] = &profile.Location{ID: function.ID, Line: []profile.Line{{Function: function}}}
		p.Function, p.Location = append(p.Function, function), append(p.Location, at[name])
	}
	p.Sample = []*profile.Sample{
		{Value: []int64{600}, Location: []*profile.Location{at["encode"], at["broadcast"], at["tick"]}},
		{Value: []int64{150}, Location: []*profile.Location{at["broadcast"], at["tick"]}},
		{Value: []int64{250}, Location: []*profile.Location{at["move"], at["tick"]}},
	}
	return p
}

// savedRuns writes a run that passed, and a later one that is slower, leaks and has a profile.
func savedRuns(t *testing.T) (runsDir string) {
	runsDir = t.TempDir()
	sweep := func(at time.Time, slowness float64) *runs.Run {
		return &runs.Run{
			Format: runs.Format, Verdict: runs.Pass, Command: "rates", StartedAt: at, Seconds: 20, Target: runs.Target{Kind: "bench"},
			Results: []runs.Result{sweptRoom(50, slowness), sweptRoom(100, slowness), sweptRoom(200, slowness)},
		}
	}
	earlier, later, laterDir := sweep(noon.Add(-time.Hour), 1), sweep(noon, 2), filepath.Join(runsDir, "20261210-120000-rates-b")
	later.Verdict = runs.Fail
	later.Findings = []runs.Finding{{Code: "awake-alone", Severity: runs.SeverityFail, Result: "200 players", Room: "r200", CostUSD: 0.0001, Message: "r200 was awake for 4 s with nobody connected."}}
	later.Results[2].Profiles = []runs.Profile{{Kind: "cpu", File: "cpu.pb.gz", Players: 200, OutsideJSPercent: new(40.0)}}
	for _, err := range []error{
		runs.Write(filepath.Join(runsDir, "20261210-110000-rates-a"), earlier), runs.Write(laterDir, later), profiles.Write(filepath.Join(laterDir, "cpu.pb.gz"), tickProfile()),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return runsDir
}
