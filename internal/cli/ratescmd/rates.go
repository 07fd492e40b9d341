// Package ratescmd is the rates command.
package ratescmd

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/cli/runflags"
	"github.com/roomscope/roomscope/internal/game/benchplay"
	"github.com/roomscope/roomscope/scenarios"
)

type options struct {
	row    scenarios.Row
	table  string
	full   bool
	repeat int
}

// New returns the command.
func New() *cobra.Command {
	o := options{repeat: 1, row: scenarios.Row{Players: 200}}
	command := &cobra.Command{
		Use:   "rates",
		Short: "Measure the tick rate that each of a table of rooms holds, and its cost",
		Long: "Fills one bench room at a time with players, and says what it held and what it cost.\n" +
			"With no flags it runs a table that takes about a minute.",
		Example: "  roomscope rates --units 100 --sight 0 --players 200 --rate 10 --duration 5s\n" +
			`  roomscope rates --table '[{"units":1000,"sight":100,"players":500,"rate":10}]' --repeat 3`,
		Args: cobra.NoArgs,
	}
	flags := command.Flags()
	flags.StringVar(&o.table, "table", "", "the `ROWS`, as JSON text or a JSON or YAML file")
	flags.BoolVar(&o.full, "full", false, "run Tickflare's twelve rows")
	flags.Var(cli.Whole(&o.row.Players), "players", "players in the room")
	runflags.AddShapeFlags(command, &o.row)
	flags.Var(cli.Whole(&o.repeat), "repeat", "fresh rooms for each row, to show the spread")
	run := runflags.Add(command, 5*time.Second, "the steady window of each row").Spreadable()
	command.RunE = func(*cobra.Command, []string) error {
		rows, err := o.rows(command)
		if err != nil {
			return err
		}
		if err := cli.Between("repeat", o.repeat, 1, 100); err != nil {
			return err
		}
		return run.RunOnBench(func(crowd scenarios.Crowd) (runflags.Plan, error) {
			for i, row := range rows {
				if row.JoinRate == 0 && row.Groups == nil {
					rows[i].Crowd = crowd
				}
			}
			return benchplay.Rates{Rows: rows, Seconds: run.Duration.Seconds(), Repeat: o.repeat}, nil
		})
	}
	return command
}

func (o *options) rows(command *cobra.Command) ([]scenarios.Row, error) {
	rowFlag := cli.Changed(command, append(runflags.ShapeFlags(), "players")...)
	table := cli.Changed(command, "table")
	switch {
	case o.full && table != "":
		return nil, fmt.Errorf("--full and --table both give the rows; keep one")
	case rowFlag != "" && (o.full || table != ""):
		return nil, fmt.Errorf("%s describes one row, so it does not go with %s", rowFlag, cli.Changed(command, "table", "full"))
	case rowFlag != "":
		return []scenarios.Row{o.row}, runflags.CheckRow(o.row)
	case table != "":
		return scenarios.ReadTable(o.table)
	case o.full:
		return scenarios.FullTable(), nil
	}
	return scenarios.QuickTable(), nil
}
