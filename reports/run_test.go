package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

const hostileResult = "=1+1 <script>x</script>\x1b[2J"

// runOf repeats a real result at rising sizes.
func runOf(t *testing.T, results int) *runs.Run {
	run, err := runs.Read("../runs/testdata/format1/rates.json")
	if err != nil {
		t.Fatal(err)
	}
	model := run.Results[0]
	run.Results = nil
	for i := range results {
		result := model
		result.Name, result.Players = fmt.Sprint(hostileResult, i), model.Players*(i+1)
		result.Played = &estimator.Played{MatchesPerDay: 500, MatchSeconds: 600}
		result.PerMatch = &estimator.Measured{Players: 8, PerSecond: estimator.Usage{AwakeSeconds: 1}}
		result.Derive(estimator.ListPrices())
		if i > 0 {
			result.Estimate = nil
		}
		run.Results = append(run.Results, result)
	}
	return run
}

func TestEveryFormatOfARunKeepsNamesAsText(t *testing.T) {
	run := runOf(t, 3)
	var text, html, csv bytes.Buffer
	if err := errors.Join(Run(run).WriteText(&text), Run(run).WriteHTML(&html), WriteRunCSV(&csv, run)); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(text.String()) {
		if ansi.StringWidth(line) > textWidth || strings.Contains(line, "\x1b") {
			t.Errorf("the line %q", line)
		}
	}
	if strings.Contains(html.String(), "<script") || regexp.MustCompile(`(src|href)="http`).Match(html.Bytes()) {
		t.Error("the page runs a script or needs the network")
	}
	if findings, limits := strings.Index(html.String(), "Verdict"), strings.Index(html.String(), "<h2>Limits"); findings < 0 || limits < findings || strings.Index(html.String(), "<svg") < limits {
		t.Error("the verdict, the limits and the charts are out of order")
	}
	if rows := strings.Split(csv.String(), "\n"); len(rows) != 5 || !strings.HasPrefix(rows[1], "'=1+1") {
		t.Errorf("the CSV is %q", rows)
	}
}

func TestChartsHaveAsFewLabelsWithFiveHundredRowsAsWithSix(t *testing.T) {
	labels := func(results int) (counts []int) {
		for _, s := range Run(runOf(t, results)).sections {
			for _, c := range s.charts {
				svg, err := c.svg(narrowChart)
				if err != nil || bytes.Contains(svg, []byte("NaN")) {
					t.Fatalf("%s: %v", c.title, err)
				}
				counts = append(counts, bytes.Count(svg, []byte("<text")))
			}
		}
		return counts
	}
	one, few, many := labels(1), labels(6), labels(500)
	if len(one) != 8 || len(many) != 8 {
		t.Fatalf("%d and %d charts", len(one), len(many))
	}
	for i := range many {
		if many[i] > few[i]+2 {
			t.Errorf("chart %d has %d labels, and %d with six rows", i, many[i], few[i])
		}
	}
}

func TestPlotsAreWrittenInBothFormats(t *testing.T) {
	dir := t.TempDir()
	estimate := runOf(t, 1).Results[0].Estimate
	count, err := Estimate(*estimate).WritePlots(dir)
	if files, _ := os.ReadDir(dir); err != nil || count != 2 || len(files) != 4 {
		t.Errorf("%d charts in %v: %v", count, files, err)
	}
}

func TestPlotsReplaceEarlierOnesAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	theirs := []string{"01-logo.png", "01-logo.svg"}
	for _, name := range theirs {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("<svg/>"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, page := range []Page{Estimate(*runOf(t, 1).Results[0].Estimate), {}} {
		if _, err := page.WritePlots(dir); err != nil {
			t.Fatal(err)
		}
	}
	if left, _ := fs.Glob(os.DirFS(dir), "*"); !slices.Equal(left, theirs) {
		t.Errorf("a page with no chart left %q", left)
	}
}

// wordsOf is a page's text without its wrapping.
func wordsOf(t *testing.T, page Page) string {
	var text strings.Builder
	if err := page.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func TestTheHintToEstimateNamesAResultOnlyWhereItMust(t *testing.T) {
	run := runOf(t, 2)
	one := wordsOf(t, Run(run))
	run.Results[1].Estimate = run.Results[0].Estimate
	if strings.Contains(one, "--result") || !strings.Contains(wordsOf(t, Run(run)), "estimate --run RUN --result NAME") {
		t.Error("the hint does not follow the number of bills")
	}
}

func TestPlaySaysWhenItsRoomsDidNotKeepUp(t *testing.T) {
	run := runOf(t, 1)
	run.Command = "play"
	result := &run.Results[0]
	result.TicksPerSecond.Asked = 10
	result.TicksPerSecond.Median = 1.5
	for _, kept := range []bool{true, false} {
		result.KeptUp = &kept
		if said := strings.Contains(wordsOf(t, Run(run)), "had 1.5 of 10 ticks a second"); said == kept {
			t.Errorf("kept up: %t; said not to: %t", kept, said)
		}
	}
}

func TestASoaksNotesAreOfWhatItDid(t *testing.T) {
	run := runOf(t, 1)
	soak := `{"endings": {"clean": {"rooms": 1}}, "restarts": {"kill": {"count": 1}}}`
	if err := json.Unmarshal([]byte(soak), &run.Results[0].Soak); err != nil {
		t.Fatal(err)
	}
	text := wordsOf(t, Run(run))
	if strings.Contains(text, "silent socket") || strings.Contains(text, "last save") {
		t.Errorf("a note on what was not done: %s", text)
	}
	if !strings.Contains(text, "not that their match was kept") {
		t.Errorf("no word of what was not checked: %s", text)
	}
}

func TestFlagsAndCodesAreNotBrokenAtAHyphen(t *testing.T) {
	for before := range textWidth {
		var out strings.Builder
		writeWrapped(&out, "- ", strings.Repeat("x", before)+" --max-players")
		if !strings.Contains(out.String(), " --max-players\n") {
			t.Fatalf("got %q", out.String())
		}
	}
}

func TestTheSpreadCountsOnlyRoomsThatWerePlayed(t *testing.T) {
	result := runs.Result{Name: "cards", Rooms: 40, Turnout: runs.Turnout{RoomsPlayed: 3}}
	if err := json.Unmarshal([]byte(`{"framesPerSecond": {"min": 1, "max": 2}}`), &result.Spread); err != nil {
		t.Fatal(err)
	}
	var page Page
	addSpread(&page, []runs.Result{result})
	if text := wordsOf(t, page); !strings.Contains(text, "cards 3 1.0 2.0") {
		t.Error(text)
	}
}

func TestAShardSaysSoAtTheTop(t *testing.T) {
	page := Run(&runs.Run{Command: "play", Verdict: runs.Pass, Shard: &runs.Shard{Index: 2, Of: 3}})
	for name, write := range map[string]func(io.Writer) error{"text": page.WriteText, "markdown": page.WriteMarkdown, "html": page.WriteHTML} {
		var out strings.Builder
		if err := write(&out); err != nil || !strings.Contains(out.String(), "play, shard 2/3: PASS") || !strings.Contains(out.String(), "Budgets are judged only") {
			t.Errorf("%s: %v: %.300s", name, err, out.String())
		}
	}
}
