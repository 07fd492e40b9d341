package tui

import (
	"path/filepath"
	"testing"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

func TestTheEstimatorShowsARunsOtherProductsAndWhatItLeavesOut(t *testing.T) {
	match := estimator.Usage{Requests: 2, WorkersKVWrites: 1000, LogEvents: 10_000}
	run := &runs.Run{
		Format: runs.Format, Verdict: runs.Pass, Command: "play", StartedAt: noon,
		Target: runs.Target{Kind: "project", StandIns: []string{"AI MODEL (mocked)"}},
		Results: []runs.Result{{
			Name: "quiz", Rooms: 1, Usage: &match, Played: &estimator.Played{MatchesPerDay: 1000},
			PerMatch: &estimator.Measured{EndsByItself: true, Seconds: 60, Players: 2, Once: match},
		}},
	}
	run.Derive()
	dir := t.TempDir()
	if err := runs.Write(filepath.Join(dir, "20261210-120000-play-a"), run); err != nil {
		t.Fatal(err)
	}
	u := newUser(t, offline(dir)).press("6 m")
	u.sees("Workers KV writes", "$147.08", "Logs taken in", "$63.54", "Not priced: Workers AI", "A log is ~1,000 bytes")
}
