package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

const polledScenario = `
players: 2
actions:
  - {rate: 12/m, get: "/MODE/{room}"}
  - {rate: 12/m, post: "/MODE/{room}"}
`

func TestARoomWithNoSocketIsHibernated(t *testing.T) {
	t.Parallel()
	for mode, want := range map[string]runs.SurvivalOutcome{"sound": runs.Survived, "forgetful": runs.SurvivalFailed} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			u := newUser(t).timed()
			project, _ := filepath.Abs(filepath.Join("testdata", "polled"))
			scenario := u.write("s.yaml", strings.ReplaceAll(polledScenario, "MODE", mode))
			run := u.run("roomscope soak --json --match-time 3m --disturb hibernation",
				"--scenario", scenario, "--project", project).saved()
			equal(t, "outcome", run.Results[0].Survival[0].Outcome, want)
			equal(t, "has findings", len(run.Findings) > 0, want == runs.SurvivalFailed)
		})
	}
}
