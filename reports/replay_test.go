package reports

import (
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestEveryViewHasAFindingsCommandWhole(t *testing.T) {
	command := "roomscope play a_b.yaml" + strings.Repeat(" --define A=true", 9) + " --seed 1 --trace"
	found := runs.Finding{Code: "crosstalk", Severity: runs.SeverityFail, Message: "It leaks.", Replay: command}
	run := &runs.Run{Findings: []runs.Finding{found, found}}
	var text, markdown, html, junit strings.Builder
	page := Run(run)
	for _, err := range []error{
		page.WriteText(&text), page.WriteMarkdown(&markdown), page.WriteHTML(&html), JUnit(&junit, run),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	// Only JUnit's cases are read apart from each other.
	for view, want := range map[*strings.Builder]int{&text: 1, &markdown: 1, &html: 1, &junit: 2} {
		if got := strings.Count(view.String(), command); got != want {
			t.Errorf("the command is there %d times, want %d:\n%.2000s", got, want, view)
		}
	}
}
