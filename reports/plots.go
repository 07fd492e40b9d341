package reports

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// WritePlots writes each of the page's charts into a folder, as SVG and as PNG, and returns how many there are.
func (p Page) WritePlots(dir string) (count int, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return 0, err
	}
	for _, s := range p.sections {
		for _, c := range s.charts {
			count++
			subject, _, _ := strings.Cut(strings.ToLower(c.title), ",")
			name := filepath.Join(dir, fmt.Sprintf("%02d-%.50s", count, strings.Trim(notInName.ReplaceAllString(subject, "-"), "-")))
			for extension, render := range map[string]func() ([]byte, error){
				".svg": func() ([]byte, error) { return c.svg(wideChart) }, ".png": func() ([]byte, error) { return c.png(wideChart) },
			} {
				data, err := render()
				if err == nil {
					err = os.WriteFile(name+extension, data, 0o644)
				}
				if err != nil {
					return count, err
				}
			}
		}
	}
	return count, nil
}
