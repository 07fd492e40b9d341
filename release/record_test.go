package release

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var recordAs = flag.String("record", "", "record this checkout as the release `NAME`, in place of checking it")

// checkout and testdata are absolute, since a test may run commands in another folder.
var (
	checkout, _ = filepath.Abs("..")
	testdata, _ = filepath.Abs("testdata")
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// releases returns the name of every recorded release.
func releases(t *testing.T) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(testdata)
	check(t, err)
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		t.Fatal("no release is recorded")
	}
	return names
}

// record writes one file of the release that -record names.
func record(t *testing.T, file string, content []byte) {
	t.Helper()
	path := filepath.Join(testdata, *recordAs, file)
	if _, err := os.Stat(path); err == nil {
		t.Fatalf("%s is recorded already, and a release does not change", path)
	}
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, content, 0o644))
}

// keep fails for each line that a release has in the given file and that today's lines lack.
func keep(t *testing.T, file string, today []string) {
	t.Helper()
	slices.Sort(today)
	today = slices.Compact(today)
	if *recordAs != "" {
		record(t, file, []byte(strings.Join(today, "\n")+"\n"))
		return
	}
	for _, release := range releases(t) {
		recorded, err := os.ReadFile(filepath.Join(testdata, release, file))
		check(t, err)
		for line := range strings.Lines(string(recorded)) {
			line = strings.TrimSpace(line)
			if !slices.Contains(today, line) {
				t.Errorf("gone or changed since release %s: %s", release, line)
			}
		}
	}
}
