package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

var (
	// aboutTheMachine is the findings that measure the machine itself, which a busy one may truthfully add to any run.
	aboutTheMachine = []string{"generator-lag", "runtime-starved", "runtime-shared"}
	// aboutWaiting is the findings that blame the game for waits, which a busy machine can cause too.
	aboutWaiting = []string{"stall", "starved-player"}
)

// healthy reads the printed run, and fails on any finding that is not the machine's doing.
func (o *outcome) healthy() *runs.Run {
	o.t.Helper()
	return o.findsOnly()
}

// healthyAfar is healthy for rooms on the stand-in for Cloudflare. They run on this machine, but no result shows how
// long their runtime went without a core, so no wait is held against them.
func (o *outcome) healthyAfar() *runs.Run {
	o.t.Helper()
	run := o.saved()
	run.Findings = slices.DeleteFunc(run.Findings, func(finding runs.Finding) bool {
		return slices.Contains(aboutWaiting, finding.Code)
	})
	hasOnly(o.t, run, nil)
	return run
}

// findsOnly reads the printed run, and fails unless it has the given findings and no others but the machine's.
func (o *outcome) findsOnly(codes ...string) *runs.Run {
	o.t.Helper()
	run := o.saved()
	hasOnly(o.t, run, codes)
	return run
}

func hasOnly(t *testing.T, run *runs.Run, codes []string) {
	t.Helper()
	for _, code := range codes {
		findingOf(t, run, code)
	}
	for _, finding := range run.Findings {
		if !slices.Contains(codes, finding.Code) && !machinesDoing(run, finding) {
			t.Errorf("unexpected finding: %+v", finding)
		}
	}
}

// machinesDoing excuses a wait only if the result in which it happened shows a busy machine.
func machinesDoing(run *runs.Run, finding runs.Finding) bool {
	if finding.Code == "budget" && finding.Severity == runs.SeverityInconclusive {
		return slices.ContainsFunc(aboutTheMachine, func(code string) bool { return strings.Contains(finding.Message, code) })
	}
	if !slices.Contains(aboutWaiting, finding.Code) {
		return slices.Contains(aboutTheMachine, finding.Code)
	}
	return slices.ContainsFunc(run.Results, func(result runs.Result) bool {
		return result.Name == finding.Result && wasBusy(result)
	})
}

// wasBusy reports whether the players or the runtime were kept from a core for long enough to look like a slow room.
func wasBusy(result runs.Result) bool {
	// A stall lasts 400 ms or more. An idle machine lags by a few milliseconds, and its runtime hardly waits.
	const busyLagMs, busyWaitPercent = 100, 10
	if lag := result.Generator.LagMs; lag != nil && lag.Max >= busyLagMs {
		return true
	}
	used := result.Runtime
	return used != nil && used.WaitPercent != nil && *used.WaitPercent >= busyWaitPercent
}

func TestAWaitIsExcusedOnlyByItsOwnResult(t *testing.T) {
	run := &runs.Run{Results: []runs.Result{
		{
			Name:      "calm",
			Generator: runs.Generator{LagMs: &runs.Distribution{Max: 20}},
			Runtime:   &runs.Runtime{WaitPercent: new(2.0)},
		},
		{Name: "unmeasured"},
		{Name: "lagging", Generator: runs.Generator{LagMs: &runs.Distribution{Max: 300}}},
		{Name: "starved", Runtime: &runs.Runtime{WaitPercent: new(30.0)}},
	}}
	for result, want := range map[string]bool{"calm": false, "unmeasured": false, "lagging": true, "starved": true} {
		for _, code := range aboutWaiting {
			equal(t, code+" in "+result, machinesDoing(run, runs.Finding{Code: code, Result: result}), want)
		}
		equal(t, "crosstalk in "+result, machinesDoing(run, runs.Finding{Code: "crosstalk", Result: result}), false)
	}
}
