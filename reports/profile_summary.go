package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

const (
	profilesTitle = "Profiles"
	moreSamples   = "Profile for longer or with more players."
)

// tooFew is under 100, where chance moves a share by more than 10 points. A heap profile has no count.
func tooFew(samples int64) bool { return samples > 0 && samples < 100 }

// withSamples says where the time went in the named result, or that its profile is too thin to tell.
func (p Page) withSamples(name string, samples int64) Page {
	i := slices.IndexFunc(p.profiled, func(result runs.Result) bool { return result.Name == name && len(result.Profiles) > 0 })
	if i < 0 || p.profiled[i].Profiles[0].Kind != "cpu" {
		return p
	}
	if cost := len(p.inShort) - 1; cost >= 0 {
		p.inShort = slices.Insert(slices.Clone(p.inShort), cost, describeTime(p.profiled[i].Profiles[0], samples))
	}
	if at := slices.IndexFunc(p.sections, func(s section) bool { return s.title == profilesTitle }); at >= 0 && tooFew(samples) {
		p.sections = slices.Clone(p.sections)
		p.sections[at].notes = []string{fmt.Sprintf("The profile of %s has %s, too few to trust its shares. %s", name, format.Plural(samples, "sample"), moreSamples)}
	}
	return p
}

func describeTime(saved runs.Profile, samples int64) string {
	players := format.Plural(saved.Players, "player")
	if tooFew(samples) || len(saved.Kinds) == 0 {
		saved.OutsideJSPercent = nil
		return strings.Join(append(describeTickCPU(saved), fmt.Sprintf("With %s the room ran so little JavaScript that its profile has %s, too few to name the hottest function.",
			players, format.Plural(samples, "sample"))), " ")
	}
	within := fmt.Sprintf("Within JavaScript, with %s, the largest share went to %s (%.0f%%)", players, saved.Kinds[0].Name, saved.Kinds[0].Percent)
	if i := slices.IndexFunc(saved.Hottest, isCalledByTheGame); i >= 0 {
		within += fmt.Sprintf(", and the hottest function is %s (%.0f%%)", saved.Hottest[i].Name, saved.Hottest[i].Percent)
	}
	return strings.Join(append(describeTickCPU(saved), within+"."), " ")
}

// isCalledByTheGame is false of Roomscope's meter, and of V8's names for time that is in no function.
func isCalledByTheGame(function runs.Share) bool {
	return function.Percent > 0 && !strings.HasPrefix(function.Name, "[meter] ") &&
		!slices.Contains([]string{"(program)", "(native)", "(garbage collector)"}, function.Name)
}
