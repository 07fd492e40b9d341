package e2e

import (
	"math"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

// playCostly plays testdata/costly, and saves the run in a folder of the given name.
func playCostly(u *user, name, scenario string) priced {
	u.t.Helper()
	return playPriced(u, "costly", "name: costly\npath: /{room}\nlinger: 1s\n"+scenario, "--out", name)
}

func TestLogsCanBeMostOfABill(t *testing.T) {
	t.Parallel()
	u := newUser(t).timed()
	const game = "players: 2\nmatch: {length: 2m, perDay: 75000}\n"
	loud := playCostly(u, "loud", game+"actions: {send: print, rate: 1/s}")
	quiet := playCostly(u, "quiet", game+"actions: {send: quiet, rate: 1/s}")

	// Each player has two invocations to join. A close has no handler, and so no log.
	equal(t, "logs with a line", loud.Usage.LogEvents, 4+2*loud.Usage.MessagesIn)
	equal(t, "logs without one", quiet.Usage.LogEvents, 4+quiet.Usage.MessagesIn)
	const matches = 75_000 * daysInMonth
	want := month{joins: 2 * matches, messages: 240 * matches, logs: (4 + 240) * matches}
	quiet.costs(want)
	want.logs += want.messages
	loud.costs(want)
	printed := loud.line(estimator.MeterLogs, "console.log", `message "print"`)
	near(t, "GB of printed lines", printed.Quantity, want.messages*1000/1e9)

	doubled := decoded[estimator.Estimate](u.run("roomscope estimate --run loud --log-bytes 2000 --json").exits(0))
	between(t, "the month at 2 KB, less what was foretold",
		math.Abs(doubled.UnroundedUSD-loud.Estimate.LogSizes[1].UnroundedUSD), 0, 0.005)
	for _, format := range []string{"table", "markdown", "html"} {
		u.run("roomscope report loud --format", format).says("Logs taken in", "A log is assumed to be 1 KB",
			"Not priced: Workers AI; the Worker")
	}
	u.run("roomscope compare quiet loud").says("logs taken in for each match rose")
}

func TestAnUnansweredCallPutsTheBillInDoubtUntilItsMockIsPasted(t *testing.T) {
	t.Parallel()
	u := newUser(t).timed()
	const game = "players: 1\nactions: {send: ask, rate: 1/s}\nmatch: {length: 2m, perDay: 30000}\n"
	blocked := playCostly(u, "blocked", game)
	doubt := findingOf(t, blocked.run, "bill-in-doubt").Message
	equal(t, "verdict", blocked.run.Verdict, runs.Pass)
	u.run("roomscope estimate --run blocked").exits(0).says("for want of a mock")

	_, mocks, _ := strings.Cut(doubt, "mocks: ")
	mocked := playCostly(u, "mocked", game+"mocks: "+mocks)
	mocked.finds()
	equal(t, "calls to the host", float64(mocked.Worker.Mocked["https://judge.example/*"]), mocked.Usage.MessagesIn)
	// The slower of the two mocks takes 800 ms of each second.
	const matches = 30_000 * daysInMonth
	mocked.costs(month{
		joins: matches, messages: 120 * matches, logs: (2 + 120) * matches,
		heldSeconds: 120 * (0.8 + wakeSeconds) * matches,
	})
	u.run("roomscope estimate --run mocked").exits(0).says("Not priced: Workers AI; calls to judge.example;")
}

func TestAKeptCallbackIsBilledAsTwoObjectsAwake(t *testing.T) {
	t.Parallel()
	u := newUser(t).timed()
	const game = "players: 1\nmatch: {length: 1h, perDay: 200}\n"
	const matches = 200 * daysInMonth
	calls := func(send string) string {
		return "onOpen: {send: " + send + "}\nactions: {send: " + send + ", rate: 1/m}"
	}
	want := month{joins: matches, messages: 61 * matches, otherRequests: 61 * matches}

	twin := playCostly(u, "twin", game+calls("poll"))
	twin.costs(want)
	twin.finds()
	equal(t, "the twin hibernates", twin.Checks["not-hibernating"], runs.Clear)
	equal(t, "the twin sleeps alone", twin.Checks["awake-alone"], runs.Clear)

	kept := playCostly(u, "kept", game+calls("subscribe"))
	contains(t, findingOf(t, kept.run, "not-hibernating").Message, "RPC stub")
	// Cloudflare evicts the two at most 140 s after the last event.
	want.heldSeconds = 2 * (3600 + 140) * matches
	kept.costs(want)
	equal(t, "the dearest line", kept.CostLines[0].What, "RPC stub")
}
