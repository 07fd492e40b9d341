package project

import (
	"cmp"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// configNames is in wrangler's order of preference.
var configNames = []string{"wrangler.json", "wrangler.jsonc", "wrangler.toml"}

// redirectFile is where a build says that it has left a config of its own.
const redirectFile = ".wrangler/deploy/config.json"

// source is where a project's files are.
type source struct {
	// root is the project's folder: absolute, and with no symbolic link in it.
	root string
	// shownFrom is the first Worker's root, from which every Worker's files are named to the user.
	shownFrom string
	// path is the config file, spelt from the folder that the user named.
	path string
	// redirected says that a build wrote the config.
	redirected bool
}

// FindConfig returns the wrangler config in dir, or else the file through which
// a build points to one. It looks in no other folder.
func FindConfig(dir string) (path string, found bool) {
	for _, name := range configNames {
		path = filepath.Join(dir, name)
		if isFile(path) {
			return path, true
		}
	}
	path = filepath.Join(dir, redirectFile)
	if isFile(path) {
		return path, true
	}
	return "", false
}

// FindNear returns dir if it has a wrangler config, under any name, or else the nearest folder above that has one.
// It stays within dir's repository or, outside one, within its npm package: a config beyond is another project's.
func FindNear(dir string) (folder string, found bool) {
	top := realPath(dir)
	if repository, found := nearest(top, ".git"); found {
		top = repository
	} else if npmPackage, found := nearest(top, "package.json"); found {
		top = npmPackage
	}
	if home, _ := os.UserHomeDir(); home != "" && top == realPath(home) {
		top = realPath(dir)
	}
	folder = dir
	for above := range upwards(realPath(dir)) {
		if _, found := FindConfig(folder); found || len(configsBelow(folder, 0)) > 0 {
			return folder, true
		}
		if above == top {
			break
		}
		folder = filepath.Join(folder, "..")
		if realPath(folder) != filepath.Dir(above) {
			folder = filepath.Dir(above) // It was reached through a link.
		}
	}
	return "", false
}

// upwards yields an absolute folder and each one above it.
func upwards(folder string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(folder) && folder != filepath.Dir(folder) {
			folder = filepath.Dir(folder)
		}
	}
}

// nearest returns the first folder, from an absolute one upwards, that holds a name.
func nearest(from, name string) (folder string, found bool) {
	for folder := range upwards(from) {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
			return folder, true
		}
	}
	return "", false
}

// locateAll returns where each Worker's files are, the front door's first.
func (p *Project) locateAll(options Options) ([]source, error) {
	dir := options.Dir
	if given := cmp.Or(dir, "."); options.Config == "" && isFolder(given) {
		if near, found := FindNear(given); found && near != given {
			p.warn("%s has no wrangler config, so the project in %s is run", realPath(given), realPath(near))
			dir = near
		}
	}
	var sources []source
	for _, named := range slices.Concat([]string{options.Config}, options.OtherConfigs) {
		found, err := locate(dir, named)
		if err != nil {
			return nil, err
		}
		sources = append(sources, found)
	}
	for i := range sources {
		sources[i].shownFrom = sources[0].root
	}
	return sources, nil
}

func locate(given, named string) (source, error) {
	dir := given
	if named != "" && isFolder(resolve(given, named)) {
		dir, named = resolve(given, named), ""
	}
	if named == "" && isFile(dir) {
		dir, named = filepath.Dir(dir), filepath.Base(dir)
	}
	dir = cmp.Or(dir, filepath.Dir(named))
	if !isFolder(dir) {
		return source{}, fmt.Errorf("there is no folder %s; name the one that holds the wrangler config", dir)
	}
	found := source{root: realPath(dir), path: named}
	if named != "" {
		if inDir := resolve(dir, named); given != "" && isFile(inDir) {
			found.path = inDir
		}
		if !strings.HasSuffix(filepath.ToSlash(found.path), redirectFile) {
			return found, nil
		}
		return followRedirect(found.root, found.path)
	}
	if redirect := filepath.Join(dir, redirectFile); isFile(redirect) {
		return followRedirect(found.root, redirect)
	}
	var ok bool
	found.path, ok = FindConfig(dir)
	if !ok {
		return source{}, fmt.Errorf("%s has no wrangler.jsonc, wrangler.json or wrangler.toml; %s", dir, whereToLook(dir))
	}
	return found, nil
}

func followRedirect(root, path string) (source, error) {
	var redirect struct{ ConfigPath string }
	if _, err := decodeFile(path, &redirect); err != nil {
		return source{}, err
	}
	built := resolve(filepath.Dir(path), redirect.ConfigPath)
	if !isFile(built) {
		return source{}, fmt.Errorf("%s points to %s, which is not there; run the project's build again (often npm run build)", path, built)
	}
	return source{root: root, path: built, redirected: true}, nil
}

// whereToLook helps with a config under another name, or in a subfolder.
func whereToLook(dir string) string {
	const most = 8
	candidates := configsBelow(dir, 2)
	if len(candidates) == 0 {
		return "name the Worker's folder, or its config with --config"
	}
	return "choose one with --config: " + strings.Join(candidates[:min(len(candidates), most)], ", ")
}

// configsBelow lists the files that are named like wrangler configs, in dir and down to some depth, nearest first.
func configsBelow(dir string, depth int) []string {
	var paths []string
	for level := range depth + 1 {
		matches, _ := fs.Glob(os.DirFS(dir), strings.Repeat("*/", level)+"*wrangler*") // The pattern is well formed.
		for _, match := range matches {
			isConfig := slices.Contains([]string{".json", ".jsonc", ".toml"}, filepath.Ext(match))
			if isConfig && !strings.Contains(match, "node_modules") && !strings.HasPrefix(match, ".") {
				paths = append(paths, filepath.Join(dir, match))
			}
		}
	}
	return paths
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	// Configs written on Windows may have backslashes.
	return filepath.Join(dir, strings.ReplaceAll(path, `\`, "/"))
}

// realPath spells a path as esbuild does, as far as it can.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
