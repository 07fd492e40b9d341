package reports

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

// gameRun is a failed measure of a game, with one dear line whose source is given.
func gameRun(t *testing.T, name, source string) *runs.Run {
	run := runOf(t, 1)
	run.Command = "measure"
	run.Verdict = runs.Fail
	run.Scenario, _ = json.Marshal(map[string]string{"name": name, "protocol": "json"})
	result := &run.Results[0]
	result.Name = "arena"
	result.Estimate.UnroundedUSD = 226
	result.Survival = []runs.Survival{{Of: "restart", Outcome: runs.SurvivalFailed}}
	result.CostLines = []estimator.CostLine{{
		Place:  estimator.Place{File: "room.ts", Line: 41, What: "storage.list()"},
		Source: source, Meter: estimator.MeterRowsRead, MonthlyUSD: 221, ListUSD: 246,
	}}
	return run
}

func TestTheCardFitsOneScreenWhateverTheFindings(t *testing.T) {
	messages := []string{"Short.", strings.Repeat("A line.\n", 500), strings.Repeat("界", 5000),
		strings.Repeat(strings.Repeat("x", 50)+" ", 100)}
	for _, message := range messages {
		for _, count := range []int{0, 1, 4, 300} {
			run := gameRun(t, "arena", "")
			run.Limit = &runs.Limit{Holds: 4, FailsAt: 5, GaveWay: "room", Reason: message}
			for i := range count {
				run.Findings = append(run.Findings,
					runs.Finding{Code: fmt.Sprint("code-", i), Severity: runs.SeverityFail, Message: message})
			}
			text := written(t, Run(run).WriteCard)
			if strings.Count(text, "\n") > 22 || !strings.HasPrefix(text, "arena: FAIL\n") {
				t.Fatalf("with %d findings:\n%s", count, text)
			}
			if !strings.Contains(text, "\nSurvives") || !strings.Contains(text, "\nCosts") {
				t.Fatalf("with %d findings, an answer is crowded out:\n%s", count, text)
			}
			for line := range strings.Lines(text) {
				if ansi.StringWidth(line) > textWidth {
					t.Fatalf("the line %q", line)
				}
			}
		}
	}
}

func TestARoomsTextStaysTextInTheCard(t *testing.T) {
	const text = "<b>x</b> [a](http://b) `c` | \x1b[2J\x1b[32mgreen\x1b[0m\n::error::d ##[e]"
	run := gameRun(t, text, text)
	run.Limit = &runs.Limit{Holds: 4, FailsAt: 5, GaveWay: "room", Reason: text}
	run.Findings = []runs.Finding{{Code: "stall", Severity: runs.SeverityFail, Message: text}}
	page := Run(run)
	for _, format := range []struct {
		write   func(io.Writer) error
		shownAs string
		never   []string
	}{
		{page.WriteText, "<b>x</b>", []string{"\n::", "##["}},
		{page.WriteMarkdown, `\<b\>x\</b\>`, []string{"<b>", "[a](", "http://", " `c`", "\n::"}},
		{page.WriteHTML, "&lt;b&gt;x&lt;/b&gt;", []string{"<b>x"}},
	} {
		out := written(t, format.write)
		// The name, the limit's reason and the finding.
		if card, _, _ := strings.Cut(out, "on a local workerd"); strings.Count(card, format.shownAs) < 3 {
			t.Errorf("the card lacks %s:\n%s", format.shownAs, card)
		}
		for _, never := range append(format.never, "\x1b", "[32m") {
			if strings.Contains(out, never) {
				t.Errorf("%q is in the format that writes %s", never, format.shownAs)
			}
		}
	}
}

func TestDocumentsGoFromTheCardToTheLinesAndFoldTheRest(t *testing.T) {
	page := Run(gameRun(t, "arena", "const all = await list()"))
	if !strings.Contains(written(t, page.WriteHTML), "<title>Roomscope measure: FAIL · arena<") {
		t.Error("the title is not one by which a run's folder knows its report")
	}
	for _, out := range []string{written(t, page.WriteHTML), written(t, page.WriteMarkdown)} {
		for _, next := range []string{"restart NO", linesTitle, "<code>const all", "Survival", "<details>", "Method"} {
			var found bool
			if _, out, found = strings.Cut(out, next); !found {
				t.Fatalf("%q is missing or too early", next)
			}
		}
	}
}

func TestNothingIsSaidOfNothing(t *testing.T) {
	e := *runOf(t, 1).Results[0].Estimate
	e.RangeUSD = &[2]float64{5, 5.001}
	e.Match.ListUSD = 0.00343
	e.Levers = []estimator.Lever{{Change: "Save less", SavesUSD: 0.001}}
	text := wordsOf(t, Estimate(e))
	if strings.Contains(text, "From $") || strings.Contains(text, "Save less") ||
		!strings.Contains(text, "a thousand matches cost $3.43") {
		t.Error(text)
	}

	zeros := newTable(words("Class"), figures("", "Rows", "Stored", "Cost"))
	zeros.add(cells("Idle", "0", "0 B", "$0.00"))
	zeros.add(cells("Room", "0.05", "0 B", "$0.00"))
	if rows := zeros.trimmed().rows; len(rows) != 1 || rows[0][0] != "Room" {
		t.Errorf("the rows are %q", rows)
	}
}

func TestABindingNamedAfterItsKindIsNamedOnce(t *testing.T) {
	run := runOf(t, 1)
	run.Target.Unavailable = []string{"AI AI", "AI MODEL"}
	if text := wordsOf(t, Run(run)); !strings.Contains(text, "if used: AI; AI MODEL") {
		t.Error(text)
	}
}
