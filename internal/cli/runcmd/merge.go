package runcmd

import (
	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/job"
)

// Merge returns the merge command.
func Merge() *cobra.Command {
	command := &cobra.Command{
		Use:     "merge RUN...",
		Short:   "Join the shards of a run into the run that one machine would have made",
		Example: "  roomscope merge shards/* --out run",
		Args:    cobra.MinimumNArgs(1),
	}
	var output output
	output.addFlags(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		prices, err := output.readPrices()
		if err != nil {
			return err
		}
		merger := job.NewMerger(output.dir, prices, cli.Sayer(command))
		return output.finish(merger.MergeSaved(command.Context(), args))
	}
	return command
}
