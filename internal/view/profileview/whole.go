package profileview

import (
	"cmp"
	"math"
	"slices"

	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

// OfAllCPU returns a summary whose shares are of the runtime's measured CPU, with each part that no sample caught as
// a kind of its own. Amounts stay as sampled. saved may be nil, and then nothing changes.
func OfAllCPU(summary profiles.Summary, saved *runs.Profile) profiles.Summary {
	if saved == nil {
		return summary
	}
	sampled := saved.Sampled()
	summary.Functions = slices.Clone(summary.Functions)
	for i := range summary.Functions {
		summary.Functions[i].FlatPercent *= sampled
		summary.Functions[i].CumPercent *= sampled
	}
	taken := *saved
	taken.Kinds = nil
	for _, kind := range summary.Kinds {
		taken.Kinds = append(taken.Kinds, runs.Share(kind))
	}
	summary.Kinds = nil
	for _, kind := range taken.AllKinds() {
		summary.Kinds = append(summary.Kinds, profiles.Kind(kind))
	}
	return summary
}

// withUnsampled widens a flame graph to all of the runtime's CPU.
func withUnsampled(root *profiles.Frame, saved runs.Profile) *profiles.Frame {
	sampled := saved.Sampled()
	if sampled == 1 || root.Value <= 0 {
		return root
	}
	// A profile of whole percents may say that nothing was sampled, and its samples are then drawn as a hair.
	all := float64(root.Value) / max(sampled, 0.001)
	for _, part := range saved.Unsampled() {
		block := &profiles.Frame{Name: part.Name, Kind: part.Name, Value: int64(math.Round(all * part.Percent / 100))}
		root.Callees = append(root.Callees, block)
		root.Value += block.Value
	}
	slices.SortStableFunc(root.Callees, func(a, b *profiles.Frame) int { return cmp.Compare(b.Value, a.Value) })
	return root
}

// together is the first of a result's profiles, with the CPU of them all.
func together(repeats []runs.Profile) *runs.Profile {
	all := repeats[0]
	for _, saved := range repeats[1:] {
		all.CPUSeconds += saved.CPUSeconds
		all.SampledSeconds += saved.SampledSeconds
	}
	return &all
}

// TooFew reports whether a profile has under 100 samples, where chance moves a share by more than 10 points.
// A heap profile does not count its samples.
func TooFew(samples int64) bool { return samples > 0 && samples < 100 }
