package rootcmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/view/profileview"
	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/reports"
	"github.com/roomscope/roomscope/runs"
)

func newProfile() *cobra.Command {
	command := cli.Parent("profile", "Say where a room's time goes, and what changed")
	command.Example = "  roomscope rates --players 500 --profile cpu --out run && roomscope profile top run"
	command.AddCommand(newProfileTop(), newProfileDiff(), newProfileGrowth(), newProfileConvert(), newProfileCapture())
	return command
}

// profileFlags holds the flags of the commands that show profiles.
type profileFlags struct {
	command *cobra.Command
	json    bool
	result  string
	top     int
}

func addProfileFlags(command *cobra.Command) *profileFlags {
	v := &profileFlags{command: command, top: 20}
	command.Flags().BoolVar(&v.json, "json", false, "print JSON, with every function")
	command.Flags().StringVar(&v.result, "result", "",
		"the `NAME` of a run's result (default: the one with the most players)")
	command.Flags().Var(cli.Whole(&v.top), "top", "functions to list")
	command.PreRunE = func(*cobra.Command, []string) error { return quantity.Between("top", v.top, 1, 1_000_000) }
	return v
}

func (v *profileFlags) show(value any, page reports.Page) error {
	if v.json {
		return cli.WriteJSON(v.command.OutOrStdout(), value)
	}
	return page.WriteText(v.command.OutOrStdout())
}

func newProfileTop() *cobra.Command {
	command := &cobra.Command{
		Use:     "top FILE|RUN",
		Short:   "List functions by their own and their total share",
		Args:    cobra.ExactArgs(1),
		Example: "  roomscope profile top room.cpuprofile",
	}
	v := addProfileFlags(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		opened, err := profileview.Open(args[0], v.result)
		if err != nil {
			return err
		}
		return v.show(struct {
			profiles.Summary
			Run *runs.Profile `json:"run,omitempty"`
		}{opened.Summary, opened.Saved},
			reports.Profile(cmp.Or(opened.Result, args[0]), opened.Folded().Summary, opened.Saved, v.top))
	}
	return command
}

func newProfileDiff() *cobra.Command {
	command := &cobra.Command{
		Use:     "diff OLD NEW",
		Short:   "Show what grew and what shrank between two profiles or runs",
		Args:    cobra.ExactArgs(2),
		Example: "  roomscope profile diff before after",
	}
	v := addProfileFlags(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		before, beforeErr := profileview.Open(args[0], v.result)
		after, afterErr := profileview.Open(args[1], v.result)
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			return err
		}
		difference, err := profiles.Diff(before.Taken, after.Taken)
		if err != nil {
			return err
		}
		return v.show(difference, reports.ProfileDiff(difference, v.top))
	}
	return command
}

func newProfileGrowth() *cobra.Command {
	command := &cobra.Command{
		Use:     "growth RUN...",
		Short:   "Name the functions whose cost grows faster than the players",
		Args:    cobra.MinimumNArgs(1),
		Example: "  roomscope limits --profile cpu --out sweep && roomscope profile growth sweep",
	}
	v := &profileFlags{command: command}
	command.Flags().BoolVar(&v.json, "json", false, "print JSON")
	command.RunE = func(_ *cobra.Command, args []string) error {
		var taken []profiles.Taken
		for _, path := range args {
			run, err := runs.Read(path)
			if err != nil {
				return err
			}
			sweeps := profileview.Sweeps(runs.Dir(path), run.Results)
			if len(sweeps) != 1 {
				return fmt.Errorf("%s has CPU profiles of %d shapes of room; growth needs those of one",
					path, len(sweeps))
			}
			taken = append(taken, sweeps[0].Taken...)
		}
		growths, err := profiles.FasterThanPlayers(taken)
		if err != nil {
			return err
		}
		asJSON := map[string]any{"functions": append([]profiles.Growth{}, growths...)}
		return v.show(asJSON, reports.ProfileGrowth(growths))
	}
	return command
}

func newProfileConvert() *cobra.Command {
	return &cobra.Command{
		Use:     "convert IN.cpuprofile OUT.pb.gz",
		Short:   "Convert a V8 profile to pprof",
		Args:    cobra.ExactArgs(2),
		Example: "  roomscope profile convert room.cpuprofile room.pb.gz && go tool pprof -top room.pb.gz",
		RunE: func(_ *cobra.Command, args []string) error {
			parsed, err := profiles.Read(args[0])
			if err != nil {
				return err
			}
			in, _ := os.Stat(args[0])
			if out, err := os.Stat(args[1]); err == nil && os.SameFile(in, out) {
				return errors.New("the output would replace the input; name another file")
			}
			return profiles.Write(args[1], parsed)
		},
	}
}
