package runfolder

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func put(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAFolderIsUsedByOneRunAtATime(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	for range 2 {
		release, err := Claim(dir)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Claim(dir); err == nil || !strings.Contains(err.Error(), "another run is using") {
			t.Errorf("a second claim gave %v", err)
		}
		release()
		if _, err := os.Stat(dir); err == nil {
			t.Error("an empty folder is left")
		}
	}
}

func TestAFileOfTheUsersIsNeverReplaced(t *testing.T) {
	for name, text := range map[string]string{
		"run.json":                    `{"format": 1, "versions": {"node": "24"}}`,
		"report.html":                 "<!doctype html><title>Roomscope notes</title>",
		"journal.jsonl":               `{"result":"won"}`,
		"profiles/01-arena-cpu.pb.gz": "mine",
	} {
		dir := t.TempDir()
		path := put(t, dir, name, text)
		if _, err := Claim(dir); err == nil || !strings.Contains(err.Error(), path+" is not from a run") {
			t.Errorf("%s: %v", name, err)
		}
		if entries, _ := os.ReadDir(dir); len(entries) != 1 {
			t.Errorf("%s: the folder holds %v", name, entries)
		}
	}
}

func TestOnlyTheEarlierRunIsCleared(t *testing.T) {
	dir := t.TempDir()
	// As the first release wrote them.
	ours := []string{
		put(t, dir, "run.json", `{"format": 1, "verdict": "pass", "versions": {"roomscope": "dev"},
			"results": [{"profiles": [{"file": "profiles/01-a-cpu.pb.gz"}, {"file": "../notes.txt"}]}]}`),
		put(t, dir, "report.html", "<!doctype html>\n<html>\n<title>Roomscope play, shard 1/2: PASS</title>"),
		put(t, dir, "journal.jsonl", `{"result":"a","room":{"name":"r1"}}`),
		put(t, dir, "profiles/01-a-cpu.pb.gz", "profile"),
	}
	theirs := []string{put(t, dir, "notes.txt", "mine"), put(t, dir, "profiles/01-kept-cpu.pb.gz", "mine")}
	release, err := Claim(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	if err := Clear(dir); err != nil {
		t.Fatal(err)
	}
	for i, path := range append(ours, theirs...) {
		if _, err := os.Stat(path); (err != nil) != (i < len(ours)) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestARunWhoseFilesCannotBeWrittenIsNoPass(t *testing.T) {
	for was, want := range map[runs.Verdict]runs.Verdict{
		runs.Pass: runs.Inconclusive, runs.Fail: runs.Fail, runs.Interrupted: runs.Interrupted,
	} {
		dir := t.TempDir()
		run := &runs.Run{Format: runs.Format, Verdict: was}
		var published runs.Verdict
		err := Save(dir, run, nil, func() error {
			published = run.Verdict
			return errors.New("no space left")
		})
		saved, readErr := runs.Read(dir)
		if err == nil || readErr != nil {
			t.Fatal(err, readErr)
		}
		if saved.Verdict != want || published != want || !strings.Contains(saved.Findings[0].Message, "no space left") {
			t.Errorf("%s is published as %s, and saved as %s with %v", was, published, saved.Verdict, saved.Findings)
		}
	}
}
