package record

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/roomscope/roomscope/estimator"
)

const (
	// longestSource is as much of a line as is kept.
	longestSource = 160
	// A line that is longer than minifiedFrom is a build's, and its start tells nothing of the call in it.
	minifiedFrom = 1000
)

// sourcesOf returns the text of each line of the game that uses anything, by its file and line.
func (t *Trial) sourcesOf(uses []estimator.Use) map[string]string {
	sources := map[string]string{}
	for _, use := range uses {
		if use.File == "" || sources[use.Where()] != "" {
			continue
		}
		if text := strings.TrimSpace(t.Site.TextOf(use.File, use.Line)); text != "" && len(text) < minifiedFrom {
			sources[use.Where()] = ansi.Truncate(t.recorder.Secrets.Code(text), longestSource, "…")
		}
	}
	return sources
}
