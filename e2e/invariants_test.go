package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

// Only the first action is a vote. The first player, who is traced, keeps its connection.
const tallyScenario = `
path: /{room}?name={player}
players: 4
duration: 2s
linger: 100ms
reconnect: true
joined: {type: hello}
reply: {idAt: re}
actions:
  - {send: {id: "{id}", wait: "{int 1 300}"}, rate: 10/s}
  - {send: {id: "{id}"}, rate: 1/s}
groups:
  - {name: steady, seats: 3}
  - {name: mobile, link: {dropEvery: 1s, delay: 30ms}}
invariants:
  - {when: {votes: "*"}, at: votes, is: rising}
  - {when: {votes: "*"}, at: votes, is: answered}
  - {when: {type: hello}, at: guests, is: seated}
  - {when: {type: state}, at: shown, is: agreed}
  - {when: {type: state}, at: score, is: rising}
`

func TestInvariants(t *testing.T) {
	t.Parallel()
	play := func(t *testing.T, mode, scenario string) (*user, *outcome) {
		t.Parallel()
		u := newUser(t)
		project, _ := filepath.Abs("testdata/tally")
		u.write("the game.yaml", scenario)
		return u, u.run("roomscope play --json --var MODE="+mode, "the game.yaml", "--project", project)
	}
	outcomes := func(t *testing.T, run *runs.Run, want runs.Check) {
		for key, invariant := range run.Results[0].Invariants {
			if (invariant.Outcome == want) == (key == "invariants.4") {
				t.Errorf("%s: %+v", key, invariant)
			}
		}
		if message := findingOf(t, run, "invariant-not-checked").Message; !strings.Contains(message, "value at score") {
			t.Error(message)
		}
	}
	t.Run("hold in a sound game", func(t *testing.T) {
		_, played := play(t, "sound", tallyScenario)
		outcomes(t, played.saved(), runs.Clear)
	})
	t.Run("break in its twin", func(t *testing.T) {
		_, played := play(t, "racy", tallyScenario)
		outcomes(t, played.exits(1).saved(), runs.Found)
	})
	t.Run("are shown again by the finding's command", func(t *testing.T) {
		onlySeated := tallyScenario[:strings.Index(tallyScenario, "invariants:")] +
			"invariants: {when: {type: hello}, at: guests, is: seated}"
		u, played := play(t, "Secret-Mode-77", onlySeated)
		replay := findingOf(t, played.exits(1).saved(), "invariant-broken").Replay
		shell := exec.CommandContext(t.Context(), "sh", "-c", replay)
		shell.Dir = u.dir
		shell.Env = append(u.env, "MODE=racy", "PATH="+u.bin+string(os.PathListSeparator)+os.Getenv("PATH"))
		said, _ := shell.CombinedOutput()
		if strings.Contains(replay, "Secret") || !strings.Contains(string(said), `: p3 ← {"type":"hello"`) {
			t.Errorf("%s\n%.6000s", replay, said)
		}
	})
}
