package release

import (
	"bytes"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

const (
	module = "github.com/roomscope/roomscope"
	// A release's api folder has a file of export data for each public package. See apiFile.
	apiFolder, apiSuffix = "api", ".export"
)

func TestExportedGoNamesAreKept(t *testing.T) {
	today := publicPackages(t)
	if *recordAs != "" {
		recordAPI(t, today)
		return
	}
	for _, release := range releases(t) {
		report := apidiff.ModuleChanges(
			&apidiff.Module{Path: module, Packages: recordedAPI(t, release)},
			&apidiff.Module{Path: module, Packages: today},
		)
		for _, change := range report.Changes {
			if !change.Compatible {
				t.Errorf("gone or changed since release %s: %s", release, change.Message)
			}
		}
	}
}

func load(t *testing.T, mode packages.LoadMode, patterns ...string) []*packages.Package {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Context: t.Context(), Dir: checkout, Mode: mode}, patterns...)
	check(t, err)
	if packages.PrintErrors(loaded) > 0 {
		t.Fatal("the packages do not compile")
	}
	return loaded
}

// publicPackages returns the packages that another module can import and that declare anything.
func publicPackages(t *testing.T) (public []*types.Package) {
	var paths []string
	for _, p := range load(t, packages.NeedName|packages.NeedFiles, "./...") {
		// Go's test cache does not see what a child process reads. Listing the folder ties the result to its files.
		_, err := os.ReadDir(p.Dir)
		check(t, err)
		folders := strings.Split(p.PkgPath, "/")
		if p.Name != "main" && !slices.Contains(folders, "internal") && !slices.Contains(folders, "node_modules") {
			paths = append(paths, p.PkgPath)
		}
	}
	for _, p := range load(t, packages.NeedName|packages.NeedTypes, paths...) {
		if p.Types.Scope().Len() > 0 {
			public = append(public, p.Types)
		}
	}
	return public
}

// apiFile is "roomscope.export" for the root package, and "roomscope+runs.export" for runs.
func apiFile(packagePath string) string {
	return "roomscope" + strings.ReplaceAll(strings.TrimPrefix(packagePath, module), "/", "+") + apiSuffix
}

func recordAPI(t *testing.T, public []*types.Package) {
	for _, p := range public {
		var data bytes.Buffer
		// An empty file set keeps the paths of the recording machine out of the record.
		check(t, gcexportdata.Write(&data, token.NewFileSet(), p))
		record(t, filepath.Join(apiFolder, apiFile(p.Path())), data.Bytes())
	}
}

func recordedAPI(t *testing.T, release string) (recorded []*types.Package) {
	folder := filepath.Join(testdata, release, apiFolder)
	files, err := os.ReadDir(folder)
	check(t, err)
	positions := token.NewFileSet()
	imports := map[string]*types.Package{}
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(folder, file.Name()))
		check(t, err)
		name := strings.TrimSuffix(file.Name(), apiSuffix)
		packagePath := module + strings.ReplaceAll(strings.TrimPrefix(name, "roomscope"), "+", "/")
		p, err := gcexportdata.Read(bytes.NewReader(data), positions, imports, packagePath)
		check(t, err)
		recorded = append(recorded, p)
	}
	return recorded
}
