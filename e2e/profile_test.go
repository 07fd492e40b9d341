package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/profiles"
)

func TestAHitchIsTracedToItsFunction(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	run := u.run("roomscope rates --units 10 --players 4 --duration 5s --fault hitch --profile cpu --json --out run").saved()
	message := findingOf(t, run, "stall").Message
	equal(t, message, strings.Contains(message, "During it hitch (faults.js:"), true)

	equal(t, "the top function", decoded[profiles.Summary](u.run("roomscope profile top run --json")).Functions[0].Name, "hitch")
	u.run("roomscope profile top run").exits(0).says("of a budget of 100 ms", "outside JavaScript", "game code")
	u.run("roomscope report run").says("Profiling slowed")
	u.run("roomscope report run --format html").says("Flame graph", ">hitch<")
	u.run("roomscope profile diff run run").exits(0).says("ms/tick", "same")
}

func TestASweepNamesTheQuadraticFaultAndNotTheHealthyBench(t *testing.T) {
	const sweep = `roomscope rates --duration 4s --profile cpu --json --out run --crowd {"joinRate":"600/s"} --table ` +
		`[{"units":5,"players":100,"rate":10,"deflate":false},{"units":5,"players":600,"rate":10,"deflate":false}]`
	u := newUser(t)
	message := findingOf(t, u.run(sweep+" --fault quadratic").saved(), "superlinear").Message
	equal(t, message, strings.HasPrefix(message, "findSeat (faults.js:"), true)
	u.run("roomscope profile growth run").exits(0).says("findSeat")
	u.run(sweep).healthy()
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
