package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

const seatedScenario = `
path: /{room}
players: 2
linger: 100ms
rejected: {type: "no"}
actions:
  - {send: {id: "{id}"}, rate: 10/s, reply: {idAt: re}}
`

// runSeated gives a command the Worker in testdata/seated, in one of its modes.
func runSeated(t *testing.T, command, mode, moreScenario string) *runs.Run {
	t.Parallel()
	u := newUser(t)
	project, _ := filepath.Abs("testdata/seated")
	scenario := u.write("s.yaml", seatedScenario+moreScenario)
	return u.run("roomscope "+command, scenario, "--json", "--var", "MODE="+mode, "--project", project).saved()
}

func TestASearchUnderstandsTheGame(t *testing.T) {
	t.Parallel()
	search := func(most string) string {
		return "limits --repeat 1 --duration 1s --max-round-trip 30s --max-players " + most + " --scenario"
	}
	t.Run("that refuses a third player", func(t *testing.T) {
		limit := runSeated(t, search("4"), "refuse", "match: {length: 2s, perDay: 10}").Limit
		equal(t, "seats", limit.Seats, 2)
		equal(t, "holds", limit.Holds, 2)
	})
	t.Run("that lets a third only watch", func(t *testing.T) {
		run := runSeated(t, search("4"), "watch", "")
		equal(t, "seats", run.Limit.Seats, 2)
		equal(t, "holds", run.Limit.Holds, 2)
		equal(t, "verdict", run.Verdict, runs.Pass)
	})
	t.Run("that gives a third another table", func(t *testing.T) {
		limit := runSeated(t, search("8 --start 6"), "spread", "").Limit
		equal(t, "seats", limit.Seats, 2)
		equal(t, "spread", *limit.Spread, runs.SpreadOver{Players: 8, Objects: 4})
	})
	t.Run("that seats everyone", func(t *testing.T) {
		limit := runSeated(t, search("4"), "open", "").Limit
		equal(t, "seats", limit.Seats, 0)
		equal(t, "holds", limit.Holds, 4)
		equal(t, "spread", limit.Spread == nil, true)
	})
	t.Run("that breaks only with more players than it has", func(t *testing.T) {
		run := runSeated(t, search("3"), "crash", "")
		equal(t, "holds", run.Limit.Holds, 2)
		equal(t, "seats", run.Limit.Seats, 0)
		equal(t, "handlers-throw", findingOf(t, run, "handlers-throw").Severity, runs.SeverityWarning)
		equal(t, "fails", run.Verdict == runs.Fail, false)
	})
}

func TestTheWindowOpensWhenPlayHasBegun(t *testing.T) {
	result := runSeated(t, "play --duration 1s", "countdown", "playing: {type: go}").Results[0]
	equal(t, "refused moves", result.Commands.Rejected, 0)
	equal(t, "played", result.Commands.Acked > 0 && !result.Refused, true)
}

func TestActionsWaitForPlayInAMatchThatEnds(t *testing.T) {
	result := runSeated(t, "play --duration 12s", "countdown", "playing: {type: go}\nuntil: {type: moved}").Results[0]
	equal(t, "refused moves", result.Commands.Rejected, 0)
	equal(t, "played", result.Commands.Sent > 0, true)
}

func TestAPlayingThatNeverMatchesIsNamedInAMatchThatEnds(t *testing.T) {
	run := runSeated(t, "play --duration 3s", "open", "playing: {type: never}\nuntil: {type: moved}")
	contains(t, findingOf(t, run, "little-played").Message, "no message matched playing")
}

func TestASoakStaysPastACountdownThatIsLongerThanItsRoomsLast(t *testing.T) {
	t.Parallel()
	for name, sign := range map[string]string{
		"by playing": "playing: {type: go}\nrejected: {type: \"no\"}",
		"by tickAt":  "tickAt: n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t).timed()
			project, _ := filepath.Abs("testdata/seated")
			u.write("s.yaml", strings.Replace(seatedScenario, `rejected: {type: "no"}`, sign, 1))
			const soak = "roomscope soak --scenario s.yaml --lanes 2 --duration 3s --json --var MODE=countdown --project"
			result := u.run(soak, project).saved().Results[0]
			equal(t, "played", result.Commands.Acked > 0 && !result.Refused, true)
			between(t, "rooms that were restarted", result.Soak.Restarts["kill"].Count, 1, 2)
			// Rude players wait too: the countdown of 5 s, and a stay of 3 s.
			between(t, "seconds that rude players stayed", result.Soak.Endings["early-return"].PlayedSeconds, 7, 200)
		})
	}
}

func TestPlayersWhoThinkTooLongToBeTimedPlayAgainHurried(t *testing.T) {
	t.Parallel()
	u := newUser(t).timed()
	project, _ := filepath.Abs("testdata/seated")
	scenario := u.write("s.yaml", `
path: /{room}
players: 2
linger: 100ms
onOpen: {send: {id: first}}
rules:
  - {when: {type: "yes"}, after: 4s, send: {id: "{id}"}, reply: {idAt: re}}
`)
	const search = "roomscope limits --repeat 1 --duration 2s --max-round-trip 30s --max-players 2 --json --var MODE=open"
	run := u.run(search, "--scenario", scenario, "--project", project).saved()
	equal(t, "holds", run.Limit.Holds, 2)
	equal(t, "unjudged", run.Limit.Unjudged, "")
	equal(t, "the second room", run.Results[1].Name, "2 players, hurried")
}
