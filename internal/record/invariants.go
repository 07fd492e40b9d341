package record

import (
	"maps"

	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/runs"
)

// KeepInvariants records how a finished room kept the scenario's invariants. match names what it played, such as
// "its match", and replayWith is any flags that it takes to play that again.
func (t *Trial) KeepInvariants(report swarm.Report, match, replayWith string) {
	if len(report.Invariants) == 0 {
		return
	}
	t.Update(func(result *runs.Result) {
		// A snapshot may hold the old map.
		sums := map[string]runs.Invariant{}
		maps.Copy(sums, result.Invariants)
		for _, ruling := range report.Invariants {
			ruling.Rule = t.recorder.Secrets.Text(ruling.Rule)
			ruling.Reason = t.recorder.Secrets.Text(ruling.Reason)
			sums[ruling.Key] = sums[ruling.Key].Plus(ruling.Invariant)
		}
		result.Invariants = sums
	})
	judgement := judge.Invariants(report, match)
	for i := range judgement.Findings {
		judgement.Findings[i].ReplayWith = replayWith
	}
	t.keep(judgement)
}
