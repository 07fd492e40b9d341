// Package playcmd is the play command.
package playcmd

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/benchplay"
	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/suggest"
	"github.com/roomscope/roomscope/scenarios"
)

// New returns the command.
func New() *cobra.Command {
	command := &cobra.Command{
		Use:     "play NAME",
		Short:   "Play a built-in scenario: idle, latency or wire",
		Example: "  roomscope play latency",
		Args:    cobra.ExactArgs(1),
	}
	run := cli.AddRunFlags(command, 0, "the steady window (default: the scenario's own)")
	command.RunE = func(_ *cobra.Command, args []string) error {
		window, builtIn := benchplay.BuiltIns[args[0]]
		if !builtIn {
			return fmt.Errorf("there is no scenario %q; %s", args[0], suggest.Hint(args[0], slices.Sorted(maps.Keys(benchplay.BuiltIns))))
		}
		return run.RunOnBench(func(crowd scenarios.Crowd) (cli.Plan, error) {
			return benchplay.BuiltIn{Name: args[0], Seconds: cmp.Or(run.Duration, window).Seconds(), Crowd: crowd}, nil
		})
	}
	return command
}
