package judge

import (
	"fmt"
	"maps"
	"slices"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

const requestLimit = estimator.ObjectRequestsPerSecond

// Overloads reports only the objects that get too many requests, for a run that prices nothing.
func Overloads(model estimator.Measured, played estimator.Played, prices estimator.Prices) Judgement {
	j := Whole(model, played, prices)
	j.Findings = slices.DeleteFunc(j.Findings, func(found runs.Finding) bool {
		return !isOf(found, finding.ObjectOverloaded)
	})
	return j
}

// sharedOverloads fails a shared object whose average load passes the limit, and warns of one whose peak does.
func (j *Judgement) sharedOverloads(loads []estimator.SharedLoad, perDay float64) {
	j.checked(finding.ObjectOverloaded)
	for _, load := range loads {
		if load.PeakRequestsPerSecond <= requestLimit {
			continue
		}
		subject := load.Class + ", which all rooms share,"
		cure := "Give each room its own object or spread them over several, or call it less often, in batches."
		if load.Objects > 1 {
			subject = fmt.Sprintf("The busiest of the %d objects of %s that rooms share", load.Objects, load.Class)
			cure = "Spread the rooms evenly over more objects, or call them less often, in batches."
		}
		found := j.raise(finding.ObjectOverloaded, "%s would get %s requests and messages a second at %s a "+
			"day, and %s at a peak of %d times that. Cloudflare answers \"overloaded\" from about %s. The average "+
			"reaches that at %s a day, and the peak at %s. %s",
			subject, format.Count(load.RequestsPerSecond), format.Plural(perDay, "match"),
			format.Count(load.PeakRequestsPerSecond), estimator.DefaultPeak, format.Count(requestLimit),
			format.Plural(load.FullAtPerDay, "match"), format.Count(load.PeakFullAtPerDay), cure)
		found.Cause = load.Class
		if load.RequestsPerSecond <= requestLimit {
			found.Severity = runs.SeverityWarning
		}
	}
}

// ownOverloads warns of a room whose own players pass the limit, however few the matches are.
func (j *Judgement) ownOverloads(model estimator.Measured) {
	// A shorter match is mostly its joins, or is played faster than people would. Cloudflare queues such a burst.
	const sustainedSeconds = 10
	if model.Seconds < sustainedSeconds {
		return
	}
	loads := model.OwnLoads()
	for _, class := range slices.Sorted(maps.Keys(loads)) {
		if _, shared := model.Whole.Shards[class]; shared || loads[class] <= requestLimit {
			continue
		}
		found := j.raise(finding.ObjectOverloaded, "A match's own %s gets %s requests and messages a second, at any "+
			"number of matches a day. Cloudflare answers \"overloaded\" from about %s. Have players send several "+
			"inputs in one message, or seat fewer in a room.",
			class, format.Count(loads[class]), format.Count(requestLimit))
		found.Severity = runs.SeverityWarning
	}
}
