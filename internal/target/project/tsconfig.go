package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// tsconfig is what tells which files a TypeScript config is for.
type tsconfig struct {
	Files, Include []string
	References     []struct{ Path string }
	// CompilerOptions are read only for whether they have aliases.
	CompilerOptions struct{ Paths map[string][]string }
}

// tsconfigFor returns the tsconfig to bundle with, or "" for esbuild's own choice of the nearest.
// esbuild does not follow "references", so where a tsconfig leaves main to one of those, that one is chosen.
func (c *config) tsconfigFor(main string) string {
	var named string
	if c.Tsconfig != "" {
		named = realPath(c.file(c.Tsconfig))
	}
	return chooseTSConfig(main, named, false)
}

// ClientTSConfig is the same for a file of the game's client, or a bot. Where no tsconfig takes that in, it is the
// first that has path aliases.
func ClientTSConfig(file string) string { return chooseTSConfig(file, "", true) }

func chooseTSConfig(main, named string, orAliases bool) string {
	folder, found := nearest(filepath.Dir(main), "tsconfig.json")
	if named == "" && !found {
		return ""
	}
	top := cmp.Or(named, filepath.Join(folder, "tsconfig.json"))
	var solution tsconfig
	// esbuild says what is wrong with a file that cannot be read.
	if _, err := decodeFile(top, &solution); err != nil || solution.covers(filepath.Dir(top), main) {
		return named
	}
	for _, reference := range solution.References {
		path := resolve(filepath.Dir(top), reference.Path)
		if isFolder(path) {
			path = filepath.Join(path, "tsconfig.json")
		}
		var part tsconfig
		if _, err := decodeFile(path, &part); err == nil && part.covers(filepath.Dir(path), main) {
			return path
		}
		if orAliases && named == "" && len(solution.CompilerOptions.Paths) == 0 && len(part.CompilerOptions.Paths) > 0 {
			named = path
		}
	}
	return named
}

// covers reports whether a config in a folder takes in a file. A pattern counts as far as its first wildcard.
func (t tsconfig) covers(folder, file string) bool {
	patterns := slices.Concat(t.Files, t.Include)
	if t.Files == nil && t.Include == nil {
		patterns = []string{"."}
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		fixed, _, _ := strings.Cut(pattern, "*")
		return filepath.IsLocal(relative(resolve(folder, fixed), file))
	})
}
