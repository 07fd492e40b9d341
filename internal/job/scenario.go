package job

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/input/suggest"
	"github.com/roomscope/roomscope/internal/input/textfile"
	"github.com/roomscope/roomscope/internal/input/yamlfile"
	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/scenarios"
)

// UsualScenarioFile is the scenario that is looked for when none is named.
const UsualScenarioFile = "roomscope.yaml"

// ReadScenario takes the game from a scenario file.
func (s *Spec) ReadScenario(path string) error {
	text, err := textfile.ReadRaw(path, yamlfile.MaxBytes)
	if err != nil {
		return err
	}
	s.ScenarioFile = &File{Path: path, Text: text}
	return nil
}

// ChooseScenario takes the built-in scenario of that name, or else the file.
func (s *Spec) ChooseScenario(name string) error {
	if slices.Contains(builtInNames(), name) {
		s.BuiltIn = name
		return nil
	}
	if _, err := os.Stat(name); err != nil && !strings.ContainsAny(name, `./\`) {
		return unknownScenario(name)
	}
	return s.ReadScenario(name)
}

func unknownScenario(name string) error {
	return fmt.Errorf("there is no file or built-in scenario %q; %s", name, suggest.Hint(name, builtInNames()))
}

// LookForGame fills in what is not named yet: the project in or just above the working folder, and the scenario
// beside it. Where there is no project, it changes nothing.
func (s *Spec) LookForGame() error {
	var options project.Options
	if s.Project != nil {
		options = *s.Project
	}
	folder, isProject := project.FindNear(cmp.Or(options.Dir, "."))
	if options.Config != "" {
		folder, isProject = cmp.Or(options.Dir, "."), true
	}
	if !isProject || s.Cloudflare != nil {
		return nil
	}
	for _, dir := range []string{options.Dir, folder} {
		beside := filepath.Join(dir, UsualScenarioFile)
		if _, err := os.Stat(beside); err == nil && !s.HasScenario() {
			if err := s.ReadScenario(beside); err != nil {
				return err
			}
		}
	}
	if options.Dir == "" && options.Config == "" && s.HasScenario() && s.URL == nil {
		options.Dir = "."
		s.Project = &options
	}
	return nil
}

// scenario returns the user's scenario, checked and with its defaults, or nil for the bench's players.
func (s Spec) scenario() (*scenarios.Scenario, error) {
	switch {
	case s.ScenarioFile != nil:
		return scenarios.Parse(s.ScenarioFile.Path, s.ScenarioFile.Text)
	case s.Scenario != nil:
		return s.Scenario.Complete()
	}
	return nil, nil
}
