package runfolder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/view/profileview"
	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

// Save writes a judged run, and has publish write the files that show it. earlier is any failure to save it while
// it was played. If anything could not be written, the run gets a finding and is no longer a pass, and it is written
// again wherever it still can be. So publish must replace or remove each file that it wrote before.
func Save(dir string, run *runs.Run, earlier error, publish func() error) error {
	err := earlier
	if err == nil {
		err = errors.Join(writeDollars(dir, run), publish())
	}
	// run.json is last, because a pass that is on a full disk could not be taken back.
	if err == nil {
		err = write(dir, run)
	}
	if err == nil {
		return nil
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	run.Findings = append(run.Findings, judge.New(finding.NotSaved,
		"The run could not be saved whole: %s. Free some space or write elsewhere, and run it again.", cause))
	if run.Verdict == runs.Pass {
		run.Verdict = runs.Inconclusive
	}
	_ = write(dir, run)
	_ = publish()
	return fmt.Errorf("cannot save the run: %s; free some space or write elsewhere", cause)
}

// writeDollars saves the lines of the run's bill as a profile, if it has any.
func writeDollars(dir string, run *runs.Run) error {
	for _, result := range run.Results {
		if len(result.CostLines) > 0 {
			return profiles.Write(filepath.Join(dir, profilesDir, dollarsFile), profileview.Dollars(result.CostLines))
		}
	}
	return nil
}

// write replaces run.json, and then removes the journal, all of which it holds.
func write(dir string, run *runs.Run) error {
	if err := runs.Write(dir, run); err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(dir, journalFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
