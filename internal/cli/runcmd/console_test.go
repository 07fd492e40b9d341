package runcmd

import (
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestAFindingsLineHasNoGaps(t *testing.T) {
	for want, found := range map[string]runs.Finding{
		"soak: fail awake-alone r1\n":          {Result: "soak", Severity: runs.SeverityFail, Code: "awake-alone", Room: "r1"},
		"soak: inconclusive runtime-starved\n": {Result: "soak", Severity: runs.SeverityInconclusive, Code: "runtime-starved"},
		"run: inconclusive not-saved\n":        {Severity: runs.SeverityInconclusive, Code: "not-saved"},
	} {
		var out strings.Builder
		(&progress{out: &out}).Finding(found)
		if out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}
