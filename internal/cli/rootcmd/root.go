// Package rootcmd gathers every command under roomscope.
package rootcmd

import (
	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli/benchcmd"
	"github.com/roomscope/roomscope/internal/cli/comparecmd"
	"github.com/roomscope/roomscope/internal/cli/estimatecmd"
	"github.com/roomscope/roomscope/internal/cli/initcmd"
	"github.com/roomscope/roomscope/internal/cli/profilecmd"
	"github.com/roomscope/roomscope/internal/cli/reportcmd"
	"github.com/roomscope/roomscope/internal/cli/roomscmd"
	"github.com/roomscope/roomscope/internal/cli/runcmd"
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
		runcmd.Measure(),
		runcmd.Rates(),
		roomscmd.New(),
		runcmd.Soak(),
		runcmd.Limits(),
		runcmd.Play(),
		initcmd.New(),
		estimatecmd.New(),
		profilecmd.New(),
		comparecmd.New(),
		runcmd.Merge(),
		runcmd.Agent(),
		reportcmd.New(),
		explain(),
		benchcmd.New(),
	)
	return root
}
