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

	listing sync.Once
	words   map[string]bool
}

// parsedMap is nil if the source map cannot be read.
func (b *Bundle) parsedMap() *sourcemap.Consumer {
	// A large map is slow to parse, and most runs never need it.
	b.parsing.Do(func() { b.consumer, _ = sourcemap.Parse("", b.SourceMap) })
	return b.consumer
}

// lineAt returns the file and line from which a line of the bundle came. Columns count from zero.
func (b *Bundle) lineAt(row, column int) (file string, line int) {
	if b.parsedMap() == nil {
		return "", 0
	}
	file, _, line, _, _ = b.consumer.Source(row, column)
	return file, line
}

// lineOfCode returns where the first copy of some code was written, preferring one within a longer text.
func (b *Bundle) lineOfCode(code, within string) (file string, line int) {
	at := bytes.Index(b.source, []byte(code))
	if outer, inner := bytes.Index(b.source, []byte(within)), strings.Index(within, code); outer >= 0 && inner >= 0 {
		at = outer + inner
	}
	if at < 0 || code == "" {
		return "", 0
	}
	before := b.source[:at]
	column := len(utf16.Encode(bytes.Runes(before[bytes.LastIndexByte(before, '\n')+1:])))
	return b.lineAt(bytes.Count(before, []byte("\n"))+1, column)
}

// place writes a file and a line as one text, which is empty if the file is.
func place(file string, line int) string {
	if file == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// PlaceOf returns the file and line at which some bundled code was written, or "" unless it was bundled just once.
func (p *Project) PlaceOf(code string) string {
	var found string
	copies := 0
	for _, bundle := range p.Bundles {
		if count := bytes.Count(bundle.source, []byte(code)); count > 0 {
			copies += count
			found = place(bundle.lineOfCode(code, ""))
		}
	}
	if copies != 1 {
		return ""
	}
	return found
}

// TextOf returns a line of a source as it was bundled, or "" if no source map has it. Lines count from one.
func (p *Project) TextOf(file string, line int) string {
	for _, bundle := range p.Bundles {
		if bundle.parsedMap() == nil {
			continue
		}
		number := 0
		for text := range strings.Lines(bundle.parsedMap().SourceContent(file)) {
			if number++; number == line {
				return text
			}
		}
	}
	return ""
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
			return place(bundle.lineAt(row, column-1))
		}
	}
	return ""
}

// MapStack puts the user's files and lines in place of the bundles' in a line that a Worker printed.
func (p *Project) MapStack(line string) string {
	return stackPlace.ReplaceAllStringFunc(line, func(place string) string { return cmp.Or(p.frame(place), place) })
}
