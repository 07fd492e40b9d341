package runcmd

import (
	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/job"
)

// Play returns the play command.
func Play() *cobra.Command {
	command := &cobra.Command{
		Use:   "play FILE|NAME",
		Short: "Play your game from a scenario file, or a built-in scenario: idle, latency or wire",
		Example: "  roomscope play roomscope.yaml --project .\n" +
			"  roomscope play roomscope.yaml --url wss://game.example\n  roomscope play latency",
		Args: cobra.MaximumNArgs(1),
	}
	f := newRunFlags(command, job.KindPlay)
	f.addCommon("the steady window (default: the scenario's own)")
	f.addSpread()
	f.addProject()
	command.RunE = func(_ *cobra.Command, args []string) error {
		name := job.UsualScenarioFile
		if len(args) > 0 {
			name = args[0]
		}
		if err := f.spec.ChooseScenario(name); err != nil {
			return err
		}
		return f.run()
	}
	return command
}
