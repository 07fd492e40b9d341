package project

import (
	"bytes"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/target/meter"
)

// LineOf implements meter.Source.
func (p *Project) LineOf(worker int, positions []meter.Position) (file string, line int) {
	if worker >= len(p.Bundles) {
		return "", 0
	}
	for _, position := range positions {
		candidate, candidateLine := p.Bundles[worker].lineOf(position)
		if candidate != "" && !isLibrary(candidate) {
			return candidate, candidateLine
		}
		if file == "" {
			file, line = libraryPath(candidate), candidateLine
		}
	}
	return file, line
}

func (b *Bundle) lineOf(position meter.Position) (file string, line int) {
	switch module := strings.TrimPrefix(position.Module, "file:///bundle/"); module {
	case "":
		return b.lineOfCode(position.Code, position.Within)
	case b.Name:
		return b.lineAt(position.Line, position.Column-1)
	}
	return "", 0
}

// isLibrary reports whether a source of a map is not the game's. Code that a plugin made up has a prefix and a colon.
func isLibrary(file string) bool {
	return slices.Contains(strings.Split(file, "/"), "node_modules") || strings.Contains(file, ":")
}

// libraryPath names a package's file as if it were installed in the project, so that the name is the same wherever the
// packages are kept.
func libraryPath(file string) string {
	return file[max(0, strings.LastIndex(file, "node_modules/")):]
}

// Mentions implements meter.Source.
func (p *Project) Mentions(word string) bool {
	return slices.ContainsFunc(p.Bundles, func(b *Bundle) bool {
		b.listing.Do(b.listWords)
		return b.words[word]
	})
}

func (b *Bundle) listWords() {
	b.words = map[string]bool{}
	for word := range bytes.FieldsFuncSeq(bytes.ToLower(b.source), func(r rune) bool { return r < 'a' || r > 'z' }) {
		b.words[string(word)] = true
	}
}
