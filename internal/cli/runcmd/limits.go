package runcmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/job"
)

// Limits returns the limits command.
func Limits() *cobra.Command {
	command := &cobra.Command{
		Use:     "limits",
		Short:   "Search for the most players that a room holds",
		Example: "  roomscope limits --units 1000 --sight 100 --rate 10",
		Args:    cobra.NoArgs,
	}
	f := newRunFlags(command, job.KindLimits)
	start := job.UsualFirstPlayers
	f.addShape(&f.spec.Rows[0])
	flags := command.Flags()
	flags.Var(cli.Share(&f.spec.Share), "target", "the share of its ticks and frames that a room must keep")
	flags.Var(cli.Duration(&f.spec.MaxRoundTrip), "max-round-trip",
		"the longest p99 round trip (default: none, or 150ms for a game without ticks)")
	flags.Var(cli.Whole(&start), "start", "the number of players to start from")
	flags.Var(cli.Whole(&f.spec.MaxPlayers), "max-players", "the most players to try")
	flags.Var(cli.Whole(&f.spec.Repeat), "repeat", "rooms at the edge that must all hold")
	f.addCommon("the steady window of each room")
	f.addProject()
	f.addScenario()
	command.RunE = func(*cobra.Command, []string) error {
		if flag := f.given(shapeFlags...); flag != "" && f.scenario != "" {
			return fmt.Errorf("%s describes a bench room, so it does not go with --scenario", flag)
		}
		if f.given("start") != "" {
			f.spec.FirstPlayers = &start
		}
		return f.run()
	}
	return command
}
