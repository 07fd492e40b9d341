package runflags

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/scenarios"
)

// ShapeFlags names the flags that AddShapeFlags adds.
func ShapeFlags() []string { return []string{"units", "sight", "rate", "cps", "binary", "deflate"} }

// AddShapeFlags gives a command the flags that describe a bench room, apart from its players.
func AddShapeFlags(command *cobra.Command, row *scenarios.Row) {
	row.Units, row.Rate, row.Deflate = 100, 10, new(true)
	flags := command.Flags()
	flags.Var(cli.Whole(&row.Units), "units", "units that move on every tick")
	flags.Var(cli.Whole(&row.Sight), "sight", "how far a player sees on the 1000×1000 field; 0 is everything")
	flags.Var(cli.Number(&row.Rate), "rate", "ticks a second")
	flags.Var(cli.Number(&row.CPS), "cps", "commands a second, over all players")
	flags.BoolVar(&row.Binary, "binary", false, "ask for binary patches")
	flags.BoolVar(row.Deflate, "deflate", true, "offer permessage-deflate; turn it off with --deflate=false")
}

// CheckRow says which flag of a row is wrong, if any.
func CheckRow(row scenarios.Row) error {
	if err := row.Check(); err != nil {
		return fmt.Errorf("--%w", err)
	}
	return nil
}
