package profiles

import (
	"strings"

	"github.com/google/pprof/profile"
)

// wholeMeter stands for all of the meter's functions.
const wholeMeter = meterMark + "Roomscope's own"

// FoldMeter returns a copy of a profile whose stacks read as they would without Roomscope's meter.
// What the meter used itself is kept, as one function that nothing calls.
func FoldMeter(p *profile.Profile) *profile.Profile {
	folded := p.Copy()
	var meter *profile.Location
	for _, sample := range folded.Sample {
		var kept []*profile.Location
		for depth, location := range sample.Location {
			if !isMeters(sample.Location[depth:]) {
				kept = append(kept, location)
			}
		}
		if isMeters(sample.Location) {
			if meter == nil {
				meter = addMeter(folded)
			}
			kept = []*profile.Location{meter}
		}
		sample.Location = kept
	}
	return folded
}

// isMeters reports whether a stack's innermost frame is the meter's, or the AsyncLocalStorage.run that it calls.
func isMeters(stack []*profile.Location) bool {
	if len(stack) == 0 || len(stack[0].Line) == 0 {
		return false
	}
	function := stack[0].Line[0].Function
	if function.Name == "run" && function.Filename == "" {
		return isMeters(stack[1:])
	}
	return strings.HasPrefix(function.Name, meterMark)
}

func addMeter(p *profile.Profile) *profile.Location {
	function := &profile.Function{ID: 1, Name: wholeMeter}
	for _, other := range p.Function {
		function.ID = max(function.ID, other.ID+1)
	}
	location := &profile.Location{ID: 1, Line: []profile.Line{{Function: function}}}
	for _, other := range p.Location {
		location.ID = max(location.ID, other.ID+1)
	}
	p.Function = append(p.Function, function)
	p.Location = append(p.Location, location)
	return location
}
