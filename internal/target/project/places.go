package project

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/go-sourcemap/sourcemap"
)

// Bundle is one Worker's code as one module.
type Bundle struct {
	// Name is the module's, as it shows in profiles and stacks. Each Worker's is different.
	Name string
	// SourceMap names its sources from the project's folder.
	SourceMap []byte

	source     []byte
	exports    []string
	nodeCompat bool

	parsing  sync.Once
	consumer *sourcemap.Consumer
}

// place returns the file and line from which a line of the bundle came, or "". Columns count from zero.
func (b *Bundle) place(line, column int) string {
	// A large map is slow to parse, and most runs never need it.
	b.parsing.Do(func() { b.consumer, _ = sourcemap.Parse("", b.SourceMap) })
	if b.consumer == nil {
		return ""
	}
	file, _, line, _, found := b.consumer.Source(line, column)
	if !found || file == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// placeOf returns where the first copy of some code was written, or "".
func (b *Bundle) placeOf(code string) string {
	before, _, found := strings.Cut(string(b.source), code)
	if !found {
		return ""
	}
	column := len(utf16.Encode([]rune(before[strings.LastIndex(before, "\n")+1:])))
	return b.place(strings.Count(before, "\n")+1, column)
}

// PlaceOf returns the file and line at which some bundled code was written, or "" unless it was bundled just once.
func (p *Project) PlaceOf(code string) string {
	var place string
	copies := 0
	for _, bundle := range p.Bundles {
		if count := bytes.Count(bundle.source, []byte(code)); count > 0 {
			copies += count
			place = bundle.placeOf(code)
		}
	}
	if copies != 1 {
		return ""
	}
	return place
}

// stackPlace is a module, line and column in a stack.
var stackPlace = regexp.MustCompile(`(?:file:///bundle/)?([^\s(]+):(\d+):(\d+)`)

// frame returns where the user wrote the code that a line of a stack names, or "".
func (p *Project) frame(line string) string {
	parts := stackPlace.FindStringSubmatch(line)
	for _, bundle := range p.Bundles {
		if parts != nil && parts[1] == bundle.Name {
			row, _ := strconv.Atoi(parts[2]) // One that is too large has no place.
			column, _ := strconv.Atoi(parts[3])
			return bundle.place(row, column-1)
		}
	}
	return ""
}

// MapStack puts the user's files and lines in place of the bundles' in a line that a Worker printed.
func (p *Project) MapStack(line string) string {
	return stackPlace.ReplaceAllStringFunc(line, func(place string) string { return cmp.Or(p.frame(place), place) })
}
