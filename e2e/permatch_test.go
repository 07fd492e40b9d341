package e2e

import (
	"path/filepath"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestStagedJoinsCountOnce(t *testing.T) {
	t.Parallel()
	for _, matchTime := range []string{"45s", "0"} {
		t.Run(matchTime, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			project, _ := filepath.Abs("testdata/known")
			u.write("s.yaml", "path: /r/{room}\nrooms: 1\nlinger: 1s\nmatch: {length: 10m, perDay: 1000}\n"+
				"stages: [{players: 2, over: 2s}, {players: 2, over: 1s}]\n")
			run := u.run("roomscope play s.yaml --json --match-time", matchTime, "--project", project).saved()
			match := run.Results[0].Estimate.Match.Usage

			between(t, "requests", match.Requests, 1.99, 2.01)
			between(t, "Worker requests", match.WorkerRequests, 1.99, 2.01)
		})
	}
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
	equal(t, "growing-cost is clear", result.Checks["growing-cost"] == runs.Clear, false)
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
