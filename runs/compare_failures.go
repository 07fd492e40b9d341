package runs

import (
	"fmt"
	"math"
)

// failure is a way for an attempt to go wrong. Timings leave these out, and a room that does less costs less.
type failure struct {
	name  string
	count func(Result) tally
}

type tally struct{ failed, of int64 }

func (t tally) percent() float64 { return 100 * float64(t.failed) / float64(t.of) }

var failures = []failure{
	{"joins.failedPercent", func(r Result) tally { return tally{r.Joins.Failed, r.Joins.OK + r.Joins.Failed} }},
	{"commands.unansweredPercent", func(r Result) tally { return tally{r.Commands.Unanswered, r.Commands.Sent - r.Commands.Untimed} }},
	{"commands.rejectedPercent", func(r Result) tally { return tally{r.Commands.Rejected, r.Commands.Sent} }},
	{"commands.unsentPercent", func(r Result) tally { return tally{r.Commands.Unsent, r.Commands.Sent + r.Commands.Unsent} }},
}

// A share that moves by under leastPoints is noise, and one that moves by over manyPoints never is.
const leastPoints, manyPoints = 1, 10

// compareFailures leaves out what went wrong in neither run.
func compareFailures(before, after Result) (changes []FigureChange) {
	for _, f := range failures {
		old, current := f.count(before), f.count(after)
		if old.of == 0 || current.of == 0 || old.failed+current.failed == 0 {
			continue
		}
		changes = append(changes, FigureChange{
			Figure: f.name, Old: thousandths(old.percent()), New: thousandths(current.percent()),
			Percent: percentChange(old.percent(), current.percent()), Verdict: judgeShares(old, current),
		})
	}
	return changes
}

// judgeShares is the z-test of two proportions, at 5%.
func judgeShares(old, current tally) string {
	pooled := tally{old.failed + current.failed, old.of + current.of}.percent()
	noise := 1.96 * math.Sqrt(pooled*(100-pooled)*(1/float64(old.of)+1/float64(current.of)))
	switch rise := current.percent() - old.percent(); {
	case rise > max(noise, leastPoints):
		return "worse"
	case -rise > max(noise, leastPoints):
		return "better"
	case math.Abs(rise) > manyPoints:
		return "too few samples"
	}
	return "within noise"
}

// doubtOfCost says why the new run's cost is for less play than the old one's, or is "".
func doubtOfCost(failed []FigureChange) string {
	for _, change := range failed {
		if change.New-change.Old > manyPoints {
			return fmt.Sprintf("%s rose from %.0f to %.0f, so the new cost is for less play", change.Figure, change.Old, change.New)
		}
	}
	return ""
}
