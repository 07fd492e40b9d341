package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

// playSwollen has one player move once a second for a minute, after a window of one move.
func playSwollen(t *testing.T, command, flags string) (*outcome, priced) {
	t.Helper()
	u := newUser(t).timed()
	project, _ := filepath.Abs(filepath.Join("testdata", "swollen"))
	file := u.write("s.yaml", "path: /{room}\nrooms: 1\nplayers: 1\nduration: 1s\nlinger: 100ms\n"+
		"actions: {send: {id: '{id}'}, rate: 1/s}\nreply: {idAt: re}\nmatch: {length: 1m, perDay: 1}\n")
	o := u.run("roomscope "+command, append([]string{file, "--project", project},
		strings.Fields("--json --match-time 45s "+flags)...)...)
	run := o.saved()
	return o, priced{run.Results[0], t, run, project}
}

// limit checks the one finding of the limit at the line of some code.
func (p priced) limit(code string, severity runs.Severity, says ...string) {
	p.t.Helper()
	place := fmt.Sprintf("in Room (worker.js:%d)", p.lineOf(code))
	i := slices.IndexFunc(p.run.Findings, func(found runs.Finding) bool { return strings.Contains(found.Message, place) })
	if i < 0 {
		p.t.Fatalf("nothing %s: %+v", place, p.run.Findings)
	}
	equal(p.t, "severity", p.run.Findings[i].Severity, severity)
	contains(p.t, p.run.Findings[i].Message, says...)
	equal(p.t, "check", p.Checks["limit-crossed"], runs.Found)
}

func TestAWholeMatchFailsAtEachLimitThatItCrosses(t *testing.T) {
	t.Parallel()
	o, p := playSwollen(t, "play", "--trace --var MODE=value+d1+attachment")
	p.finds("limit-crossed", "bill-in-doubt")
	p.limit("storage.put", runs.SeverityFail, "limit of 128 KiB", "with 132,006 bytes")
	p.limit("INSERT INTO", runs.SeverityFail, "A D1 row", "with 2,000,040 bytes")
	p.limit("serializeAttachment", runs.SeverityFail, "limit of 16,384 bytes at 4", "with 16,406 bytes")
	contains(t, o.stderr.String(), "around the crossing", `s  → {"id":41}`)
}

// It is played by itself: on a busy machine, other work's waits for a core are taken off the handler's time too.
func TestAWholeMatchFailsAtTheLimitOnCPU(t *testing.T) {
	t.Parallel()
	_, p := playSwollen(t, "play", "--var MODE=cpu")
	p.limit("async webSocketMessage", runs.SeverityFail, "The CPU time of webSocketMessage", "limit of 100 ms")
}

func TestASoakPlaysTheWholeMatchAndWarnsNearALimit(t *testing.T) {
	t.Parallel()
	_, p := playSwollen(t, "soak --lanes 1 --duration 3s --scenario", "--var MODE=value --var CAP=25")
	p.limit("storage.put", runs.SeverityWarning, "reached 110,006 bytes", "84%")
}

func TestASoakFailsAnOverloadedObjectAndPricesNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t).timed()
	project, _ := filepath.Abs(filepath.Join("testdata", "dear"))
	file := u.write("s.yaml", "path: /reporter/{room}\n"+moving+"match: {length: 20s, perDay: 5000000}\n")
	const soak = "roomscope soak --json --lanes 1 --duration 3s --match-time 45s"
	run := u.run(soak, "--scenario", file, "--project", project).saved()
	found := findingOf(t, run, "object-overloaded")
	equal(t, "severity", found.Severity, runs.SeverityFail)
	contains(t, found.Message, "Tally, which all rooms share", "at 5,000,000 matches a day")
	contains(t, found.Replay, "roomscope soak", "--trace")
	equal(t, "priced", run.Results[0].MonthlyUSD != nil, false)
}

func TestWhatIsCappedCrossesNoLimit(t *testing.T) {
	t.Parallel()
	_, p := playSwollen(t, "play", "--var MODE=value+d1+cpu+attachment+throws --var CAP=15")
	p.finds()
	equal(t, "check", p.Checks["limit-crossed"], runs.Clear)
}

func TestHandlersThatThrowOnlyLateInAMatchFail(t *testing.T) {
	t.Parallel()
	_, p := playSwollen(t, "play", "--var MODE=throws")
	p.finds("handlers-throw", "bill-in-doubt")
	contains(t, findingOf(t, p.run, "handlers-throw").Message, "no cards left", "came in the first 3")
	equal(t, "verdict", p.run.Verdict, runs.Fail)
}
