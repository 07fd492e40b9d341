package cli

import (
	"path/filepath"

	"github.com/roomscope/roomscope/internal/record/runfolder"
	"github.com/roomscope/roomscope/internal/view/profileview"
	"github.com/roomscope/roomscope/reports"
	"github.com/roomscope/roomscope/runs"
)

// ReportFile is where a run's folder keeps its HTML report.
func ReportFile(dir string) string { return filepath.Join(dir, runfolder.ReportFile) }

// RunPage lays out a run, with what its folder holds beside run.json.
func RunPage(dir string, run *runs.Run) reports.Page {
	page := reports.Run(run)
	if name, flame := profileview.Flame(dir, run); flame != nil {
		return page.WithFlame(name, flame)
	}
	return page
}
