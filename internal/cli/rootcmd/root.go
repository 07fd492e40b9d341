// Package rootcmd gathers every command under roomscope, and holds those that no other program has.
package rootcmd

import (
	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli/initcmd"
	"github.com/roomscope/roomscope/internal/cli/recordcmd"
	"github.com/roomscope/roomscope/internal/cli/roomscmd"
	"github.com/roomscope/roomscope/internal/cli/runcmd"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/tui"
	"github.com/roomscope/roomscope/internal/tui/live"
)

// New returns the roomscope command.
func New() *cobra.Command {
	root := &cobra.Command{
		Use:   "roomscope",
		Short: "Load tests and costs for multiplayer rooms on Cloudflare Durable Objects",
		RunE: func(command *cobra.Command, _ []string) error {
			if terminal := live.Terminal(command.OutOrStdout()); terminal != nil {
				return tui.Run(command.Context(), terminal)
			}
			return command.Help()
		},
	}
	root.AddCommand(
		runcmd.Command(job.KindMeasure),
		recordcmd.New(),
		runcmd.Command(job.KindRates),
		roomscmd.New(),
		runcmd.Command(job.KindSoak),
		runcmd.Command(job.KindLimits),
		runcmd.Command(job.KindPlay),
		initcmd.New(),
		newEstimate(),
		newProfile(),
		newCompare(),
		runcmd.Merge(),
		runcmd.Agent(),
		newReport(),
		explain(),
		newBench(),
		newDoctor(),
	)
	return root
}
