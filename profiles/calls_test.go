package profiles_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"github.com/roomscope/roomscope/profiles"
)

func TestCallsCountARecurringCallOnce(t *testing.T) {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}}
	add := func(count int64, fromInnermost ...string) {
		sample := &profile.Sample{Value: []int64{count}}
		for _, name := range fromInnermost {
			sample.Location = append(sample.Location, &profile.Location{Line: []profile.Line{{Function: &profile.Function{Name: name}}}})
		}
		p.Sample = append(p.Sample, sample)
	}
	add(10, "visit", "diff", "visit", "diff", "tick")
	add(30, "encode", "diff", "diff", "tick")
	add(20, "diff", "join")
	add(40, "encode", "tick")

	callers, callees := profiles.Calls(p, "diff")
	if diff := cmp.Diff([]profiles.Call{{Name: "tick", Percent: 40}, {Name: "join", Percent: 20}, {Name: "visit", Percent: 10}}, callers); diff != "" {
		t.Errorf("callers: %s", diff)
	}
	if diff := cmp.Diff([]profiles.Call{{Name: "encode", Percent: 30}, {Name: "visit", Percent: 10}}, callees); diff != "" {
		t.Errorf("callees: %s", diff)
	}
}
