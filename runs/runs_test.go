package runs

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/roomscope/roomscope/internal/seeded"
)

func TestMergedHistogramsEqualOneAndKeepThreeDigits(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(0, 100_000), 2, 200).Draw(t, "values")
		var whole Histogram
		var halves [2]Histogram
		for i, value := range values {
			whole.Record(value)
			halves[i%2].Record(value)
			if i == 0 {
				_, _ = json.Marshal(&whole) // as a checkpoint does, which must leave nothing stale
			}
		}
		var saved Distribution
		data, _ := json.Marshal(halves[0].Distribution())
		if err := json.Unmarshal(data, &saved); err != nil {
			t.Fatal(err)
		}
		merged, _ := json.Marshal(saved.plus(halves[1].Distribution()))
		if want, _ := json.Marshal(whole.Distribution()); !bytes.Equal(merged, want) {
			t.Fatalf("merged %s, whole %s", merged, want)
		}
		slices.Sort(values)
		if exact := values[(len(values)-1)/2]; math.Abs(whole.Percentile(50)-exact) > exact/1000+0.001 {
			t.Fatalf("median %v, exactly %v", whole.Percentile(50), exact)
		}
	})
}

func TestALongSeriesIsThinnedAndLosesNoCount(t *testing.T) {
	var series Series
	for second := range 20_000 {
		series = series.Append(Point{AtSeconds: float64(second), Seconds: 1, Frames: 3, CommandMsMax: float64(second)})
	}
	var total Point
	for _, point := range series {
		total = total.Plus(point)
	}
	if len(series) > maxPoints || len(series) < maxPoints/2 || total.Frames != 60_000 || total.CommandMsMax != 19_999 {
		t.Fatalf("%d points, in all %+v", len(series), total)
	}
}

func TestAKilledRunIsReadUpToItsJournalsLastWholeLine(t *testing.T) {
	dir := t.TempDir()
	journal, err := StartJournal(dir)
	if err != nil {
		t.Fatal(err)
	}
	journal.AddRoom("a", Room{Name: "r1"})
	journal.AddFinding(Finding{Code: "stall"})
	_, _ = journal.file.WriteString(`{"result":"a","room":{"na`)
	_ = journal.file.Close()
	if err := Write(dir, &Run{Format: Format, Verdict: Interrupted, Results: []Result{{Name: "a"}}}); err != nil {
		t.Fatal(err)
	}
	run, err := Read(dir)
	if err != nil || len(run.Results[0].RoomRows) != 1 || len(run.Findings) != 1 {
		t.Fatalf("%+v, %v", run, err)
	}
}

func TestLostDataFailsEvenWhenTheTestWasAtFault(t *testing.T) {
	lag := Finding{Code: "generator-lag", Severity: SeverityInconclusive, Result: "a"}
	for want, findings := range map[Verdict][]Finding{
		Pass:         {{Code: "stall", Severity: SeverityWarning}},
		Inconclusive: {lag, {Code: "no-recovery", Severity: SeverityFail, Result: "a"}},
		Fail:         {lag, {Code: "lost-commands", Severity: SeverityFail, Result: "a"}},
	} {
		if got := Judge(findings); got != want {
			t.Errorf("%v: %s, want %s", findings, got, want)
		}
	}
}

func TestASampleOfEachFormatOpensWhole(t *testing.T) {
	samples, _ := filepath.Glob("testdata/format*/*.json")
	if len(samples) == 0 {
		t.Fatal("no samples")
	}
	for _, sample := range samples {
		run, err := Read(sample)
		if err != nil {
			t.Fatal(err)
		}
		var again bytes.Buffer
		stored, _ := os.ReadFile(sample)
		var before, after any
		_, _, _ = run.Encode(&again), json.Unmarshal(stored, &before), json.Unmarshal(again.Bytes(), &after)
		if diff := cmp.Diff(before, after); diff != "" || before == nil {
			t.Errorf("%s changed on reading:\n%s", sample, diff)
		}
	}
}
