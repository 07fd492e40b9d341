package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/input/suggest"
	"github.com/roomscope/roomscope/internal/input/textfile"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// databases returns the ID of each D1 binding. Of two Workers' bindings with one name it has the first.
func (p *Project) databases() map[string]string {
	ids := map[string]string{}
	for _, worker := range p.config.Workers {
		for _, binding := range worker.Bindings {
			if binding.Kind == workerd.D1 {
				ids[binding.Name] = cmp.Or(ids[binding.Name], binding.ID)
			}
		}
	}
	return ids
}

// Database returns the ID of the D1 database with a binding, which may be empty if there is only one.
func (p *Project) Database(binding string) (string, error) {
	ids := p.databases()
	names := slices.Sorted(maps.Keys(ids))
	switch {
	case len(names) == 0:
		return "", errors.New("the project has no D1 database to run SQL on; add d1_databases to its config")
	case binding == "" && len(names) == 1:
		return ids[names[0]], nil
	case binding == "":
		return "", fmt.Errorf("say with binding which database this is for: %s", strings.Join(names, ", "))
	case ids[binding] == "":
		return "", fmt.Errorf("the project has no D1 binding %q; %s", binding, suggest.Hint(binding, names))
	}
	return ids[binding], nil
}

// ReadSQL reads a file for a database, or a folder's files in the order of migrations. The path is from the folder
// beside, or else from a Worker's own.
func (p *Project) ReadSQL(id, path, beside string) ([]workerd.SQL, error) {
	places := []string{resolve(beside, path)}
	for _, c := range p.configs {
		places = append(places, resolve(c.root, path))
	}
	at := slices.IndexFunc(places, func(place string) bool { return isFile(place) || isFolder(place) })
	if at < 0 {
		return nil, fmt.Errorf("there is no %s beside the scenario or in the project", path)
	}
	folder, names := filepath.Dir(places[at]), []string{filepath.Base(places[at])}
	if isFolder(places[at]) {
		folder = places[at]
		if names, _ = migrationNames(folder, database{}); len(names) == 0 {
			return nil, fmt.Errorf("the folder %s has no .sql file", path)
		}
	}
	var files []workerd.SQL
	for _, name := range names {
		file := filepath.Join(folder, name)
		text, err := textfile.Read(file, maxMigrationBytes)
		if err != nil {
			return nil, err
		}
		files = append(files, workerd.SQL{Database: id, File: file, Text: string(text)})
	}
	return files, nil
}

// StepForTable returns the step of setup.run that would make a table, with the project's own file if one does.
func (p *Project) StepForTable(table string) string {
	binding := "NAME"
	if names := slices.Collect(maps.Keys(p.databases())); len(names) == 1 {
		binding = names[0]
	}
	creates := regexp.MustCompile(`(?i)CREATE\s+(VIRTUAL\s+)?(TABLE|VIEW)\s+(IF\s+NOT\s+EXISTS\s+)?\W?` +
		regexp.QuoteMeta(table) + `\b`)
	path := "FILE"
	for _, c := range slices.Backward(p.configs) {
		path = cmp.Or(findSQL(c.root, creates), path)
	}
	return fmt.Sprintf("{sql: %s, binding: %s}", path, binding)
}

// findSQL returns the first .sql file near the top of a project that matches, or its folder if it is one of some
// numbered migrations. The path is from root, and empty if there is none.
func findSQL(root string, wanted *regexp.Regexp) (found string) {
	const deepest = 4
	_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		name := entry.Name()
		if entry.IsDir() && (name == "node_modules" || name[0] == '.' || strings.Count(path, "/") >= deepest) {
			return fs.SkipDir
		}
		if !entry.Type().IsRegular() || filepath.Ext(name) != ".sql" {
			return nil
		}
		if text, _ := textfile.Read(filepath.Join(root, path), maxMigrationBytes); !wanted.Match(text) {
			return nil
		}
		found = path
		if leadingDigits.MatchString(name) {
			found = filepath.ToSlash(filepath.Dir(path))
		}
		return fs.SkipAll
	})
	return found
}
