package job

import (
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/runs"
)

type played struct {
	runs.Result
	findings []runs.Finding
}

// playTables prices 1,000 matches a day of testdata/tables, each of two players for 1,000 s.
func playTables(t *testing.T, env, query string) played {
	t.Helper()
	t.Parallel()
	scenario := "path: /?" + query + "\nplayers: 2\nduration: 1s\nmatch: {length: 1000s, perDay: 1000}\n"
	spec := New(KindPlay)
	spec.ScenarioFile = &File{Path: "tables.yaml", Text: []byte(scenario)}
	spec.Project = &project.Options{Dir: "testdata/tables", Env: env}
	spec.MatchTime = 30 * time.Second
	spec.Out = filepath.Join(t.TempDir(), "run")
	saved, err := Run(t.Context(), spec, Hooks{})
	if err != nil {
		t.Fatal(err)
	}
	return played{saved.Run.Results[0], saved.Run.Findings}
}

func TestOnlyWhatOpenRoomsShareIsPricedAsOneObject(t *testing.T) {
	const eachMatch, oneObject = 1000 * 1000 * 730 / 24, 730 * 3600
	for name, test := range map[string]struct {
		query string
		awake float64
		doubt string
	}{
		"an emptied table is used again": {"seats=2", eachMatch, ""},
		"a table seats three parties":    {"seats=6", eachMatch, "Set players to as many as it seats"},
		"one table seats everyone":       {"seats=1000", oneObject, ""},
	} {
		t.Run(name, func(t *testing.T) {
			result := playTables(t, "", test.query)
			if awake := result.Estimate.Usage.AwakeSeconds; math.Abs(awake/test.awake-1) > 0.1 {
				t.Errorf("awake for %.0f s in a month, want %.0f", awake, test.awake)
			}
			doubts := strings.Join(result.PerMatch.Doubts, " ")
			if !strings.Contains(doubts, test.doubt) || test.doubt == "" && doubts != "" {
				t.Errorf("the doubts are %q, want %q", doubts, test.doubt)
			}
		})
	}
}

func TestAValueInKVIsStoredUntilItExpires(t *testing.T) {
	// A day's matches hold 0.2 GB, and the leap that shows their end may be an eighth late.
	if gb := playTables(t, "", "seats=2&ttl=86400").Estimate.Usage.WorkersKVStoredGB; gb < 0.18 || gb > 0.23 {
		t.Errorf("%v GB are stored", gb)
	}
}

func TestAConsumersWorkGoesWithTheAlarmThatFeedsItsQueue(t *testing.T) {
	writes := playTables(t, "", "seats=2&news=1000").Estimate.Usage.WorkersKVWrites
	if math.Abs(writes/730-1) > 0.1 {
		t.Errorf("%v writes in a month, for a lobby that sends one message an hour", writes)
	}
}

func TestAnAlarmThatACronStopsIsNoLeak(t *testing.T) {
	for _, found := range playTables(t, "swept", "seats=2&news=2").findings {
		if found.Code == "awake-alone" {
			t.Error(found.Message)
		}
	}
}
