package reports

import (
	"encoding/json"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestARoomsTextIsNoCommandInAnyFormat(t *testing.T) {
	const hostile = "::error::x ##[error]y ##vso[task]z \u009b\u202e\n::stop::"
	run := &runs.Run{Format: runs.Format, Results: []runs.Result{{Name: hostile}}}
	run.Results[0].Traffic = map[string]runs.Traffic{hostile: {Frames: 1, Bytes: 1}}
	// One of these lengths has the text wrapped just before it.
	for length := range textWidth {
		run.Findings = append(run.Findings, runs.Finding{
			Code: strings.Repeat("c", length), Severity: runs.SeverityFail, Room: hostile, Message: hostile,
		})
	}
	page := Run(run)
	obeyed := regexp.MustCompile(`(?m)^\s*::.*|##(vso)?\[|[\x{9b}\x{202e}]`)
	for name, write := range map[string]func(io.Writer) error{
		"text": page.WriteText, "markdown": page.WriteMarkdown, "html": page.WriteHTML, "json": run.Encode,
		"csv":   func(w io.Writer) error { return WriteRunCSV(w, run) },
		"junit": func(w io.Writer) error { return JUnit(w, run) },
	} {
		var out strings.Builder
		if err := write(&out); err != nil {
			t.Fatal(err)
		}
		if found := obeyed.FindString(out.String()); found != "" || !strings.Contains(out.String(), ":error::x") {
			t.Errorf("%s holds %q, or lacks the text", name, found)
		}
		var read runs.Run
		if name == "json" && (json.Unmarshal([]byte(out.String()), &read) != nil || read.Results[0].Name != hostile) {
			t.Error("the JSON does not read back unchanged")
		}
	}
}
