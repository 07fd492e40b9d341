package runcmd

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/job"
)

// Measure returns the measure command.
func Measure() *cobra.Command {
	command := &cobra.Command{
		Use:   "measure",
		Short: "Find a room's limit, profile it, soak it and price it, in about two minutes",
		Long: "Sweeps the players, profiles the heaviest room, runs a short soak, prices it all " +
			"and writes one report.\n" +
			"In a folder with a wrangler file and a " + job.UsualScenarioFile +
			" it measures that game, and elsewhere the bench.",
		Example: "  roomscope measure\n  roomscope measure --scenario game.yaml --project ../game",
		Args:    cobra.NoArgs,
	}
	f := newRunFlags(command, job.KindMeasure)
	f.output.namesReport = true
	f.addShape(&f.spec.Rows[0])
	command.Flags().Var(cli.Whole(&f.spec.MaxPlayers), "max-players", "the most players to try in a room")
	f.addCommon("the steady window of each room of the sweep; the soak takes five")
	f.addProject()
	f.addScenario()
	command.RunE = func(*cobra.Command, []string) error {
		benchFlag := cmp.Or(f.given(shapeFlags...), f.given("fault", "crowd"))
		if benchFlag != "" && f.scenario != "" {
			return fmt.Errorf("%s is for the bench, so it does not go with --scenario", benchFlag)
		}
		if err := f.read(); err != nil {
			return err
		}
		if benchFlag == "" {
			if err := f.spec.LookForGame(); err != nil {
				return err
			}
		}
		return f.play()
	}
	return command
}
