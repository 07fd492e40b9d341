package profileview

import (
	"fmt"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

// meteredProfile has 100 samples: 50 in the game, 30 in send, and 20 in the meter that wraps them both.
func meteredProfile() *profile.Profile {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}}
	frame := func(name, file string) *profile.Location {
		function := &profile.Function{ID: uint64(len(p.Function) + 1), Name: name, Filename: file}
		location := &profile.Location{ID: function.ID, Line: []profile.Line{{Function: function}}}
		p.Function = append(p.Function, function)
		p.Location = append(p.Location, location)
		return location
	}
	dispatch, count := frame("[meter] dispatch", "roomscope-meter.js"), frame("[meter] count", "roomscope-meter.js")
	run, send, tick := frame("run", ""), frame("send", ""), frame("tick", "room.ts")
	p.Sample = []*profile.Sample{
		{Value: []int64{50}, Location: []*profile.Location{tick, run, dispatch}},
		{Value: []int64{30}, Location: []*profile.Location{send, count, tick, run, dispatch}},
		{Value: []int64{15}, Location: []*profile.Location{count, tick, run, dispatch}},
		{Value: []int64{5}, Location: []*profile.Location{run, dispatch}},
	}
	return p
}

func TestSharesAreOfAllTheCPUWithTheMeterFolded(t *testing.T) {
	folded := profiles.FoldMeter(meteredProfile())
	saved := runs.Profile{CPUSeconds: 2, SampledSeconds: 0.5, CompressionPercent: new(45.0)}
	summary := OfAllCPU(profiles.Top(folded), &saved)
	want := "[{compression 45} {outside JavaScript 30} {game code 12.5} {sending 7.5} {meter 5}]"
	if got := fmt.Sprint(summary.Kinds); got != want {
		t.Errorf("kinds: %s", got)
	}
	if tick := summary.Functions[0]; len(summary.Functions) != 3 || tick.FlatPercent != 12.5 || tick.CumPercent != 20 {
		t.Errorf("functions: %+v", summary.Functions)
	}
	root := withUnsampled(profiles.Flame(folded), saved)
	var blocks string
	for _, block := range root.Callees {
		blocks += fmt.Sprintf("%s %d; ", block.Name, 100*block.Value/root.Value)
	}
	if blocks != "compression 45; outside JavaScript 30; tick 20; [meter] Roomscope's own 5; " {
		t.Errorf("the flame graph: %s", blocks)
	}
}

func TestSharesAddUpWhateverIsKnownOfTheCPU(t *testing.T) {
	for want, saved := range map[string]runs.Profile{
		"[{game code 100}]":                        {},
		"[{outside JavaScript 75} {game code 25}]": {OutsideJSPercent: new(75.0)},
		"[{game code 75} {compression 25}]":        {CPUSeconds: 1, SampledSeconds: 1.2, CompressionPercent: new(25.0)},
		"[{game code 50} {outside JavaScript 50}]": {CPUSeconds: 1, SampledSeconds: 0.5},
	} {
		saved.Kinds = []runs.Share{{Name: "game code", Percent: 100}}
		if got := fmt.Sprint(saved.AllKinds()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
