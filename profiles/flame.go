package profiles

import (
	"cmp"
	"slices"

	"github.com/google/pprof/profile"
)

// Frame is a box of a flame graph: a function as called from one stack, with all that it calls.
type Frame struct {
	Name  string
	Value int64
	// Kind is that of the work done there, as in a Summary.
	Kind    string
	Callees []*Frame
}

// Flame folds a profile's stacks into a tree under one root, with the widest callees first.
func Flame(p *profile.Profile) *Frame {
	type call struct {
		caller *Frame
		name   string
	}
	root, index, frames := &Frame{Name: "all"}, valueIndex(p), map[call]*Frame{}
	for _, sample := range p.Sample {
		stack, at := stackOf(sample), root
		root.Value += sample.Value[index]
		for depth, function := range slices.Backward(stack) {
			key := call{at, function.Name}
			if frames[key] == nil {
				frames[key] = &Frame{Name: function.Name, Kind: kindIn(p.SampleType[index].Unit, stack[depth:])}
				at.Callees = append(at.Callees, frames[key])
			}
			at = frames[key]
			at.Value += sample.Value[index]
		}
	}
	root.sort()
	return root
}

func (f *Frame) sort() {
	slices.SortFunc(f.Callees, func(a, b *Frame) int { return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(a.Name, b.Name)) })
	for _, callee := range f.Callees {
		callee.sort()
	}
}
