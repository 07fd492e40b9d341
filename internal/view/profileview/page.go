package profileview

import (
	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

// Flame returns the flame graph of a run's largest profiled room, and that result's name. It is nil if the run has none that can be read.
func Flame(dir string, run *runs.Run) (string, *profiles.Frame) {
	opened, err := OpenInRun(dir, run, "")
	if err != nil {
		return "", nil
	}
	return opened.Result, profiles.Flame(opened.Profile)
}
