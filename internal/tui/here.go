package tui

import (
	"os"
	"path/filepath"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/scenarios"
)

// gameHere is what the current folder holds of a game.
type gameHere struct {
	isProject bool
	// scenario is its file, or empty if there is none.
	scenario string
	// about says what the scenario plays, and problem why it cannot be read.
	about, problem string
	edited         time.Time
}

// findGame looks where measure does.
func findGame() gameHere {
	folder, isProject := project.FindNear(".")
	here := gameHere{isProject: isProject}
	for _, dir := range []string{".", folder} {
		path := filepath.Join(dir, job.UsualScenarioFile)
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		here.scenario = path
		here.edited = info.ModTime()
		if scenario, err := scenarios.Read(path); err != nil {
			here.problem = format.Text(err.Error())
		} else {
			here.about = format.Plural(scenario.Rooms, "room") + " of " + format.Plural(scenario.Players, "player")
		}
		break
	}
	return here
}
