// Package soakcmd is the soak command.
package soakcmd

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/cli/gameflags"
	"github.com/roomscope/roomscope/internal/cli/runflags"
	"github.com/roomscope/roomscope/internal/game/benchplay"
	"github.com/roomscope/roomscope/internal/job/gameplay"
	"github.com/roomscope/roomscope/internal/job/soak"
	"github.com/roomscope/roomscope/scenarios"
)

// New returns the command.
func New() *cobra.Command {
	command := &cobra.Command{
		Use:     "soak",
		Short:   "Leave and restart many rooms in every way, and find any that stays awake or loses data",
		Example: "  roomscope soak --duration 20s\n  roomscope soak --duration 20s --fault leak   # see what a failure looks like",
		Args:    cobra.NoArgs,
	}
	lanes, slack := 10, time.Duration(0)
	command.Flags().Var(cli.Whole(&lanes), "lanes", "rooms at a time")
	command.Flags().Var(cli.Duration(&slack), "slack", "how long a room may stay awake after its last player (default 3s locally, 60s deployed)")
	run := runflags.Add(command, 2*time.Minute, "how long to go on starting rooms").Spreadable()
	game := gameflags.Add(command, run).WithScenario()
	command.RunE = func(*cobra.Command, []string) error {
		if cli.Changed(command, "slack") == "" {
			slack = soak.Slack(run.Deployed())
		}
		if err := cmp.Or(cli.Between("lanes", lanes, 1, 1000), cli.Between("slack", slack, 100*time.Millisecond, time.Hour)); err != nil {
			return err
		}
		plan := soak.Soak{Lanes: lanes, Seconds: run.Duration.Seconds(), SlackSeconds: slack.Seconds()}
		return game.Run(func(play gameplay.Play) runflags.Plan {
			if plan.Game = (gameplay.SoakGame{Play: play}); cli.Changed(command, "slack") == "" {
				plan.SlackSeconds = max(plan.SlackSeconds, play.Game.Linger.Seconds())
			}
			return plan
		}, func(crowd scenarios.Crowd) (runflags.Plan, error) {
			plan.Game = benchplay.SoakGame{Crowd: crowd, Hurried: run.Duration < benchplay.HurriedBelow}
			return plan, nil
		})
	}
	return command
}
