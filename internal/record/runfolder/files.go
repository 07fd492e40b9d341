package runfolder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/roomscope/roomscope/runs"
)

// ReportFile is the name of a run's HTML report.
const ReportFile = "report.html"

const (
	runFile     = "run.json"
	journalFile = "journal.jsonl"
	profilesDir = "profiles"
	// dollarsFile is the profile of the month's bill.
	dollarsFile = "dollars.pb.gz"
	// headBytes reaches past the largest scenario, to the versions in run.json.
	headBytes = 8 << 20
)

// ownFiles tell Roomscope's files by their content, as every release has written it.
// The report is first, so that Clear never leaves one without its run.
var ownFiles = []struct {
	name string
	mark *regexp.Regexp
}{
	{ReportFile, regexp.MustCompile(`(?s)^<!doctype html>.{0,500}<title>Roomscope \w+[:,] `)},
	{runFile, regexp.MustCompile(`(?s)"format":\s*\d+,.*?"versions":\s*\{[^{}]*"roomscope":`)},
	{journalFile, regexp.MustCompile(`^\{("result":".*?","room":\{|"finding":\{"code":)`)},
}

var (
	profileName = regexp.MustCompile(`^((shard\d+-)?\d{2,}-.*-(cpu|heap)|dollars)\.pb\.gz$`)
	// halfWritten is a run.json that was being replaced when its run was killed.
	halfWritten = regexp.MustCompile(`^\.run-\d+\.json$`)
)

// checkOurs fails if a run would replace a file that Roomscope did not write.
func checkOurs(dir string) error {
	for _, own := range ownFiles {
		file := filepath.Join(dir, own.name)
		ours, err := mayReplace(file, own.mark)
		if err != nil {
			return cannotSave(dir, err)
		}
		if !ours {
			return notOurs(file)
		}
	}
	// Only its run can vouch for a profile.
	if _, err := os.Stat(filepath.Join(dir, runFile)); err != nil {
		if found := named(filepath.Join(dir, profilesDir), profileName); len(found) > 0 {
			return notOurs(found[0])
		}
	}
	return nil
}

func notOurs(file string) error {
	return fmt.Errorf("%s is not from a run of Roomscope, and would be replaced; "+
		"move it, or name another folder with --out", file)
}

// mayReplace reports whether a file is missing, is empty or bears the mark.
func mayReplace(path string, mark *regexp.Regexp) (bool, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	if err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, headBytes))
	return len(head) == 0 || mark.Match(head), err
}

// named lists the files in a folder whose names match.
func named(dir string, pattern *regexp.Regexp) (files []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if pattern.MatchString(entry.Name()) {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// Clear removes the earlier run from a folder that has been claimed, and nothing else.
// A run does so as it starts, so that if it is killed, no part of another is taken for its own.
func Clear(dir string) error {
	files := slices.Concat(listedProfiles(dir), named(dir, halfWritten))
	for _, own := range ownFiles {
		files = append(files, filepath.Join(dir, own.name))
	}
	for _, file := range files {
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return cannotSave(dir, err)
		}
	}
	return nil
}

func listedProfiles(dir string) (files []string) {
	earlier, err := runs.Read(dir)
	if err != nil {
		return nil
	}
	files = append(files, filepath.Join(dir, profilesDir, dollarsFile))
	for _, result := range earlier.Results {
		for _, saved := range result.Profiles {
			if name := path.Base(saved.File); profileName.MatchString(name) {
				files = append(files, filepath.Join(dir, profilesDir, filepath.Base(name)))
			}
		}
	}
	return files
}
