// Package measurecmd is the measure command.
package measurecmd

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/cli/gameflags"
	"github.com/roomscope/roomscope/internal/cli/runflags"
	"github.com/roomscope/roomscope/internal/game/benchplay"
	"github.com/roomscope/roomscope/internal/job/gameplay"
	"github.com/roomscope/roomscope/internal/job/limits"
	"github.com/roomscope/roomscope/internal/job/measure"
	"github.com/roomscope/roomscope/internal/job/soak"
	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/scenarios"
)

const (
	scenarioFile = "roomscope.yaml"
	// The soak and a game's own play are these multiples of the sweep's window.
	soakWindows, gameWindows = 5, 8
)

// New returns the command.
func New() *cobra.Command {
	command := &cobra.Command{
		Use:   "measure",
		Short: "Find a room's limit, profile it, soak it and price it, in about two minutes",
		Long: "Sweeps the players, profiles the heaviest room, runs a short soak, prices it all and writes one report.\n" +
			"In a folder with a wrangler file and a " + scenarioFile + " it measures that game, and elsewhere the bench.",
		Example: "  roomscope measure\n  roomscope measure --scenario game.yaml --project ../game",
		Args:    cobra.NoArgs,
	}
	row := scenarios.Row{Players: 1, CPS: 50}
	plan := measure.Measure{Search: limits.Search{Share: 0.95, Least: 50, Most: 2000, Repeat: 2, Gap: 1.25}}
	runflags.AddShapeFlags(command, &row)
	command.Flags().Var(cli.Whole(&plan.Search.Most), "max-players", "the most players to try in a room")
	run := runflags.Add(command, 4*time.Second, "the steady window of each room of the sweep; the soak takes five")
	game := gameflags.Add(command, run).WithScenario()
	command.RunE = func(*cobra.Command, []string) error {
		if err := cmp.Or(cli.Between("max-players", plan.Search.Most, 1, scenarios.MaxPlayersInRoom), findGame(command, game)); err != nil {
			return err
		}
		plan.Soak = soak.Soak{Lanes: 7, Seconds: soakWindows * run.Duration.Seconds(), SlackSeconds: soak.Slack(run.Deployed()).Seconds()}
		return game.Run(func(play gameplay.Play) runflags.Plan {
			return ofGame(plan, play, run.Duration)
		}, func(crowd scenarios.Crowd) (runflags.Plan, error) {
			err := runflags.CheckRow(row)
			row.Crowd, plan.Search.Least = crowd, min(plan.Search.Least, plan.Search.Most)
			plan.Search.Room = benchplay.Rates{Rows: []scenarios.Row{row}, Seconds: run.Duration.Seconds(), Repeat: 1}
			plan.Soak.Game = benchplay.SoakGame{Crowd: crowd, Hurried: true}
			return plan, err
		})
	}
	return command
}

func ofGame(plan measure.Measure, play gameplay.Play, window time.Duration) measure.Measure {
	written := play.Game.Scenario
	plan.Search.Room, plan.Search.Least = play.Lasting(window), min(written.Players, plan.Search.Most)
	// A game's rooms start small, so the sweep takes longer strides.
	plan.Search.Stride, plan.Search.Gap, plan.Search.Repeat = 4, 1.5, 1
	plan.Soak.Game, plan.Soak.Lanes, plan.Soak.SlackSeconds = gameplay.SoakGame{Play: play}, 4, max(plan.Soak.SlackSeconds, written.Linger.Seconds())
	plan.Game = new(play.Lasting(min(time.Duration(written.Duration), gameWindows*window)))
	return plan
}

// findGame takes the scenario beside the project, and the project in this folder, unless the flags say otherwise.
func findGame(command *cobra.Command, game *gameflags.Flags) error {
	flags, shape := command.Flags(), cli.Changed(command, append(runflags.ShapeFlags(), "fault", "crowd")...)
	dir, _ := flags.GetString("project")
	if shape != "" && game.Scenario != "" {
		return fmt.Errorf("%s is for the bench, so it does not go with --scenario", shape)
	}
	_, isProject := project.FindConfig(cmp.Or(dir, "."))
	if !isProject || shape != "" || cli.Changed(command, "cloudflare") != "" {
		return nil
	}
	beside := filepath.Join(dir, scenarioFile)
	if _, err := os.Stat(beside); err == nil && game.Scenario == "" {
		game.Scenario = beside
	}
	if dir == "" && game.Scenario != "" && cli.Changed(command, "url") == "" {
		return flags.Set("project", ".")
	}
	return nil
}
