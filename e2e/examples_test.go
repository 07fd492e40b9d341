package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

// inExample returns a user whose folder is a copy of an example, so that nothing is written into the checkout.
func inExample(t *testing.T, name string) *user {
	t.Helper()
	u := newUser(t)
	source := filepath.Join("..", "examples", name)
	entries, err := os.ReadDir(source)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if name := entry.Name(); name == "src" || name == "public" {
			if err := os.CopyFS(filepath.Join(u.dir, name), os.DirFS(filepath.Join(source, name))); err != nil {
				t.Fatal(err)
			}
		}
		// Left out: what a developer who tried the example has installed or kept secret.
		if entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		text, err := os.ReadFile(filepath.Join(source, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		u.write(entry.Name(), string(text))
	}
	return u
}

// playExample plays the user's game, and checks what holds for every example.
func playExample(u *user, flags string) runs.Result {
	u.t.Helper()
	result := u.run("roomscope play roomscope.yaml --project . --json " + flags).healthy().Results[0]
	if result.Joins.Failed > 0 {
		u.t.Fatalf("joins failed: %+v", result.Joins)
	}
	equal(u.t, "rejected", result.Commands.Rejected, 0)
	equal(u.t, "unanswered", result.Commands.Unanswered, 0)
	equal(u.t, "dropped", result.Closes.Dropped, 0)
	if result.Worker != nil {
		u.t.Errorf("the Worker threw or logged: %+v", *result.Worker)
	}
	return result
}

func installPackages(u *user) {
	u.t.Helper()
	install := exec.CommandContext(u.t.Context(), "npm", "install",
		"--ignore-scripts", "--omit=peer", "--prefer-offline", "--no-audit", "--no-fund")
	install.Dir = u.dir
	if output, err := install.CombinedOutput(); err != nil {
		u.t.Fatalf("%v\n%s", err, output)
	}
}

func steadyAwakeShare(result runs.Result) float64 {
	return result.UsageByPhase.Steady.AwakeSeconds / result.Steady.RoomSeconds
}

func TestTheArenaExampleTicksAndIsAwakeThroughout(t *testing.T) {
	t.Parallel()
	const rooms, players = 4, 32
	result := playExample(inExample(t, "arena").timed(), "--duration 6s")
	usage := result.UsageByClass["Arena"]

	equal(t, "joins", result.Joins.OK, players)
	between(t, "ticks a second", result.TicksPerSecond.Median, 9, 11)
	between(t, "moves", result.Commands.Acked, players*11, players*13)
	equal(t, "messages, which leave out the pings", usage.MessagesIn, float64(result.Commands.Sent))
	equal(t, "requests", usage.Requests, players)
	between(t, "rows: a join each, and a few for each room", usage.RowsWritten, players+4*rooms, players+8*rooms)
	between(t, "awake share", steadyAwakeShare(result), 0.9, 1.1)
	equal(t, "alarms left", result.LeftBehind["Arena"].PendingAlarms, 0)
}

func TestTheCardsExampleFinishesMatchesAndHibernates(t *testing.T) {
	t.Parallel()
	const dealAndPlays = 1 + 3*3
	result := playExample(inExample(t, "cards"), "--duration 6s")
	completed, tables := int64(result.Matches.Completed), int64(len(result.RoomRows))
	usage := result.UsageByClass["Table"]

	between(t, "completed matches", completed, 4, 28)
	between(t, "seconds in a match", result.Matches.Seconds, 0.9, 6)
	between(t, "commands", result.Commands.Acked, completed*dealAndPlays, tables*dealAndPlays)
	between(t, "hosts", result.Groups["host"].Joins.OK, completed, tables)
	equal(t, "messages", usage.MessagesIn, float64(result.Commands.Sent))
	between(t, "requests: an opening, three seats and three sockets", int64(usage.Requests), completed*7, tables*7)
	between(t, "awake share", usage.AwakeSeconds/(float64(completed)*result.Matches.Seconds), 0, 0.5)
	between(t, "turn alarms left", result.LeftBehind["Table"].PendingAlarms, 0, result.Matches.CutShort)
}

func TestTheRelayExampleDeliversToEveryOtherPlayer(t *testing.T) {
	t.Parallel()
	const players, othersInRoom = 12, 3
	result := playExample(inExample(t, "relay"), "--duration 3s")
	usage := result.UsageByClass["Relay"]

	between(t, "sent", result.Commands.Sent, players*14, players*16)
	equal(t, "expected", result.Relay.Expected, result.Commands.Sent*othersInRoom)
	equal(t, "delivered", result.Relay.Delivered, result.Relay.Expected)
	equal(t, "missing", result.Relay.Missing, 0)
	equal(t, "crossed", result.Relay.Crossed, 0)
	between(t, "delay", result.Relay.DelayMs.P50, 0.01, 1000)
	equal(t, "messages", usage.MessagesIn, float64(result.Commands.Sent))
	equal(t, "rows", usage.RowsWritten, 0)
	between(t, "awake share", steadyAwakeShare(result), 0, 0.5)
}

func TestTheLockstepExamplePaysForTimeOrForMessages(t *testing.T) {
	t.Parallel()
	const rooms, players, inputs = 3, 6, 6 * 2 * 5
	for clock, want := range map[string]struct{ leastAwake, mostAwake, leastMessages, mostMessages float64 }{
		"room":    {0.9, 1.1, inputs + players, inputs + 10*players},
		"players": {0, 0.5, inputs + 30*rooms, inputs + 120*rooms},
	} {
		t.Run(clock, func(t *testing.T) {
			t.Parallel()
			u := inExample(t, "lockstep").timed()
			u.write(".dev.vars", "JOIN_SECRET=a-secret-for-this-test-alone\n")
			result := playExample(u, "--duration 5s --var TURN_CLOCK="+clock)
			match, queue := result.UsageByClass["Match"], result.UsageByClass["Queue"]

			equal(t, "joins", result.Joins.OK, players)
			between(t, "time to match", result.MatchMs.Max, 0.01, result.JoinMs.Max)
			between(t, "turns a second", result.TicksPerSecond.Median, 8.5, 11.5)
			equal(t, "requests to the queue", queue.Requests, players)
			equal(t, "requests to the rooms", match.Requests, players)
			equal(t, "rows", match.RowsWritten, rooms)
			between(t, "messages", match.MessagesIn, want.leastMessages, want.mostMessages)
			between(t, "awake share", steadyAwakeShare(result), want.leastAwake, want.mostAwake)
		})
	}
}

func TestPlayersKeepALockstepRoomsOwnTurnRate(t *testing.T) {
	t.Parallel()
	u := inExample(t, "lockstep").timed()
	u.write(".dev.vars", "JOIN_SECRET=a-secret-for-this-test-alone\n")
	for name, change := range map[string][2]string{
		"src/match.ts":   {"TURNS_PER_SECOND = 10", "TURNS_PER_SECOND = 4"},
		"roomscope.yaml": {"  queue:", "  turnsPerSecond: 4\n  queue:"},
	} {
		text, err := os.ReadFile(filepath.Join(u.dir, name))
		if err != nil {
			t.Fatal(err)
		}
		u.write(name, strings.Replace(string(text), change[0], change[1], 1))
	}
	result := playExample(u, "--duration 3s --var TURN_CLOCK=players")
	equal(t, "turns asked for", result.TicksPerSecond.Asked, 4)
	// In each of 3 rooms one player asks for each turn, which at ten a second would be 90 requests.
	between(t, "requests for turns, and hashes", float64(result.Commands.Control), 24, 70)
}

func TestThePartyExampleRunsOnceInstalled(t *testing.T) {
	t.Parallel()
	const rooms, players = 2, 12
	u := inExample(t, "party")
	u.run("roomscope play roomscope.yaml --project .").exits(2).says("npm install")
	installPackages(u)
	result := playExample(u, "--duration 4s")
	usage := result.UsageByClass["Tug"]

	equal(t, "joins", result.Joins.OK, players)
	between(t, "pulls", result.Commands.Acked, players*3, players*5)
	equal(t, "messages", usage.MessagesIn, float64(result.Commands.Sent))
	equal(t, "rows: the pulls, and the name that partyserver saves", usage.RowsWritten, float64(result.Commands.Sent+rooms))
	between(t, "awake share", steadyAwakeShare(result), 0, 0.5)
}

func TestTheArenaExampleSurvivesASoak(t *testing.T) {
	t.Parallel()
	result := inExample(t, "arena").run("roomscope soak --scenario roomscope.yaml --project . --duration 4s --lanes 6 --json").healthy().Results[0]

	equal(t, "awake-alone", result.Checks["awake-alone"], runs.Clear)
	equal(t, "no-recovery", result.Checks["no-recovery"], runs.Clear)
	between(t, "held by silent players", *result.Soak.Endings["silent"].LongestAloneSeconds, 4, 9)
	between(t, "recovery", result.Soak.Restarts["kill"].RecoveryMs.Max, 1, 12_000)
}

func TestTheArenaExampleHoldsASmallLimit(t *testing.T) {
	t.Parallel()
	const search = "--start 4 --max-players 8 --repeat 1 --duration 3s --target 0.7"
	u := inExample(t, "arena").timed()
	run := u.run("roomscope limits --scenario roomscope.yaml --project . --json " + search).healthy()

	equal(t, "players in the first room", run.Results[0].Joins.OK, 4)
	between(t, "moves in the first room", run.Results[0].Commands.Acked, 4*5, 4*7)
	if run.Limit.GaveWay != "machine" {
		equal(t, "holds", run.Limit.Holds, 8)
		equal(t, "gave way", run.Limit.GaveWay, "nothing")
	}
}
