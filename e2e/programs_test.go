package e2e

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

var (
	// checkedBin holds all four programs. They have the race detector when the tests have it.
	checkedBin string
	// timedBin holds a roomscope that never has the detector, which would distort what it measures.
	timedBin string
)

// TestMain installs the programs outside the checkout, as a user would.
func TestMain(m *testing.M) {
	code, err := installAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func installAndRun(m *testing.M) (code int, err error) {
	dir, err := os.MkdirTemp("", "roomscope-e2e")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if err := installPrograms(dir); err != nil {
		return 0, err
	}
	if _, err := workerd.Binary(context.Background()); err != nil {
		return 0, err
	}
	// These tests mostly wait for rooms, so more of them can run at once than there are cores.
	flag.Parse()
	if flag.Lookup("test.parallel").Value.String() == "2" {
		_ = flag.Set("test.parallel", "8")
	}
	return m.Run(), nil
}

func installPrograms(dir string) error {
	checkedBin = filepath.Join(dir, "checked")
	if !racing() {
		timedBin = checkedBin
		return install(checkedBin, "-race=false", "../cmd/...")
	}
	timedBin = filepath.Join(dir, "timed")
	if err := install(timedBin, "-race=false", "../cmd/roomscope"); err != nil {
		return err
	}
	return install(checkedBin, "-race", "../cmd/...")
}

// install always states the race flag, since GOFLAGS may hold one too.
func install(dir, raceFlag, packages string) error {
	command := exec.Command("go", "install", raceFlag, packages)
	command.Env = append(os.Environ(), "GOBIN="+dir)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("go install %s %s: %w\n%s", raceFlag, packages, err, output)
	}
	return nil
}

// racing reports whether the tests themselves were built with the race detector.
func racing() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// dependOnSources lists every folder of the checkout, so that Go's test cache forgets these tests when a file
// changes. The cache knows what a test imports and what it opens, but not what a child process compiles or reads.
// It starts to take note only in m.Run, so TestMain cannot make this call.
var dependOnSources = sync.OnceValue(func() error {
	const root = ".."
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root || !entry.IsDir() {
			return err
		}
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		return nil
	})
})

// watchForRaces returns a setting that makes programs write race reports to files, and fails the test on any such file.
// An exit code would not do: some tests kill the program, and others expect it to fail.
func watchForRaces(t *testing.T) (setting string) {
	dir := t.TempDir()
	t.Cleanup(func() {
		reports, err := os.ReadDir(dir)
		if err != nil {
			t.Error(err)
		}
		for _, report := range reports {
			text, _ := os.ReadFile(filepath.Join(dir, report.Name()))
			t.Errorf("the race detector reported on a program:\n%s", text)
		}
	})
	// The detector would otherwise sleep for a second at every exit.
	return fmt.Sprintf(`GORACE=atexit_sleep_ms=0 log_path="%s"`, filepath.Join(dir, "race"))
}
