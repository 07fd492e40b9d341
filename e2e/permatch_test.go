package e2e

import (
	"path/filepath"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestStagedJoinsCountOnceAndTheDoubtIsAFinding(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	project, _ := filepath.Abs("testdata/known")
	u.write("s.yaml", "path: /r/{room}\nrooms: 1\nlinger: 1s\nstages: [{players: 2, over: 2s}, {players: 2, over: 1s}]\nmatch: {length: 10m, perDay: 1000}\n")
	run := u.run("roomscope play s.yaml --json --project", project).saved()
	match := run.Results[0].Estimate.Match.Usage

	between(t, "requests", match.Requests, 1.99, 2.01)
	between(t, "Worker requests", match.WorkerRequests, 1.99, 2.01)
	equal(t, "severity", findingOf(t, run, "bill-in-doubt").Severity, runs.SeverityWarning)
}
