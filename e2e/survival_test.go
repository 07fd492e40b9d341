package e2e

import (
	"path/filepath"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

const frailScenario = `
path: /{room}?name={player}
players: 2
joined: {type: hello}
reply: {idAt: re}
actions: {send: {id: "{id}", x: "{int 1 900}"}, rate: 30/m}
`

func TestSurvival(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		mode, disturb string
		outcome       runs.SurvivalOutcome
		code, says    string
	}{
		{"sound", "hibernation", runs.Survived, "", ""},
		{"names", "hibernation", runs.SurvivalFailed, "breaks-after-hibernation", "it ignored 8 of 8 commands"},
		{"audience", "hibernation", runs.SurvivalFailed, "breaks-after-hibernation", "was sent no `added`"},
		{"sound", "restart", runs.Survived, "", "It kept `pile`"},
		{"unsaved", "restart", runs.SurvivalFailed, "state-lost", "`pile` went from 4"},
		{"timer", "restart", runs.SurvivalPartial, "state-lost", "undid up to"},
		{"unsaved+ticks", "restart", runs.SurvivalPartial, "state-lost", "The room ticks and stored nothing"},
		{"unsaved+accepted", "eviction", runs.SurvivalFailed, "state-lost", "After an eviction"},
		{"accepted", "eviction", runs.Survived, "", "It kept `pile`"},
	} {
		t.Run(c.mode+" "+c.disturb, func(t *testing.T) {
			t.Parallel()
			u := newUser(t).timed()
			project, _ := filepath.Abs(filepath.Join("testdata", "frail"))
			run := u.run("roomscope soak --json --match-time 3m --disturb "+c.disturb+" --var MODE="+c.mode,
				"--scenario", u.write("s.yaml", frailScenario), "--project", project).saved()
			row := run.Results[0].Survival[0]
			equal(t, "outcome", row.Outcome, c.outcome)
			if c.code == "" {
				equal(t, "findings", len(run.Findings), 0)
				contains(t, row.Note, c.says)
				return
			}
			found := findingOf(t, run, c.code)
			contains(t, found.Message, c.says)
			contains(t, found.Replay, "--disturb "+c.disturb, "--trace", "--seed")
			equal(t, "failed", run.Verdict == runs.Fail, c.outcome == runs.SurvivalFailed)
		})
	}
}
