package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

const tooFewSamples = "There are too few samples to trust the shares. Profile for longer or with more players."

// tooFew reports whether a profile has under 100 samples, where chance moves a share by more than 10 points.
// A heap profile does not count its samples.
func tooFew(samples int64) bool { return samples > 0 && samples < 100 }

func describeTime(saved runs.Profile) string {
	players := format.Plural(saved.Players, "player")
	if tooFew(saved.Samples) || len(saved.Kinds) == 0 {
		saved.OutsideJSPercent = nil
		return strings.Join(append(describeTickCPU(saved), fmt.Sprintf("With %s the room ran so little JavaScript that its profile has %s, too few to name the hottest function.",
			players, format.Plural(saved.Samples, "sample"))), " ")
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
