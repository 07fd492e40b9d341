// Package reportcmd is the report command.
package reportcmd

import (
	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/reports"
	"github.com/roomscope/roomscope/runs"
)

// New returns the command.
func New() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "report RUN",
		Short:   "Print a saved run again",
		Example: "  roomscope report .roomscope/runs/20261225-120000-rates-k3j5qa",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			run, err := runs.Read(args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return run.Encode(command.OutOrStdout())
			}
			return reports.Run(run).WriteText(command.OutOrStdout())
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print run.json")
	return command
}
