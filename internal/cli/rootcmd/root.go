// Package rootcmd gathers every command under roomscope.
package rootcmd

import (
	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli/agentcmd"
	"github.com/roomscope/roomscope/internal/cli/benchcmd"
	"github.com/roomscope/roomscope/internal/cli/comparecmd"
	"github.com/roomscope/roomscope/internal/cli/estimatecmd"
	"github.com/roomscope/roomscope/internal/cli/initcmd"
	"github.com/roomscope/roomscope/internal/cli/limitscmd"
	"github.com/roomscope/roomscope/internal/cli/measurecmd"
	"github.com/roomscope/roomscope/internal/cli/mergecmd"
	"github.com/roomscope/roomscope/internal/cli/playcmd"
	"github.com/roomscope/roomscope/internal/cli/profilecmd"
	"github.com/roomscope/roomscope/internal/cli/ratescmd"
	"github.com/roomscope/roomscope/internal/cli/reportcmd"
	"github.com/roomscope/roomscope/internal/cli/roomscmd"
	"github.com/roomscope/roomscope/internal/cli/soakcmd"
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
		measurecmd.New(),
		ratescmd.New(),
		roomscmd.New(),
		soakcmd.New(),
		limitscmd.New(),
		playcmd.New(),
		initcmd.New(),
		estimatecmd.New(),
		profilecmd.New(),
		comparecmd.New(),
		mergecmd.New(),
		agentcmd.New(),
		reportcmd.New(),
		benchcmd.New(),
	)
	return root
}
