package budget

import (
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestIgnoredCommandsAreTheSlowest(t *testing.T) {
	var times runs.Histogram
	for ms := range 90 {
		times.Record(float64(ms+1) / 100)
	}
	ignoring := runs.Play{CommandMs: times.Distribution(), Commands: runs.Commands{Unanswered: 10, Ignored: 10}}
	result := runs.Result{Play: runs.Play{}.Plus(ignoring), Groups: map[string]runs.Play{
		"ignored": ignoring, "mute": {Commands: ignoring.Commands},
		"restless": {CommandMs: times.Distribution(), Commands: runs.Commands{Unanswered: 10}},
	}}
	for text, want := range map[string]string{
		"commandMs.p50 <= 0.5":                "",
		"commandMs.count = 90":                "",
		"groups.restless.commandMs.max < 150": "",
		"commandMs.p50 < 0.48":                "commandMs.p50 is 0.5, counting 10 ignored commands, and its budget is < 0.48.",
		"commandMs.p95 < 150":                 "commandMs.p95 is past any bound, counting 10 ignored commands, and its budget is < 150.",
		"groups.ignored.commandMs.max < 150":  "groups.ignored.commandMs.max is past any bound, counting 10 ignored commands, and its budget is < 150.",
		"groups.mute.commandMs.p50 < 150":     "groups.mute.commandMs.p50 is past any bound, counting 10 ignored commands, and its budget is < 150.",
	} {
		bound, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		var got string
		if judged := bound.Judge(result); judged.Outcome != runs.BudgetMet {
			got = bound.DescribeBreach(result, judged)
		}
		if got != want {
			t.Errorf("%s: %q, want %q", text, got, want)
		}
	}
}
