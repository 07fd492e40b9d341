// Package limitscmd is the limits command.
package limitscmd

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/cli/gameflags"
	"github.com/roomscope/roomscope/internal/cli/runflags"
	"github.com/roomscope/roomscope/internal/game/benchplay"
	"github.com/roomscope/roomscope/internal/job/gameplay"
	"github.com/roomscope/roomscope/internal/job/limits"
	"github.com/roomscope/roomscope/scenarios"
)

// New returns the command.
func New() *cobra.Command {
	command := &cobra.Command{
		Use:     "limits",
		Short:   "Search for the most players that a room holds",
		Example: "  roomscope limits --units 1000 --sight 100 --rate 10",
		Args:    cobra.NoArgs,
	}
	row := scenarios.Row{Players: 1}
	search := limits.Search{Share: 0.95, Least: 50, Most: 10_000, Repeat: 3}
	var roundTrip time.Duration
	runflags.AddShapeFlags(command, &row)
	flags := command.Flags()
	flags.Var(cli.Share(&search.Share), "target", "the share of its ticks and frames that a room must keep")
	flags.Var(cli.Duration(&roundTrip), "max-round-trip", "the longest p99 round trip (default: none, or 150ms for a game without ticks)")
	flags.Var(cli.Whole(&search.Least), "start", "the number of players to start from")
	flags.Var(cli.Whole(&search.Most), "max-players", "the most players to try")
	flags.Var(cli.Whole(&search.Repeat), "repeat", "rooms at the edge that must all hold")
	run := runflags.Add(command, 5*time.Second, "the steady window of each room")
	game := gameflags.Add(command, run).WithScenario()
	command.RunE = func(*cobra.Command, []string) error {
		search.Least, search.CommandMs = min(search.Least, search.Most), roundTrip.Seconds()*1000
		if err := cmp.Or(
			cli.Between("max-players", search.Most, 1, scenarios.MaxPlayersInRoom), cli.Between("start", search.Least, 1, search.Most),
			cli.Between("repeat", search.Repeat, 1, 20), cli.Between("target", search.Share, 0.01, 1),
		); err != nil {
			return err
		}
		if flag := cli.Changed(command, runflags.ShapeFlags()...); flag != "" && game.Scenario != "" {
			return fmt.Errorf("%s describes a bench room, so it does not go with --scenario", flag)
		}
		return game.Run(func(play gameplay.Play) runflags.Plan {
			if cli.Changed(command, "start") == "" {
				search.Least = min(play.Game.Players, search.Most)
			}
			search.Room = play.Lasting(run.Duration)
			return search
		}, func(crowd scenarios.Crowd) (runflags.Plan, error) {
			err := runflags.CheckRow(row)
			row.Crowd = crowd
			search.Room = benchplay.Rates{Rows: []scenarios.Row{row}, Seconds: run.Duration.Seconds(), Repeat: 1}
			return search, err
		})
	}
	return command
}
