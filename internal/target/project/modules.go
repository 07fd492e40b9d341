package project

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/roomscope/roomscope/internal/input/textfile"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

const maxWorkerBytes = 128 << 20

// moduleSet gathers the files that go beside the bundle. esbuild calls it from many goroutines.
type moduleSet struct {
	rules      []moduleRule
	bundleName string

	mu     sync.Mutex
	byName map[string]workerd.Module
	bytes  int
}

func (s *moduleSet) add(name string, kind workerd.ModuleKind, file string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.byName[name]; known {
		return nil
	}
	source, err := textfile.ReadRaw(file, maxWorkerBytes)
	if err != nil {
		return err
	}
	s.bytes += len(source)
	if s.bytes > maxWorkerBytes {
		return fmt.Errorf("with %s the Worker's modules pass the limit of %d MiB; narrow the config's rules", file, maxWorkerBytes>>20)
	}
	s.byName[name] = workerd.Module{Name: name, Kind: kind, Source: source}
	return nil
}

func (s *moduleSet) sorted() []workerd.Module {
	return slices.SortedFunc(maps.Values(s.byName), func(a, b workerd.Module) int { return strings.Compare(a.Name, b.Name) })
}

// ownLookup marks a lookup that a plugin makes, so that it does not answer itself.
type ownLookup struct{}

// collectImports leaves an import that matches a rule to the runtime, and keeps its file.
func (s *moduleSet) collectImports(build api.PluginBuild) {
	for _, rule := range s.rules {
		if rule.isCode() {
			continue
		}
		build.OnResolve(api.OnResolveOptions{Filter: rule.imports.String()}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			if args.PluginData == (ownLookup{}) {
				return api.OnResolveResult{}, nil
			}
			file := filepath.Join(args.ResolveDir, strings.TrimSuffix(args.Path, "?module"))
			if !isFile(file) {
				found := build.Resolve(args.Path, api.ResolveOptions{
					Importer: args.Importer, ResolveDir: args.ResolveDir, Kind: args.Kind, PluginData: ownLookup{},
				})
				file = found.Path
				if file == "" {
					return api.OnResolveResult{}, nil // esbuild says where the import is.
				}
			}
			name := fmt.Sprintf("%.6x-%d%s", sha256.Sum256([]byte(file)), rule.kind, filepath.Ext(file))
			err := s.add(path.Join(path.Dir(s.bundleName), name), rule.kind, file)
			return api.OnResolveResult{Path: "./" + name, External: true}, err
		})
	}
}

// addMatchingFiles serves the imports whose paths are computed as the Worker runs.
func (s *moduleSet) addMatchingFiles(base string) error {
	return filepath.WalkDir(base, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && file != base && slices.Contains([]string{"node_modules", ".git", ".wrangler"}, entry.Name()) {
			return filepath.SkipDir
		}
		name := relative(base, file)
		index := slices.IndexFunc(s.rules, func(rule moduleRule) bool { return rule.files.MatchString(name) })
		if index < 0 || name == s.bundleName || !isFile(file) {
			return nil
		}
		return s.add(name, s.rules[index].kind, file)
	})
}

func relative(base, file string) string {
	if inside, err := filepath.Rel(base, file); err == nil {
		file = inside
	}
	return filepath.ToSlash(file)
}
