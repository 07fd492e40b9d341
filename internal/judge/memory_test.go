package judge

import (
	"math"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/runs"
)

// weighed is a match of 160 s, in which a heap of so many MB is read every 10 s.
func weighed(matches int, heap Heap, mbAt func(seconds float64) float64) Memory {
	heap = Heap{
		Loaded: heap.Loaded * megabyte, Warm: heap.Warm * megabyte,
		WarmUpPeak: heap.WarmUpPeak * megabyte, Rested: heap.Rested * megabyte,
	}
	for at := time.Duration(0); at <= 160*time.Second; at += 10 * time.Second {
		heap.Play = append(heap.Play, Sample{at, mbAt(at.Seconds()) * megabyte})
	}
	return Memory{Heaps: []Heap{heap}, Matches: matches, WarmUp: 10 * time.Second}
}

func TestARoomsMemoryHasItsModuleOnceAndNothingOfOtherRooms(t *testing.T) {
	steady := func(mb float64) func(float64) float64 { return func(float64) float64 { return mb } }
	for name, test := range map[string]struct {
		memory Memory
		wantMB float64
	}{
		"a module of 20 and eight rooms of 30": {weighed(8, Heap{Loaded: 20, Warm: 20, Rested: 20}, steady(260)), 50},
		"a table of 40 built on first use":     {weighed(2, Heap{Loaded: 1, Warm: 41, Rested: 41}, steady(61)), 51},
		"each room leaves 70 in the module":    {weighed(1, Heap{Loaded: 1, Warm: 71, Rested: 141}, steady(141)), 71},
		"the warm-up's room grew after its players left": {
			weighed(1, Heap{Loaded: 1, WarmUpPeak: 11, Warm: 501, Rested: 511}, steady(511)), 11,
		},
		"the warm-up's room left memory late": {weighed(1, Heap{Loaded: 1, Warm: 61, Rested: 1}, steady(61)), 61},
		"nothing could be read":               {Memory{}, 0},
	} {
		if got := test.memory.PeakMB(); math.Abs(got-test.wantMB) > 0.11 {
			t.Errorf("%s: %g MB, want %g", name, got, test.wantMB)
		}
	}
}

func TestMemoryFailsPastTheLimitAndWarnsOfWhatWouldPassIt(t *testing.T) {
	for name, test := range map[string]struct {
		mbAt func(seconds float64) float64
		says string
	}{
		"crosses":       {func(s float64) float64 { return 1 + s }, "limit of 128 MB at 2 min 10 s"},
		"near":          {func(s float64) float64 { return min(1+5*s, 110) }, "86%"},
		"grows":         {func(s float64) float64 { return 1 + s/4 }, "crosses the limit at about 8 min 28 s"},
		"bounded":       {func(s float64) float64 { return min(1+s, 90) }, ""},
		"freed by naps": {func(s float64) float64 { return 1 + 2*math.Mod(s, 40) }, ""},
		"noise":         {func(s float64) float64 { return 90 + s/200 }, ""},
	} {
		memory := weighed(1, Heap{Loaded: 1, Warm: 1, Rested: 1}, test.mbAt)
		expect(t, name, Limits(memory.Watched(24*time.Hour)), finding.LimitCrossed, test.says)
	}
}

func TestAMeanOfRoomsIsUnsureOnlyIfTheyHoldMuchTogether(t *testing.T) {
	for total, want := range map[float64]bool{80: false, 200: true, 1100: false} {
		if weighed(8, Heap{Loaded: 1, Warm: 1}, func(float64) float64 { return total }).IsUnsure() != want {
			t.Errorf("eight rooms with %g MB: unsure is not %t", total, want)
		}
	}
}

func TestARuntimeOutOfMemoryIsASymptomOfARoomThatCrossed(t *testing.T) {
	crossed := weighed(1, Heap{Loaded: 1, Warm: 1}, func(s float64) float64 { return 1 + s })
	run := runs.Run{Findings: append(Limits(crossed.Watched(0)).Findings, New(finding.OutOfMemory, "in the soak"))}
	Tidy(&run)
	if len(run.Findings) != 1 || !CrossedMemory(run.Findings) {
		t.Errorf("the findings are %+v", run.Findings)
	}
}

func TestAGrowthsPaceDoesNotDependOnWhenMemoryWasRead(t *testing.T) {
	readAt := func(seconds ...float64) Judgement {
		heap := Heap{Loaded: megabyte, Warm: megabyte, Rested: megabyte}
		for _, at := range seconds {
			heap.Play = append(heap.Play, Sample{time.Duration(at * float64(time.Second)), (1 + at) * megabyte})
		}
		return Limits(Memory{Heaps: []Heap{heap}, Matches: 1}.Watched(time.Hour))
	}
	expect(t, "off the quarters", readAt(0, 11, 22, 33, 44, 55, 66, 80), finding.LimitCrossed, "at about 2 min 7 s")
	expect(t, "too seldom to tell", readAt(0, 80), finding.LimitCrossed, "")
}
