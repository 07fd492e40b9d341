package e2e

import (
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestAHealthyBenchSurvivesEveryEnding(t *testing.T) {
	t.Parallel()
	result := newUser(t).run("soak --duration 5s --lanes 7 --json").healthy().Results[0]

	equal(t, "endings", len(result.Soak.Endings), 7)
	for _, code := range []string{"awake-alone", "no-recovery", "lost-commands", "state-diverged", "crosstalk"} {
		equal(t, code, result.Checks[code], runs.Clear)
	}
	equal(t, "lost in event mode", *result.Soak.Restarts["abort in event mode"].LostCommands, 0)
	between(t, "recovery", result.Soak.Restarts["abort"].RecoveryMs.Max, 100, 12_000)
	between(t, "held by silent players", *result.Soak.Endings["silent"].LongestAloneSeconds, 2, 8)
	between(t, "awake share of a quiet room", *result.Soak.Endings["quiet"].AwakeSeconds/result.Soak.Endings["quiet"].PlayedSeconds, 0, 0.5)
}

func TestEachFaultFailsTheSoakWithItsFinding(t *testing.T) {
	t.Parallel()
	for fault, code := range map[string]string{
		"leak": "awake-alone", "forget": "lost-commands", "stuck": "no-recovery", "diverge": "state-diverged", "crosstalk": "crosstalk",
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			run := newUser(t).run("roomscope soak --duration 3s --lanes 4 --json --fault", fault).saved()
			finding := findingOf(t, run, code)
			excused := code == "no-recovery" && strings.Contains(finding.Message, "the test's doing")
			equal(t, "fails, unless the machine was too busy to tell", finding.Severity == runs.SeverityFail || excused, true)
			equal(t, "names a room: "+finding.Message, finding.Room != "", true)
			// The other faults name money only where a thousand such rooms cost a cent.
			if code == "awake-alone" {
				contains(t, finding.Message, "$")
			}
			equal(t, "passed", run.Verdict == runs.Pass, false)
		})
	}
}

func TestAHitchIsAStallWithItsPeriod(t *testing.T) {
	t.Parallel()
	u := newUser(t).timed()
	run := u.run("roomscope rates --units 10 --players 4 --duration 12s --json --fault hitch").saved()
	finding := findingOf(t, run, "stall")
	equal(t, finding.Message, strings.Contains(finding.Message, "4 players") && strings.Contains(finding.Message, "recur every"), true)
}

func TestAStarvedPlayerIsNamed(t *testing.T) {
	t.Parallel()
	run := newUser(t).run("roomscope rates --units 10 --players 5 --duration 3s --json --fault starve").saved()
	equal(t, "severity", findingOf(t, run, "starved-player").Severity, runs.SeverityWarning)
}

func TestGroupsAreMeasuredApartAndBadLinksRaiseNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t).timed()
	crowd := u.write("crowd.yaml", `
joinRate: burst
groups:
  - {name: far, seats: 1, link: {delay: 300ms, jitter: 20ms}}
  - {name: thin, seats: 1, deflate: false, link: {bandwidth: 8KB/s}}
  - {name: slow, seats: 1, link: {readEvery: 900ms}}
  - {name: flaky, seats: 1, link: {dropEvery: 2s}}
  - {name: old, seats: 1, version: 1}
  - {name: restless, share: 25%, churn: 1s}
`)
	result := u.run("roomscope rates --players 12 --cps 24 --duration 4s --json --crowd", crowd).healthy().Results[0]
	groups := result.Groups

	equal(t, "ordinary players", groups["others"].Joins.OK, 4)
	between(t, "a round trip with 300 ms each way", groups["far"].CommandMs.P50, 600, 1300)
	between(t, "a capped link", groups["thin"].WireKBPerSecond.Median, 6, 8.5)
	between(t, "a slow reader's gaps", groups["slow"].FrameGapMs.Max, 890, 2000)
	between(t, "reconnects", groups["flaky"].Joins.Reconnects, 1, 5)
	between(t, "joins with churn", groups["restless"].Joins.OK, 6, 12)
	equal(t, "version 1 sends whole arrays", groups["old"].Traffic["patch"] != groups["far"].Traffic["patch"], true)
	equal(t, "top uploaders", len(result.TopUploaders), 5)
	between(t, "share of whole states", *result.WholeStateShare, 0.01, 0.5)
}

func TestBuiltInScenarios(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	idle := u.run("roomscope play idle --duration 2s --json").healthy().Results[0]
	equal(t, "answered", *idle.AnsweredAfterIdle, true)
	equal(t, "awake while idle", idle.UsageByPhase.Steady.AwakeSeconds, 0)
	between(t, "keepalives answered", idle.Traffic["pong"].Frames, 5, 20)

	for _, result := range u.run("roomscope play latency --duration 1s --json").healthy().Results {
		equal(t, result.Name+" is answered", result.Commands.Acked == result.Commands.Sent && result.CommandMs.Count > 0, true)
	}
	for _, result := range u.run("roomscope play wire --duration 1s --json").healthy().Results {
		bytes := result.BytesPerWalker
		equal(t, result.Name+" shrinks", bytes["json"] > bytes["binary"] && bytes["binary"] > bytes["both"] && bytes["both"] > 0, true)
	}
}

func TestLimitsFindsARoomsOwnBound(t *testing.T) {
	t.Parallel()
	room := &knownRoom{}
	room.refuse = func(string) int { return map[bool]int{true: 4001}[room.joined.Load()-room.cleanEnds.Load() >= 3] }
	u, url := room.serve(t)
	limit := u.run("roomscope limits --start 2 --repeat 1 --target 50% --duration 1s --json --crowd {\"joinRate\":\"5/s\"} --url", url).saved().Limit
	equal(t, "range", [2]int{limit.Holds, limit.FailsAt}, [2]int{3, 4})
}
