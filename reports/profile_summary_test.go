package reports

import (
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

func TestAThinProfileNamesNoHottestFunction(t *testing.T) {
	saved := runs.Profile{
		Kind: "cpu", Players: 4, OutsideJSPercent: new(95.0), Kinds: []runs.Share{{Name: "runtime", Percent: 50}},
		Hottest: []runs.Share{{Name: "(program)", Percent: 50}, {Name: "[meter] fetch", Percent: 30}, {Name: "step", Percent: 20}},
	}
	for samples, thin := range map[int64]bool{39: true, 400: false} {
		saved.Samples = samples
		run := &runs.Run{Command: "measure", Results: []runs.Result{{Name: "a", Profiles: []runs.Profile{saved}}}}
		taken := &profile.Profile{
			SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}},
			Sample:     []*profile.Sample{{Value: []int64{samples, samples * 1e6}}},
		}
		tables, ending, _ := strings.Cut(wordsOf(t, Run(run)), "In short")
		top := wordsOf(t, Profile("a", profiles.Top(taken), &saved, 10))
		for _, text := range []string{tables, ending, top} {
			if strings.Contains(text, "too few") != thin {
				t.Errorf("with %d samples: %s", samples, text)
			}
		}
		if strings.Contains(ending, "hottest function is step (1%)") == thin || strings.Contains(ending, "95%") == thin {
			t.Errorf("with %d samples it ends: %s", samples, ending)
		}
	}
}
