package runcmd

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// annotate shows findings on a GitHub Actions job's page, which takes ten of each level.
func annotate(w io.Writer, findings []runs.Finding) {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return
	}
	for _, finding := range findings[:min(len(findings), 20)] {
		level := format.Either(finding.Severity == runs.SeverityWarning, "warning", "error")
		message := strings.ReplaceAll(format.Text(finding.Message), "%", "%25")
		fmt.Fprintf(w, "::%s title=Roomscope %s::%s\n", level, finding.Code, message)
	}
}
