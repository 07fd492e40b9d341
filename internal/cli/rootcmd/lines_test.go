package rootcmd

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/record/runfolder"
	"github.com/roomscope/roomscope/runs"
)

// savedScan saves a run of 1,000 matches a day. Each reads so many rows in ten minutes, and leaves 1 MB for good.
func savedScan(t *testing.T, line int, rows float64) string {
	scan := estimator.Place{File: "a,b.js", Line: line, What: "SELECT <b> LIKE '%'\n::stop::", Cause: `message "list"`}
	stored := estimator.Place{What: "what Room stores", Cause: "storage", Class: "Room"}
	whole := &estimator.Whole{Matches: 1, Marks: []float64{0, 600}, Uses: []estimator.Use{
		{UseKey: estimator.UseKey{Place: scan, Quantity: "rowsRead"}, Play: []float64{0, rows}},
		{UseKey: estimator.UseKey{Place: stored, Quantity: "storedGb", Endless: true}, After: [][2]float64{{0, 0.001}}},
	}}
	run := &runs.Run{Format: runs.Format, Verdict: runs.Pass, Results: []runs.Result{{
		Name: "game", Rooms: 1, Usage: &estimator.Usage{},
		Played:   &estimator.Played{MatchesPerDay: 1000, MatchSeconds: 600},
		PerMatch: &estimator.Measured{Whole: whole, Players: 2, Seconds: 600},
	}}}
	run.Derive()
	dir := t.TempDir()
	if err := runfolder.Save(dir, run, nil, func() error { return nil }); err != nil {
		t.Fatal(err)
	}
	return dir
}

// says runs a command, and looks for each text in its output, whatever the spacing.
func says(t *testing.T, command *cobra.Command, args []string, texts ...string) {
	t.Helper()
	var out bytes.Buffer
	command.SetOut(&out)
	command.SetErr(&out)
	command.SetArgs(args)
	if err := command.Execute(); err != nil {
		t.Fatal(err)
	}
	said := strings.Join(strings.Fields(out.String()), " ")
	for _, text := range texts {
		if !strings.Contains(said, text) {
			t.Errorf("%q does not say %q:\n%.3000s", args, text, out.String())
		}
	}
	if strings.Contains(out.String(), "\n::stop") {
		t.Errorf("%q lets a statement command a CI runner", args)
	}
}

func TestEveryViewHasTheDearestLine(t *testing.T) {
	// 304 billion rows are $279.17 past the allowance. Storage is $2.04, and $68.96 in the twelfth month.
	dir := savedScan(t, 7, 1e7)
	says(t, newReport(), []string{dir}, "The dearest line, at $279.17 a month, is a,b.js:7", "twelfth month is $353.1")
	says(t, newReport(), []string{dir, "--format=markdown"}, `| a,b.js:7 | SELECT \<b\> LIKE`, "| $2.04 | $68.96 |")
	says(t, newReport(), []string{dir, "--format=html"}, "SELECT &lt;b&gt; LIKE", "The month by meter, cause and line")
	says(t, newReport(), []string{dir, "--format=csv"}, "twelfthMonthUsd", ",353.1")
	says(t, newEstimate(), []string{"--run", dir, "--match-length=20m"}, "10 min is fitted", "Rows read $583.33")
	says(t, newProfileTop(), []string{filepath.Join(dir, "profiles", "dollars.pb.gz")}, "$281.21", "Rows read 99.3%")

	if err := runfolder.Clear(dir); err != nil {
		t.Fatal(err)
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "profiles", "*")); len(left) > 0 {
		t.Errorf("the next run would find %q", left)
	}
}

func TestCompareAnnotatesALineThatMoved(t *testing.T) {
	t.Setenv("GITHUB_ACTIONS", "true")
	base := savedScan(t, 7, 1e7)
	says(t, newCompare(), []string{base, savedScan(t, 9, 1e7)}, "Nothing changed beyond the noise.")
	says(t, newCompare(), []string{base, savedScan(t, 9, 2e7), "--source-dir=server"},
		"::warning title=Roomscope%3A Rows read rose,file=server/a%2Cb.js,line=9::SELECT <b> LIKE '%25'",
		"Lines that moved", "$279.17 $583.33 +$304.17")
}
