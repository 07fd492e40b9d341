package e2e

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

// playCostly plays one room of testdata/costly, and saves the run in a folder of the scenario's name.
func playCostly(u *user, name, scenario string) *runs.Run {
	u.t.Helper()
	project, _ := filepath.Abs("testdata/costly")
	u.write(name+".yaml", "name: costly\npath: /{room}\nrooms: 1\nlinger: 1s\n"+scenario)
	return u.run("roomscope play "+name+".yaml --json --out "+name+" --project", project).saved()
}

func TestLogsCanBeMostOfABill(t *testing.T) {
	t.Parallel()
	u := newUser(t).timed()
	const game = "players: 4\nduration: 3s\nmatch: {length: 15m, perDay: 1000}\n"
	loud := playCostly(u, "loud", game+"actions: {send: print, rate: 5/s}").Results[0]
	quiet := playCostly(u, "quiet", game+"actions: {send: quiet, rate: 5/s}").Results[0]

	// Each player has two invocations to join. A close has no handler, and so no log.
	equal(t, "logs with a line", loud.Usage.LogEvents, 8+2*loud.Usage.MessagesIn)
	equal(t, "logs without one", quiet.Usage.LogEvents, 8+quiet.Usage.MessagesIn)
	// The month has 547.5 million messages, and their 1,095 GB of logs cost $286.
	between(t, "monthlyUsd with a line", *loud.MonthlyUSD, 0.85*308, 1.15*308)
	between(t, "monthlyUsd without one", *quiet.MonthlyUSD, 0.85*158, 1.15*158)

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
	const game = "players: 1\nduration: 3s\nactions: {send: ask, rate: 1/s}\nmatch: {length: 1h, perDay: 1000}\n"
	blocked := playCostly(u, "blocked", game)
	doubt := findingOf(t, blocked, "bill-in-doubt").Message
	equal(t, "verdict", blocked.Verdict, runs.Pass)
	u.run("roomscope estimate --run blocked").exits(0).says("for want of a mock")

	_, mocks, _ := strings.Cut(doubt, "mocks: ")
	mocked := playCostly(u, "mocked", game+"mocks: "+mocks)
	result := mocked.Results[0]
	equal(t, "calls with no answer", len(result.Worker.Blocked)+len(result.Worker.Unavailable), 0)
	equal(t, "calls to the host", float64(result.Worker.Mocked["https://judge.example/*"]), result.Usage.MessagesIn)
	// The slower of the two mocks takes 800 ms of each second.
	between(t, "awake seconds", result.Usage.AwakeSeconds, 0.5*result.Usage.MessagesIn, math.Inf(1))
	between(t, "what the wait adds to the month", *result.MonthlyUSD-*blocked.Results[0].MonthlyUSD, 50, 180)
	u.run("roomscope estimate --run mocked").exits(0).says("Not priced: Workers AI; calls to judge.example;")
}

func TestAKeptCallbackIsBilledAsTwoObjectsAwake(t *testing.T) {
	t.Parallel()
	u := newUser(t).timed()
	const game = "players: 1\nduration: 3s\nmatch: {length: 1h, perDay: 200}\n"
	kept := playCostly(u, "kept", game+"onOpen: {send: subscribe}")
	equal(t, "the stub is named", strings.Contains(findingOf(t, kept, "not-hibernating").Message, "RPC stub"), true)
	// Two objects for 6,083 hours are 5.6 million GB-s.
	between(t, "monthlyUsd", *kept.Results[0].MonthlyUSD, 0.85*70, 1.15*70)

	twin := playCostly(u, "twin", game+"onOpen: {send: poll}")
	equal(t, "the twin hibernates", twin.Results[0].Checks["not-hibernating"], runs.Clear)
	equal(t, "the twin sleeps alone", twin.Results[0].Checks["awake-alone"], runs.Clear)
}
