package record

import (
	"fmt"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/runs"
)

const (
	lagLimitWithoutTicksMs = 50
	// starvedPercent of a window spent waiting for a core makes a runtime's speed the machine's.
	starvedPercent    = 25
	fullThreadPercent = 90
)

// judgeTheTest raises findings where the test, not the room, was at fault, and reports whether it was mostly refused.
func (t *Trial) judgeTheTest(result runs.Result) bool {
	doubt := func(code, message string, args ...any) {
		t.Find(runs.Finding{Code: code, Severity: runs.SeverityInconclusive, Message: fmt.Sprintf(message, args...)})
	}
	limit := float64(lagLimitWithoutTicksMs)
	if t.askedTicks > 0 {
		limit = 1000 / t.askedTicks / 2
	}
	if lag := result.Generator.LagMs; lag != nil && lag.P99 > limit {
		doubt("generator-lag", "Roomscope itself ran %s ms late at p99, over the limit of %s ms, so these timings are partly its own. "+
			"Use fewer players, or a machine with more free cores.", format.Number(lag.P99), format.Number(limit))
	}
	if used := result.Runtime; used != nil && used.WaitPercent != nil {
		if *used.WaitPercent > starvedPercent {
			doubt("runtime-starved", "The local runtime waited for a core for %.0f%% of the time, so the room was slower than it can be. "+
				"Stop other work on this machine.", *used.WaitPercent)
		}
		if t.Spec.RoomsAtOnce > 1 && *used.ThreadPercent > fullThreadPercent {
			doubt("runtime-shared", "%d rooms filled %.0f%% of the one thread that they share locally, which they need not share on Cloudflare. "+
				"Play fewer rooms at once.", t.Spec.RoomsAtOnce, *used.ThreadPercent)
		}
	}
	findings, refused := judgeRefusals(result)
	for _, finding := range findings {
		t.Find(finding)
	}
	return refused
}

// uncheckCrosstalk takes back a clear crosstalk where no second room was there to be heard.
func (t *Trial) uncheckCrosstalk(result runs.Result) {
	othersShareSite := t.Site.Runtime == nil && t.Shard() != nil
	if result.Checks[swarm.Crosstalk] == runs.Clear && result.Rooms < 2 && !othersShareSite {
		result.Checks[swarm.Crosstalk] = runs.NotChecked
	}
}
