package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
)

// Annotation is a note on a GitHub Actions job's page. With a file, it is also shown beside that line.
type Annotation struct {
	// Level is "error", "warning" or "notice".
	Level, Title, Message string
	File                  string
	Line                  int
}

var (
	inMessage  = strings.NewReplacer("%", "%25")
	inProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// Annotate does nothing outside GitHub Actions, which takes ten annotations of each level.
func Annotate(w io.Writer, annotations []Annotation) {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return
	}
	for _, a := range annotations[:min(len(annotations), 20)] {
		properties := "title=" + inProperty.Replace(format.Text(a.Title))
		if a.File != "" {
			properties += fmt.Sprintf(",file=%s,line=%d", inProperty.Replace(format.Text(a.File)), a.Line)
		}
		fmt.Fprintf(w, "::%s %s::%s\n", a.Level, properties, inMessage.Replace(format.Text(a.Message)))
	}
}
