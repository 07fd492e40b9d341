package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

const staged = `path: /r/{room}
rooms: 1
linger: 1s
stages: [{players: 2, over: 2s}, {players: 2, over: 1s}]
match: {length: 10m, perDay: 1000}
`

func playStaged(t *testing.T, matchTime string) *outcome {
	u := newUser(t)
	project, _ := filepath.Abs("testdata/known")
	return u.run("roomscope play --json --match-time", matchTime, "--project", project, u.write("s.yaml", staged))
}

func TestStagedJoinsCountOnceInAWholeMatch(t *testing.T) {
	t.Parallel()
	match := playStaged(t, "45s").healthy().Results[0].Estimate.Match.Usage
	between(t, "requests", match.Requests, 1.99, 2.01)
	between(t, "Worker requests", match.WorkerRequests, 1.99, 2.01)
}

func TestStagedJoinsPutAStraightLineInDoubt(t *testing.T) {
	t.Parallel()
	doubt := findingOf(t, playStaged(t, "0").saved(), "bill-in-doubt")
	equal(t, "severity", doubt.Severity, runs.SeverityWarning)
	contains(t, doubt.Message, "Players joined during the window")
}

func TestWithNoMatchTimeTheBillIsAStraightLineAndSaysSo(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	project, _ := filepath.Abs("testdata/dear")
	u.write("s.yaml", "path: /poll/{room}\nduration: 2s\nlinger: 1s\nmatch: {length: 30m, perDay: 500}\n")
	result := u.run("roomscope play s.yaml --json --out run --match-time 0 --project", project).saved().Results[0]

	const matches = 500 * daysInMonth
	near(t, "monthlyUsd", *result.MonthlyUSD, month{joins: matches, heldSeconds: 1800 * matches}.usd())
	equal(t, "twelfthMonthUsd", result.TwelfthMonthUSD, nil)
	equal(t, "lines", len(result.CostLines), 0)
	u.run("roomscope report run").says("No whole match was played")
	u.run("roomscope play s.yaml --match-time 10ms --project", project).exits(2).says("match-time")
}

// duelling is a game of testdata/duel whose ten turns take the players half a second.
const duelling = `path: /{room}
players: 2
linger: 1s
until: {type: over}
rules: [{when: {type: turn}, after: 50ms, send: {type: move}}]
match: {length: 5m, perDay: 10000}
`

func TestThinkingIsStretchedUntilAMatchLastsAsStated(t *testing.T) {
	t.Parallel()
	p := playPriced(newUser(t).timed(), "duel", duelling, "--duration", "3s")
	const matches = 10_000 * daysInMonth
	p.costs(month{joins: 2 * matches, messages: 10 * matches, heldSeconds: 300 * matches})
	equal(t, "moves in a match", p.Estimate.Match.Usage.MessagesIn, 10)
	contains(t, p.Estimate.Basis, "times as long as the scenario says")
	p.finds("not-hibernating")
}

func TestATurnTimerStopsTheStretch(t *testing.T) {
	t.Parallel()
	p := playPriced(newUser(t).timed(), "duel", duelling, "--duration", "3s", "--var", "TURN_MS=5000")
	match := p.Estimate.Match.Usage
	equal(t, "moves in a match", match.MessagesIn, 10)
	between(t, "seconds of ten turns, each stretched within its 5 s", match.AwakeSeconds, 10, 50)
	contains(t, p.Estimate.Basis, "could not be stretched to the stated 5")
	p.finds("not-hibernating")
}

func TestATurnTimerThatTakesOnlyTheSlowestTurnsStopsTheStretch(t *testing.T) {
	t.Parallel()
	// At the stated length, one turn in twenty-five would pass the timer.
	varied := strings.NewReplacer("after: 50ms", "after: 100ms..500ms", "length: 5m", "length: 31s").Replace(duelling)
	p := playPriced(newUser(t).timed(), "duel", varied, "--duration", "2s", "--var", "TURN_MS=5000")
	equal(t, "moves in a match", p.Estimate.Match.Usage.MessagesIn, 10)
}
