package finding

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write docs/findings.md from the catalogue")

const introduction = `# Findings

A finding is something wrong with a game, or with the test of it. ` + "`roomscope explain CODE`" + ` prints an entry.

A run **fails** if it has a finding of that severity, is otherwise **inconclusive** if it has one of those, and
otherwise passes. A warning leaves the verdict alone. A struggling test can cause a finding marked *timed* by itself,
so such a failure does not stand when the same result has a finding that *spoils timing*.

<!-- Written from internal/finding by: go test ./internal/finding -update -->
`

func page() string {
	var text strings.Builder
	text.WriteString(introduction)
	for _, party := range []Party{Game, Scenario, Machine} {
		fmt.Fprintf(&text, "\n## Faults of %s\n\n| Code | Severity | Meaning |\n|---|---|---|\n", party)
		for _, severity := range []Severity{Fail, Inconclusive, Warning} {
			for _, kind := range All() {
				if kind.Blames == party && kind.Severity == severity {
					fmt.Fprintf(&text, "| `%s` | %s | %s |\n", kind.Code, marked(kind), kind.Explanation)
				}
			}
		}
	}
	return text.String()
}

func marked(kind Kind) string {
	switch {
	case kind.Timed:
		return string(kind.Severity) + ", timed"
	case kind.SpoilsTiming:
		return string(kind.Severity) + ", spoils timing"
	}
	return string(kind.Severity)
}

func TestThePageIsTheCatalogue(t *testing.T) {
	const path = "../../docs/findings.md"
	if *update {
		if err := os.WriteFile(path, []byte(page()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	saved, err := os.ReadFile(path)
	if err != nil || string(saved) != page() {
		t.Errorf("docs/findings.md is out of date (%v); run: go test ./internal/finding -update", err)
	}
}

func TestOnlyTheGameCanFail(t *testing.T) {
	for _, kind := range All() {
		if kind.Severity == Fail && kind.Blames != Game {
			t.Errorf("%s fails a run for a fault of %s", kind.Code, kind.Blames)
		}
		if !strings.Contains(page(), "| `"+kind.Code+"` |") || kind.Explanation == "" {
			t.Errorf("%s lacks a severity, a party or an explanation", kind.Code)
		}
	}
}
