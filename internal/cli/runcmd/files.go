package runcmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/record/runfolder"
	"github.com/roomscope/roomscope/reports"
)

// files are a run's HTML report, and its JUnit file and its charts if they are named. They implement job.Files.
type files struct {
	junit, plots string
	// charts is how many were written.
	charts int
}

func (f *files) Prepare() error {
	if f.plots != "" {
		if err := runfolder.CheckWritable(f.plots); err != nil {
			return fmt.Errorf("cannot write charts in %s: %w; name another folder with --plots", f.plots, err)
		}
	}
	if f.junit != "" {
		if err := vacate(f.junit); err != nil {
			return fmt.Errorf("cannot write %s: %w; name another file with --junit", f.junit, err)
		}
	}
	return nil
}

// vacate checks that a file can be written, and leaves nothing of its old content for CI to find.
func vacate(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		// A pipe or a device keeps nothing, and its reader would take the check for the file.
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		return err
	}
	cli.RemoveFile(path)
	return nil
}

func (f *files) Write(saved *job.Saved) error {
	page := cli.RunPage(saved.Dir, saved.Run)
	var plotsErr, junitErr error
	reportErr := cli.WriteFile(cli.ReportFile(saved.Dir), page.WriteHTML)
	if f.plots != "" {
		f.charts, plotsErr = page.WritePlots(f.plots)
	}
	if f.junit != "" {
		junitErr = cli.WriteFile(f.junit, func(w io.Writer) error { return reports.JUnit(w, saved.Run) })
	}
	return errors.Join(reportErr, plotsErr, junitErr)
}
