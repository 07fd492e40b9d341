package reports

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// plotMark ends each SVG file of ours, which tells it from a user's in the same folder.
const plotMark = "<!-- A chart by Roomscope -->\n"

var (
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
	plotName  = regexp.MustCompile(`^\d{2,}-[a-z0-9-]*\.svg$`)
)

// WritePlots writes each of the page's charts into a folder, as SVG and as PNG, and returns how many there are.
// They replace the charts that it wrote there before. Other files are left alone.
func (p Page) WritePlots(dir string) (count int, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return 0, err
	}
	if err := removePlots(dir); err != nil {
		return 0, err
	}
	for _, s := range p.sections {
		for _, c := range s.charts {
			count++
			subject, _, _ := strings.Cut(strings.ToLower(c.title), ",")
			subject = strings.Trim(notInName.ReplaceAllString(subject, "-"), "-")
			if err := c.writeFiles(filepath.Join(dir, fmt.Sprintf("%02d-%.50s", count, subject))); err != nil {
				return count, err
			}
		}
	}
	return count, nil
}

// writeFiles writes the SVG first, since it vouches for the PNG. name has no extension.
func (c chart) writeFiles(name string) error {
	svg, svgErr := c.svg(wideChart)
	png, pngErr := c.png(wideChart)
	if err := cmp.Or(svgErr, pngErr); err != nil {
		return err
	}
	if err := os.WriteFile(name+".svg", append(svg, plotMark...), 0o644); err != nil {
		return err
	}
	return os.WriteFile(name+".png", png, 0o644)
}

// removePlots removes each marked SVG file and the PNG beside it, so that no old chart is taken for a new one.
func removePlots(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !plotName.MatchString(entry.Name()) {
			continue
		}
		svg := filepath.Join(dir, entry.Name())
		if content, err := os.ReadFile(svg); err != nil || !bytes.HasSuffix(content, []byte(plotMark)) {
			continue
		}
		for _, file := range []string{strings.TrimSuffix(svg, ".svg") + ".png", svg} {
			if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}
