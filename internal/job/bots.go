package job

import (
	"fmt"

	"github.com/roomscope/roomscope/internal/game/bot"
	"github.com/roomscope/roomscope/scenarios"
)

// HasBots reports whether the spec's scenario names any.
func (s Spec) HasBots() bool {
	scenario, err := s.scenario()
	return err == nil && scenario != nil && len(scenario.Bots()) > 0
}

// BundleBots fills in Bots from the files beside the scenario, so that the spec can be played on another machine.
func (s *Spec) BundleBots() error {
	scenario, err := s.scenario()
	if err != nil || scenario == nil {
		return err
	}
	return s.bundleBots(scenario)
}

func (s *Spec) bundleBots(scenario *scenarios.Scenario) error {
	bundles := map[string]*bot.Bundle{}
	for _, name := range scenario.Bots() {
		bundle := s.Bots[name]
		if s.Bots == nil {
			var err error
			if bundle, err = bot.Build(scenario.Folder(), name); err != nil {
				return err
			}
		}
		if bundle == nil {
			return fmt.Errorf("the job came without its bot %s", name)
		}
		bundles[name] = bundle
	}
	s.Bots = bundles
	return nil
}

// prepareBots makes sure that the scenario's bots can run here.
func (s *Spec) prepareBots(scenario *scenarios.Scenario) error {
	if scenario == nil || len(scenario.Bots()) == 0 {
		return nil
	}
	if err := bot.CheckNode(); err != nil {
		return err
	}
	return s.bundleBots(scenario)
}
