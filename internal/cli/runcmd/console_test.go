package runcmd

import (
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestAFindingsLineHasNoGaps(t *testing.T) {
	for want, found := range map[string]runs.Finding{
		"soak: fail budget r1\n": {Result: "soak", Room: "r1"},
		"soak: fail budget\n":    {Result: "soak"},
		"run: fail budget\n":     {},
	} {
		found.Severity = runs.SeverityFail
		found.Code = "budget"
		var out strings.Builder
		(&progress{out: &out}).Finding(found)
		if out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}
