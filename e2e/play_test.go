package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

// playKnown plays the Worker in testdata/known, with two rooms of three.
func playKnown(u *user, scenario, flags string) *outcome {
	project, _ := filepath.Abs("testdata/known")
	file := u.write("s.yaml", "path: /r/{room}\nrooms: 2\nplayers: 3\nduration: 2s\nlinger: 1s\n"+scenario)
	return u.run("roomscope play --json "+flags, file, "--project", project)
}

const hits = "actions: [{send: {op: hit, n: '{id}'}, rate: 2/s, reply: {idAt: re}}]\n"

func TestAKnownWorkerIsMeteredExactly(t *testing.T) {
	t.Parallel()
	scenario := "subprotocols: [game]\nsetup: {room: {post: '/r/{room}/make'}}\nactions:\n" +
		"  - {send: {op: hit, n: '{id}'}, rate: 2/s, reply: {idAt: re}}\n" +
		"  - {sendHex: '01 {id} ff', rate: 1/s, reply: {when: 'hex:81*ff'}}\n" +
		"  - {post: '/r/{room}/poke', rate: 30/m}\n"
	result := playKnown(newUser(t), scenario, "").healthy().Results[0]

	equal(t, "commands answered", result.Commands.Acked, 24+12+6)
	usage := result.Usage
	equal(t, "requests, messages, rows, Worker requests", [4]float64{usage.Requests, usage.MessagesIn, usage.RowsWritten, usage.WorkerRequests},
		[4]float64{2 + 6 + 6, 24 + 12, 24, 2 + 6 + 6})
	equal(t, "one room's messages", result.RoomRows[0].Usage.MessagesIn, 18)
	equal(t, "console", result.Worker.Console["routing for nobody"], 14)
	equal(t, "hibernates", result.Checks["not-hibernating"], runs.Clear)
	between(t, "bytes left stored", result.LeftBehind["Room"].StoredBytes, 4096, 200_000)
	if entries, _ := os.ReadDir("testdata/known"); len(entries) != 2 {
		t.Errorf("the project now holds %v", entries)
	}
}

func TestARoomOnAcceptedSocketsIsAwakeThroughoutAndWarned(t *testing.T) {
	t.Parallel()
	run := playKnown(newUser(t), hits, "--var MODE=accept").saved()
	equal(t, "cure", strings.Contains(findingOf(t, run, "not-hibernating").Message, "acceptWebSocket"), true)
	result := run.Results[0]
	between(t, "awake share", result.UsageByPhase.Steady.AwakeSeconds/result.Steady.RoomSeconds, 0.95, 1.05)
}

func TestARoomThatRunsOnFails(t *testing.T) {
	t.Parallel()
	for mode, evidence := range map[string]string{
		"timer": "A timer is still pending", "alarm": "woken by its alarm every 500 ms",
	} {
		run := playKnown(newUser(t), hits, "--var MODE="+mode).exits(1).saved()
		finding := findingOf(t, run, "awake-alone")
		equal(t, finding.Message, strings.Contains(finding.Message, evidence) && finding.MonthlyUSD > 1, true)
	}
}

func TestARelaysLossesAndStraysAreCounted(t *testing.T) {
	t.Parallel()
	const scenario = "relay: true\nactions: [{send: {op: pass, s: '{stamp}'}, rate: 2/s}]\n"
	relay := playKnown(newUser(t), scenario, "--var MODE=lossy").saved().Results[0].Relay
	equal(t, "expected and missing", [2]int64{relay.Expected, relay.Missing}, [2]int64{48, 24})
	findingOf(t, playKnown(newUser(t), scenario, "--var MODE=leaky").exits(1).saved(), "crosstalk")
}

func TestAMostlyRefusedRunIsInconclusiveAndHasNoBill(t *testing.T) {
	t.Parallel()
	for scenario, reason := range map[string]string{
		"rejected: {type: error}\nactions: [{send: {op: illegal}, rate: 2/s}]\n": "not your turn",
		"setup: {room: {post: /missing}}\n":                                      "POST /missing: HTTP 404",
		"headers: {Origin: 'https://other.example'}\n":                           "HTTP 403",
	} {
		out := playKnown(newUser(t), scenario+"match: {length: 1m, perDay: 5}\n", "").exits(3)
		equal(t, reason, strings.Contains(findingOf(t, out.saved(), "mostly-refused").Message, reason), true)
		equal(t, "has a bill", strings.Contains(out.stdout.String(), `"monthlyUsd"`), false)
	}
}

func TestExceptionsAndTracesAreShownWithoutSecrets(t *testing.T) {
	t.Parallel()
	const secret = "hunter2-hunter2"
	out := playKnown(newUser(t, "GAME_WORD="+secret), "onOpen: [{send: {op: boom, secret: '{env GAME_WORD}'}}]\n", "--trace")
	out.says(`→ {"op":"boom"`, "no such move, with [secret]")
	findingOf(t, out.saved(), "worker-exceptions")
	equal(t, "the secret is shown", strings.Contains(out.stdout.String()+out.stderr.String(), secret), false)
}

func TestInitWritesAFileThatRunsAndReplacesNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("roomscope init").exits(0)
	equal(t, "acked", u.run("roomscope play roomscope.yaml --duration 2s --json").healthy().Results[0].Commands.Acked, 16)
	u.run("roomscope init").exits(2).says("already there")
}

func TestStagesJoinAndLeaveOnSchedule(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	file := u.write("s.yaml", "protocol: tickflare\npath: /rooms/{room}?player={player}\n"+
		"stages: [{players: 4, over: 2s}, {players: 10, over: 0}, {players: 10, over: 1s}, {players: 0, over: 1s}]\n")
	result := u.run("roomscope play --json", file).healthy().Results[0]
	equal(t, "joins", result.Joins.OK, 10)
	between(t, "player-seconds", result.Steady.PlayerSeconds, 12, 21)
}

func TestAScenariosMistakesAreFoundBeforeAnyLoad(t *testing.T) {
	t.Parallel()
	for scenario, message := range map[string]string{
		"actions: [{send: '{playr}', rate: 1/s}]":                 `s.yaml:6:18: unknown placeholder {playr}; did you mean "player"?`,
		"actions: [{send: a}]":                                    "needs a rate",
		"onOpen: [{send: '{env NO_SUCH_THING}'}]":                 "NO_SUCH_THING is not set",
		"onOpen: [{send: a, reply: {idAt: re}}]":                  "idAt needs {id}",
		"setup: {room: {get: 'https://elsewhere.example/rooms'}}": "the host comes from --url",
		"relay: true": "needs {stamp}",
	} {
		playKnown(newUser(t), scenario, "").exits(2).says(message)
	}
}
