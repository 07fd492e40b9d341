package runcmd

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/scenarios"
)

// Rates returns the rates command.
func Rates() *cobra.Command {
	command := &cobra.Command{
		Use:   "rates",
		Short: "Measure the tick rate that each of a table of rooms holds, and its cost",
		Long: "Fills one bench room at a time with players, and says what it held and what it cost.\n" +
			"With no flags it runs a table that takes about a minute.",
		Example: "  roomscope rates --units 100 --sight 0 --players 200 --rate 10 --duration 5s\n" +
			`  roomscope rates --table '[{"units":1000,"sight":100,"players":500,"rate":10}]' --repeat 3`,
		Args: cobra.NoArgs,
	}
	f := newRunFlags(command, job.KindRates)
	row := job.UsualRow(job.KindRates)
	flags := command.Flags()
	table := flags.String("table", "", "the `ROWS`, as JSON text or a JSON or YAML file")
	full := flags.Bool("full", false, "run Tickflare's twelve rows")
	flags.Var(cli.Whole(&row.Players), "players", "players in the room")
	f.addShape(&row)
	flags.Var(cli.Whole(&f.spec.Repeat), "repeat", "fresh rooms for each row, to show the spread")
	f.addCommon("the steady window of each row")
	f.addSpread()
	command.RunE = func(*cobra.Command, []string) error {
		rowFlag := cmp.Or(f.given(shapeFlags...), f.given("players"))
		hasTable := f.given("table") != ""
		switch {
		case *full && hasTable:
			return errors.New("--full and --table both give the rows; keep one")
		case rowFlag != "" && (*full || hasTable):
			return fmt.Errorf("%s describes one row, so it does not go with %s", rowFlag, f.given("table", "full"))
		case rowFlag != "":
			f.spec.Rows = []scenarios.Row{row}
		case *full:
			f.spec.Rows = scenarios.FullTable()
		case hasTable:
			rows, err := scenarios.ReadTable(*table)
			if err != nil {
				return err
			}
			f.spec.Rows = rows
		}
		return f.run()
	}
	return command
}
