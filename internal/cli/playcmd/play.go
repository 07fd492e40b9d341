// Package playcmd is the play command.
package playcmd

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/cli/gameflags"
	"github.com/roomscope/roomscope/internal/cli/runflags"
	"github.com/roomscope/roomscope/internal/game/benchplay"
	"github.com/roomscope/roomscope/internal/input/suggest"
	"github.com/roomscope/roomscope/internal/job/gameplay"
	"github.com/roomscope/roomscope/scenarios"
)

// New returns the command.
func New() *cobra.Command {
	command := &cobra.Command{
		Use:   "play FILE|NAME",
		Short: "Play your game from a scenario file, or a built-in scenario: idle, latency or wire",
		Example: "  roomscope play roomscope.yaml --project .\n" +
			"  roomscope play roomscope.yaml --url wss://game.example\n  roomscope play latency",
		Args: cobra.MaximumNArgs(1),
	}
	run := runflags.Add(command, 0, "the steady window (default: the scenario's own)").Spreadable()
	game := gameflags.Add(command, run)
	command.RunE = func(_ *cobra.Command, args []string) error {
		name := append(args, "roomscope.yaml")[0]
		window, builtIn := benchplay.BuiltIns[name]
		if _, err := os.Stat(name); !builtIn && err != nil && !strings.ContainsAny(name, "./\\") {
			return fmt.Errorf("there is no file or built-in scenario %q; %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(benchplay.BuiltIns))))
		}
		if flag := cli.Changed(command, "shard", "agents"); builtIn && flag != "" {
			return fmt.Errorf("%s does not go with %s, whose rooms are too few to share", flag, name)
		} else if !builtIn {
			game.Scenario = name
		}
		return game.Run(func(play gameplay.Play) runflags.Plan {
			return play.Lasting(cmp.Or(run.Duration, time.Duration(play.Game.Duration)))
		}, func(crowd scenarios.Crowd) (runflags.Plan, error) {
			return benchplay.BuiltIn{Name: name, Seconds: cmp.Or(run.Duration, window).Seconds(), Crowd: crowd}, nil
		})
	}
	return command
}
