package rootcmd

import (
	"strings"
	"testing"
)

func TestExplainPrintsAnEntryOrSuggestsOne(t *testing.T) {
	for code, want := range map[string]string{
		"awake-alone":   "awake-alone: fail, blames the game\n\nA room never came to rest",
		"generator-lag": "inconclusive, blames this machine",
		"awake-alon":    `did you mean "awake-alone"`,
	} {
		var printed strings.Builder
		root := New()
		root.SetArgs([]string{"explain", code})
		root.SetOut(&printed)
		root.SetErr(&printed)
		_ = root.Execute()
		if !strings.Contains(printed.String(), want) {
			t.Errorf("explain %s printed %q, want %q in it", code, printed.String(), want)
		}
	}
}
