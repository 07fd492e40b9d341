package project

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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

func locate(options Options) (source, error) {
	dir, named := options.Dir, options.Config
	if named == "" && isFile(dir) {
		dir, named = filepath.Dir(dir), filepath.Base(dir)
	}
	dir = cmp.Or(dir, filepath.Dir(named))
	if !isFolder(dir) {
		return source{}, fmt.Errorf("there is no folder %s; name the one that holds the wrangler config", dir)
	}
	found := source{root: realPath(dir), path: named}
	if named != "" {
		if inDir := resolve(dir, named); options.Dir != "" && isFile(inDir) {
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

// whereToLook helps in a repository that keeps its Worker in a subfolder.
func whereToLook(dir string) string {
	for _, pattern := range []string{"*/wrangler.*", "*/*/wrangler.*"} {
		matches, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, match := range matches {
			if path, found := FindConfig(filepath.Join(dir, filepath.Dir(match))); found && !strings.Contains(match, "node_modules") {
				return "there is one in " + filepath.Dir(path)
			}
		}
	}
	return "name the Worker's folder, or its config with --config"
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
