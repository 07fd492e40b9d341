package rootcmd

import (
	"fmt"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/input/suggest"
)

func explain() *cobra.Command {
	var codes []string
	for _, kind := range finding.All() {
		codes = append(codes, kind.Code)
	}
	command := &cobra.Command{
		Use:       "explain [CODE]",
		Short:     "Say what a finding means and what to do about it, or list them all",
		Example:   "  roomscope explain awake-alone",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: codes,
	}
	command.RunE = func(_ *cobra.Command, args []string) error {
		out := command.OutOrStdout()
		if len(args) == 0 {
			for _, kind := range finding.All() {
				fmt.Fprintf(out, "%-20s %-13s blames %s\n", kind.Code, kind.Severity, kind.Blames)
			}
			return nil
		}
		kind, known := finding.Of(args[0])
		if !known {
			return fmt.Errorf("there is no finding %s; %s", quantity.Quote(args[0]), suggest.Hint(args[0], codes))
		}
		const width = 80
		fmt.Fprintf(out, "%s: %s, blames %s\n\n", kind.Code, kind.Severity, kind.Blames)
		fmt.Fprintln(out, ansi.Wordwrap(kind.Explanation, width, ""))
		return nil
	}
	return command
}
