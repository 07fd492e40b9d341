package rootcmd

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/reports"
	"github.com/roomscope/roomscope/runs"
)

func newReport() *cobra.Command {
	command := &cobra.Command{
		Use:     "report RUN",
		Short:   "Show a saved run again, in any format",
		Example: "  roomscope report run --format markdown\n  roomscope report run --plots charts",
		Args:    cobra.ExactArgs(1),
	}
	output := cli.AddOutputFlags(command, "csv")
	command.RunE = func(_ *cobra.Command, args []string) error {
		run, err := runs.Read(args[0])
		if err != nil {
			return err
		}
		output.More = map[string]func(io.Writer) error{
			"json": run.Encode,
			"csv":  func(w io.Writer) error { return reports.WriteRunCSV(w, run) },
		}
		return output.Show(cli.RunPage(runs.Dir(args[0]), run), run)
	}
	return command
}
