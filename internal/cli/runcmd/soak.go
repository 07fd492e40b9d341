package runcmd

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/job"
)

// Soak returns the soak command.
func Soak() *cobra.Command {
	command := &cobra.Command{
		Use:   "soak",
		Short: "Leave and restart many rooms in every way, and find any that stays awake or loses data",
		Example: "  roomscope soak --duration 20s\n" +
			"  roomscope soak --duration 20s --fault leak   # see what a failure looks like",
		Args: cobra.NoArgs,
	}
	f := newRunFlags(command, job.KindSoak)
	var slack time.Duration
	command.Flags().Var(cli.Whole(&f.spec.Lanes), "lanes", "rooms at a time")
	command.Flags().Var(cli.Duration(&slack), "slack",
		"how long a room may stay awake after its last player (default 3s locally, 60s deployed)")
	f.addCommon("how long to go on starting rooms")
	f.addSpread()
	f.addProject()
	f.addScenario()
	command.RunE = func(*cobra.Command, []string) error {
		if f.given("slack") != "" {
			f.spec.Slack = &slack
		}
		return f.run()
	}
	return command
}
