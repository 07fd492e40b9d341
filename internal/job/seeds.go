package job

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/internal/target/workerd"
	"github.com/roomscope/roomscope/scenarios"
)

func hasSQL(scenario *scenarios.Scenario) bool {
	return slices.ContainsFunc(scenario.Setup.Run, func(step scenarios.RunStep) bool { return step.SQL != "" })
}

// readSeeds returns the files of SQL in setup.run, by the index of their step.
func (s Spec) readSeeds(loaded *project.Project, scenario *scenarios.Scenario) (map[int][]workerd.SQL, error) {
	beside := "."
	if s.ScenarioFile != nil {
		beside = filepath.Dir(s.ScenarioFile.Path)
	}
	seeds := map[int][]workerd.SQL{}
	for i, step := range scenario.Setup.Run {
		if step.SQL == "" {
			continue
		}
		id, err := loaded.Database(step.Binding)
		if err == nil {
			seeds[i], err = loaded.ReadSQL(id, step.SQL, beside)
		}
		if err != nil {
			return nil, scenario.ErrorAt(fmt.Sprint("setup.run.", i), err)
		}
	}
	return seeds, nil
}
