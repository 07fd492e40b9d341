// Package gameflags holds the flags that name a user's game: its scenario and its project.
package gameflags

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/cli/runflags"
	"github.com/roomscope/roomscope/internal/game/script"
	"github.com/roomscope/roomscope/internal/job/gameplay"
	"github.com/roomscope/roomscope/internal/judge/budget"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/scenarios"
)

// Flags are the flags' values.
type Flags struct {
	// Scenario is the scenario file, or empty to play the bench.
	Scenario string

	run           *runflags.Flags
	command       *cobra.Command
	project       project.Options
	vars, defines []string
	trace         bool
}

// Add gives a command the flags. One that takes the scenario file as an argument sets Scenario itself.
func Add(command *cobra.Command, run *runflags.Flags) *Flags {
	f := &Flags{run: run, command: command}
	flags := command.Flags()
	flags.StringVar(&f.project.Dir, "project", "", "run the wrangler project in `DIR`, unchanged, on a local workerd")
	flags.StringVar(&f.project.Config, "config", "", "the project's wrangler `FILE`")
	flags.StringVar(&f.project.Env, "env", "", "the project's wrangler environment `NAME`")
	flags.StringArrayVar(&f.vars, "var", nil, "set a variable of the project, as `NAME=VALUE`")
	flags.StringArrayVar(&f.defines, "define", nil, "replace a name while bundling, as `NAME=CODE`")
	flags.BoolVar(&f.project.AllowOutbound, "allow-outbound", false, "let the project's Worker make requests to other hosts")
	flags.BoolVar(&f.trace, "trace", false, "print the first player's conversation on standard error")
	return f
}

// WithScenario adds the --scenario flag.
func (f *Flags) WithScenario() *Flags {
	f.command.Flags().StringVar(&f.Scenario, "scenario", "", "play your own game, as the scenario `FILE` describes it, in place of the bench")
	return f
}

var projectFlags = []string{"project", "config", "env", "var", "define", "allow-outbound"}

// Run plays the scenario if there is one, and otherwise the bench.
func (f *Flags) Run(onGame func(gameplay.Play) runflags.Plan, onBench func(scenarios.Crowd) (runflags.Plan, error)) error {
	if f.Scenario == "" {
		if flag := cli.Changed(f.command, append(projectFlags, "trace")...); flag != "" {
			return fmt.Errorf("%s needs a scenario file that says how the game is played; roomscope init writes one", flag)
		}
		return f.run.RunOnBench(onBench)
	}
	if cli.Changed(f.command, "crowd") != "" {
		return errors.New("--crowd does not go with a scenario file, which has groups and joinRate of its own")
	}
	scenario, err := scenarios.Read(f.Scenario)
	if err != nil {
		return err
	}
	for _, figure := range slices.Sorted(maps.Keys(scenario.Budgets)) {
		text := figure + " " + scenario.Budgets[figure]
		if _, err := budget.Parse(text); err != nil {
			return scenario.ErrorAt("budgets."+figure, err)
		}
		// The file's budgets are for its own rooms and window, which a soak and a search do not keep to.
		if f.command.Name() == "play" {
			f.run.Budgets = append(f.run.Budgets, text)
		}
	}
	where, vars, err := f.target(scenario.Tickflare.SecretEnv)
	if err != nil {
		return err
	}
	var play gameplay.Play
	if play.Game, err = script.Compile(scenario, f.lookUpIn(vars), f.run.Secrets()); err != nil {
		return err
	}
	if f.trace {
		play.Trace = f.run.Say
	}
	return f.run.Run(where, onGame(play))
}

// lookUpIn prefers what a local Worker itself is given, since a secret must be the same on both sides.
func (f *Flags) lookUpIn(vars map[string]string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		if value, set := vars[name]; set {
			return value, true
		}
		return f.run.LookupEnv(name)
	}
}

// target gives a local project the secret that the players sign with, if the environment has it.
func (f *Flags) target(secretName string) (where target.Target, vars map[string]string, err error) {
	projectFlag := cli.Changed(f.command, projectFlags...)
	switch {
	case f.run.Cloudflare:
		return nil, nil, errors.New("--cloudflare deploys only the bench; deploy your game yourself, and play it with --url and --worker")
	case projectFlag != "" && f.run.Deployed():
		return nil, nil, fmt.Errorf("%s is for a local project, so it does not go with %s", projectFlag, cli.Changed(f.command, "url", "worker"))
	case (projectFlag != "" || f.run.Deployed()) && cli.Changed(f.command, "fault") != "":
		return nil, nil, errors.New("--fault is for the bench, so it does not go with --project or --url")
	case f.run.CheckWhere() != nil:
		return nil, nil, f.run.CheckWhere()
	case cli.Changed(f.command, "url") != "":
		remote, err := target.RemoteGame(f.run.URL)
		if err == nil {
			where, err = f.run.OnWorker(remote)
		}
		return where, nil, err
	case projectFlag == "":
		f.run.Say("Playing Roomscope's own bench. Add --project DIR or --url URL to play your game.")
		where, err = f.run.BenchTarget()
		return where, nil, err
	case f.project.Dir == "" && f.project.Config == "":
		f.project.Dir = filepath.Dir(f.Scenario)
	}
	var varsErr, definesErr error
	f.project.Vars, varsErr = pairs("--var", f.vars)
	f.project.Defines, definesErr = pairs("--define", f.defines)
	if err := cmp.Or(varsErr, definesErr); err != nil {
		return nil, nil, err
	}
	if secret := os.Getenv(secretName); secret != "" && f.project.Vars[secretName] == "" {
		f.project.Vars[secretName] = secret
	}
	loaded, err := project.Load(f.project)
	if err != nil {
		return nil, nil, err
	}
	for name, value := range loaded.Vars {
		if slices.Contains(loaded.Secrets, value) && !redact.IsSetting(name, value) {
			f.run.Secrets().Add(value)
		}
	}
	for _, warning := range loaded.Warnings {
		f.run.Say(warning)
	}
	return target.Project{Project: loaded, Hidden: f.run.Secrets(), Say: f.run.Say}, loaded.Vars, nil
}

// pairs also takes wrangler's NAME:VALUE.
func pairs(flag string, texts []string) (map[string]string, error) {
	values := map[string]string{}
	for _, text := range texts {
		at := strings.IndexAny(text, "=:")
		if at < 1 {
			return nil, fmt.Errorf("%s takes NAME=VALUE", flag)
		}
		values[text[:at]] = text[at+1:]
	}
	return values, nil
}
