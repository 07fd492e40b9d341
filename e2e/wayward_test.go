package e2e

import (
	"path/filepath"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

// runWayward gives a command, which ends where its scenario goes, one player of the Worker in testdata/wayward.
func runWayward(t *testing.T, command, mode, scenario string) *outcome {
	u := newUser(t)
	project, _ := filepath.Abs("testdata/wayward")
	file := u.write("s.yaml", "path: /{room}\nduration: 200ms\n"+scenario)
	return u.run("roomscope "+command, file, "--json", "--project", project, "--var", "MODE="+mode)
}

// playAndSoak runs a check on both commands that look for leaks.
func playAndSoak(t *testing.T, mode string, check func(*testing.T, *outcome)) {
	for name, command := range map[string]string{"play": "play", "soak": "soak --duration 1s --lanes 1 --scenario"} {
		t.Run(mode+" in "+name, func(t *testing.T) {
			t.Parallel()
			check(t, runWayward(t, command, mode, ""))
		})
	}
}

func TestWhatEndsByItselfIsNoLeak(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"grace", "chain", "clean-up"} {
		playAndSoak(t, mode, func(t *testing.T, out *outcome) {
			equal(t, "awake-alone", out.healthy().Results[0].Checks["awake-alone"], runs.Clear)
		})
	}
}

func TestWhatNeverEndsIsALeak(t *testing.T) {
	t.Parallel()
	// Each alarm is a request, a row and a wake. Cloudflare would evict an object that only timers hold.
	const alarmUSD = 0.15/1e6 + 1/1e6 + wakeSeconds*0.128*12.50/1e6
	for mode, want := range map[string]struct {
		says       string
		monthlyUSD float64
	}{
		"interval": {"only Cloudflare's eviction would end it", 0},
		"timeouts": {"only Cloudflare's eviction would end it", 0},
		"daily":    {"still woken by its alarm every 24", daysInMonth * alarmUSD},
	} {
		playAndSoak(t, mode, func(t *testing.T, out *outcome) {
			found := findingOf(t, out.exits(1).saved(), "awake-alone")
			contains(t, found.Message, want.says)
			equal(t, "names a room", found.Room != "", true)
			// The handler's own time is this machine's.
			between(t, "a month of one such room", found.MonthlyUSD, 0.97*want.monthlyUSD, 1.2*want.monthlyUSD)
		})
	}
}

func TestALobbysEndlessAlarmIsAWarning(t *testing.T) {
	t.Parallel()
	run := runWayward(t, "play --match-time 30s", "lobby", "rooms: 2\nmatch: {length: 1m, perDay: 1000}\n").
		findsOnly("awake-alone")
	found := findingOf(t, run, "awake-alone")
	equal(t, "severity", found.Severity, runs.SeverityWarning)
	contains(t, found.Message, "which all rooms share")
	result := run.Results[0]
	if result.TwelfthMonthUSD == nil {
		t.Fatal("there is no twelfth month")
	}
	near(t, "one object's alarms, once a minute", result.Estimate.Usage.Alarms, secondsInMonth/60)
	equal(t, "twelfthMonthUsd", *result.TwelfthMonthUSD, *result.MonthlyUSD)
}

func TestAWrittenLingerOrSlackStillBinds(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ command, scenario string }{
		"linger": {"play", "linger: 1s\n"},
		"slack":  {"soak --duration 1s --lanes 1 --slack 200ms --scenario", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			findingOf(t, runWayward(t, test.command, "grace", test.scenario).exits(1).saved(), "awake-alone")
		})
	}
}

func TestASoakJudgesObjectsThatNoRoomClaims(t *testing.T) {
	t.Parallel()
	out := runWayward(t, "soak --duration 1s --lanes 1 --slack 200ms --scenario", "renamed", "linger: 1s\n")
	findingOf(t, out.exits(1).saved(), "awake-alone")
}

func TestASoakExpectsNoRecoveryOfAMatchThatIsOver(t *testing.T) {
	t.Parallel()
	out := runWayward(t, "soak --duration 4s --lanes 1 --scenario", "short", "linger: 1s\nuntil: over\n")
	result := out.healthy().Results[0]
	equal(t, "no-recovery", result.Checks["no-recovery"], runs.NotChecked)
}

func TestARoomThatStopsAnsweringBreaksItsBudget(t *testing.T) {
	t.Parallel()
	const scenario = "actions: [{send: {n: '{id}'}, rate: 20/s, reply: {idAt: re}}]\nbudgets: {commandMs.p99: < 4000}\n"
	run := runWayward(t, "play", "mute", scenario+"linger: 1s\n").saved()
	findingOf(t, run, "ignored-commands")
	commands := run.Results[0].Commands
	equal(t, "acked and ignored", [2]int64{commands.Acked, commands.Ignored}, [2]int64{1, 3})
	equal(t, "budget", run.BudgetOutcomes[0].Outcome, runs.BudgetBroken)
}
