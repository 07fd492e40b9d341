package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

func TestAHitchIsTracedToItsFunction(t *testing.T) {
	t.Parallel()
	u := newUser(t).timed()
	run := u.run("roomscope rates --units 10 --players 4 --duration 5s --fault hitch --profile cpu --json --out run").saved()
	message := findingOf(t, run, "stall").Message
	blamesOthers := strings.Contains(message, "or another process") && waitedThroughAStall(run.Results[0])
	equal(t, message, strings.Contains(message, "During it hitch (faults.js:") || blamesOthers, true)

	equal(t, "the top function", decoded[profiles.Summary](u.run("roomscope profile top run --json")).Functions[0].Name, "hitch")
	u.run("roomscope profile top run").exits(0).says("of a budget of 100 ms", "Outside JavaScript", "game code")
	u.run("roomscope report run").says("Profiling slowed")
	u.run("roomscope report run --format html").says("Flame graph", ">hitch<")
	u.run("roomscope profile diff run run").exits(0).says("ms/tick", "same")
}

// waitedThroughAStall reports whether the runtime was without a core for as long as half of its longest stall.
// A hitch ends by the clock, so one that had little of the core leaves few samples, however long the run is.
func waitedThroughAStall(result runs.Result) bool {
	used := result.Runtime
	if used.WaitPercent == nil {
		return false
	}
	var longestMs float64
	for _, stall := range result.Stalls {
		longestMs = max(longestMs, stall.Ms)
	}
	waitedMs := *used.WaitPercent / 100 * used.Seconds * 1000
	return waitedMs >= longestMs/2
}

// The sweep is shaped so that its profiles are enough on a busy machine. The walkers give every size of room the same
// few milliseconds of JavaScript in each tick: without them a small room has a few dozen samples, and a handful in
// findSeat hides its growth. At five ticks a second that outweighs the profiler's own CPU, and the large room still
// needs only a quarter of a core. The small rooms are far smaller, since the gap to linear growth widens with the ratio.
func TestASweepNamesTheQuadraticFaultAndNotTheHealthyBench(t *testing.T) {
	const row = `{"players":%d,"units":6000,"walkers":"int","moving":0.001,"rate":5,"deflate":false}`
	sweep := `roomscope rates --duration 8s --profile cpu --json --crowd {"joinRate":"300/s"} --table ` +
		fmt.Sprintf("["+row+","+row+","+row+"]", 20, 50, 700)
	u := newUser(t).timed()
	twin := u.start(sweep + " --out twin")
	// A few stray samples in the small rooms can still keep the detector silent, as it is meant to be when in doubt.
	const tries = 3
	var run *runs.Run
	for range tries {
		run = u.run(sweep + " --out run --fault quadratic").saved()
		if slices.ContainsFunc(run.Findings, func(found runs.Finding) bool { return found.Code == "superlinear" }) {
			break
		}
	}
	message := findingOf(t, run, "superlinear").Message
	equal(t, message, strings.HasPrefix(message, "findSeat (faults.js:"), true)
	u.run("roomscope profile growth run").exits(0).says("findSeat")
	twin.wait().healthy()
}

func TestAProjectsProfileShowsItsOwnFiles(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	arena, _ := filepath.Abs("../examples/arena")
	for kind, unit := range map[string]string{"cpu": "nanoseconds", "heap": "bytes"} {
		u.run("roomscope play --duration 3s --out run --profile "+kind, filepath.Join(arena, "roomscope.yaml"), "--project", arena)
		summary := decoded[profiles.Summary](u.run("roomscope profile top run --json"))
		equal(t, "unit", summary.Unit, unit)
		equal(t, "a frame in the sources", slices.ContainsFunc(summary.Functions, func(f profiles.Function) bool { return strings.HasSuffix(f.File, ".ts") }), true)
		for _, function := range summary.Functions {
			if function.File != "" {
				equal(t, function.Name+" is set apart", strings.HasPrefix(function.Name, "[meter] "), strings.Contains(function.File, "roomscope-meter"))
			}
		}
	}
}

func TestAFailedCaptureIsOnlyAWarning(t *testing.T) {
	t.Parallel()
	u, url := (&knownRoom{}).serve(t)
	run := u.run("roomscope rates --players 2 --duration 1s --profile cpu --json --url", url).saved()
	findingOf(t, run, "profile-failed")
	equal(t, "joins", run.Results[0].Joins.OK, 2)
}
