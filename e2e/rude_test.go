package e2e

import (
	"path/filepath"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

// One player of each room has no name, and is meant to be refused.
const loungeScenario = `
path: /{room}?name={player}
players: 4
duration: 2s
linger: 100ms
joined: {type: hello}
rejected: {type: denied}
actions:
  - {send: {id: "{id}"}, rate: 5/s, reply: {idAt: re}}
groups:
  - {name: nameless, seats: 1, path: "/{room}"}
invariants: {when: {type: hello}, at: guests, is: seated}
`

// runLounge gives a command the Worker in testdata/lounge, with some of its faults.
func runLounge(t *testing.T, command, faults string) *outcome {
	t.Parallel()
	u := newUser(t)
	project, _ := filepath.Abs("testdata/lounge")
	scenario := u.write("s.yaml", loungeScenario)
	return u.run("roomscope "+command+" --json --var FAULTS="+faults, "--scenario", scenario, "--project", project)
}

func TestRudePlayers(t *testing.T) {
	t.Parallel()
	const soak = "soak --duration 3s --lanes 1"
	t.Run("raise nothing in a sound game", func(t *testing.T) {
		result := runLounge(t, soak, "none").healthy().Results[0]
		for _, ending := range []string{"drop-and-return", "early-return", "ignore-close"} {
			equal(t, "rooms with "+ending, result.Soak.Endings[ending].Rooms, 1)
		}
		for _, code := range []string{"awake-alone", "no-recovery", "invariant-broken"} {
			equal(t, code, result.Checks[code], runs.Clear)
		}
	})
	t.Run("who are refused and stay, or sit down twice", func(t *testing.T) {
		run := runLounge(t, soak, "ghost,roster").findsOnly("awake-alone", "invariant-broken")
		contains(t, findingOf(t, run, "awake-alone").Message, "alarm every 30", "did not answer the close")
		contains(t, findingOf(t, run, "invariant-broken").Message, `"guests is seated"`)
	})
	t.Run("who lose their seat to their old socket", func(t *testing.T) {
		run := runLounge(t, soak, "stale-close").findsOnly("no-recovery")
		contains(t, findingOf(t, run, "no-recovery").Message, "while its old socket was still open", "unanswered")
	})
	t.Run("whose ticket works once are not the game's fault", func(t *testing.T) {
		// Too short for the rude rooms, so that the room to compare with has to be played for this purpose.
		run := runLounge(t, "soak --duration 2s --lanes 1", "one-ticket").saved()
		equal(t, "no-recovery", run.Results[0].Checks["no-recovery"], runs.NotChecked)
		equal(t, "verdict", run.Verdict, runs.Inconclusive)
		contains(t, findingOf(t, run, "return-refused").Message, "HTTP 401")
	})
}

func TestAnUnansweredCloseAndARetriedAlarmAreWarnings(t *testing.T) {
	run := runLounge(t, "soak --duration 3s --lanes 1", "mute,cold-alarm").
		findsOnly("close-unanswered", "worker-exceptions")
	contains(t, findingOf(t, run, "close-unanswered").Message, "3 of its players' 3 closes")
	contains(t, findingOf(t, run, "worker-exceptions").Message, "after a cold start", "no title", "six times at most")
	equal(t, "awake-alone", run.Results[0].Checks["awake-alone"], runs.Clear)
	equal(t, "fails", run.Verdict == runs.Fail, false)
}

func TestAGroupThatIsMeantToBeRefusedLowersNoLimit(t *testing.T) {
	const search = "limits --start 4 --max-players 4 --repeat 1 --duration 1s --target 50% --max-round-trip 5s"
	limit := runLounge(t, search, "none").saved().Limit
	equal(t, "the room gave way: "+limit.Reason, limit.GaveWay == "room", false)
	contains(t, limit.Target, "nameless, whom it refuses")
}
