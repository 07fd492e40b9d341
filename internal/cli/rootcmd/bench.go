package rootcmd

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/cloudflare/deploy"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/bench"
)

func newBench() *cobra.Command {
	command := cli.Parent("bench", "Keep, list and delete bench Workers on Cloudflare")
	command.Example = "  roomscope bench list\n  roomscope bench sweep --older-than 1d"
	command.AddCommand(newBenchUp(), newBenchDown(), newBenchList(), newBenchSweep())
	return command
}

func newBenchUp() *cobra.Command {
	command := &cobra.Command{
		Use:     "up [NAME]",
		Short:   "Deploy a bench and keep it, with the key in " + target.KeyVariable,
		Args:    cobra.MaximumNArgs(1),
		Example: "  export BENCH_KEY=$(openssl rand -hex 16)\n  roomscope rates --worker \"$(roomscope bench up)\"",
	}
	lifetime := 4 * time.Hour
	var fault string
	command.Flags().Var(cli.Duration(&lifetime), "lifetime",
		"how long until the bench stops ticking and refuses players")
	command.Flags().StringVar(&fault, "fault", "", "make the bench misbehave in the way with this `NAME`")
	command.RunE = func(_ *cobra.Command, args []string) error {
		key, err := target.KeyFromEnv()
		lifetimeErr := quantity.Between("lifetime", lifetime, time.Minute, 7*24*time.Hour)
		if err := errors.Join(err, bench.CheckFault(fault), lifetimeErr); err != nil {
			return err
		}
		settings := deploy.Settings{Key: key, Fault: fault, Deadline: time.Now().Add(lifetime)}
		if len(args) > 0 {
			settings.Name = args[0]
		}
		say := cli.Sayer(command)
		var hidden redact.List
		kept, err := target.NewCloudflare(target.CloudflareOptions{Settings: settings, Hidden: &hidden, Say: say})
		if err != nil {
			return err
		}
		if err := kept.Deploy(command.Context()); err != nil {
			_ = kept.Release() // It reports its own failure.
			return errors.New(hidden.Text(err.Error()))
		}
		name := kept.Describe().Name
		say(fmt.Sprintf(
			"It takes players until %s. Play it with --worker %s, and delete it with: roomscope bench down %[2]s",
			moment(settings.Deadline), name))
		_, err = fmt.Fprintln(command.OutOrStdout(), name)
		return err
	}
	return command
}

func moment(at time.Time) string { return at.UTC().Format("2006-01-02 15:04 UTC") }

func newBenchDown() *cobra.Command {
	return &cobra.Command{
		Use:     "down NAME",
		Short:   "Delete a bench, if it is still there",
		Args:    cobra.ExactArgs(1),
		Example: "  roomscope bench down roomscope-bench-k3x9",
		RunE: func(command *cobra.Command, args []string) error {
			account, err := deploy.Open(cli.Sayer(command))
			if err != nil {
				return err
			}
			return down(command, account, args[0])
		},
	}
}

func down(command *cobra.Command, account *deploy.Account, name string) error {
	deleted, err := account.Down(command.Context(), name)
	if err == nil {
		_, err = fmt.Fprintln(command.OutOrStdout(), name, format.Either(deleted, "is deleted", "is already gone"))
	}
	return err
}

func benchesOf(command *cobra.Command) (*deploy.Account, []deploy.Worker, error) {
	account, err := deploy.Open(cli.Sayer(command))
	if err != nil {
		return nil, nil, err
	}
	benches, err := account.Benches(command.Context())
	return account, benches, err
}

func newBenchList() *cobra.Command {
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the account's benches",
		Args:    cobra.NoArgs,
		Example: "  roomscope bench list --json",
	}
	asJSON := command.Flags().Bool("json", false, "print JSON")
	command.RunE = func(*cobra.Command, []string) error {
		_, benches, err := benchesOf(command)
		switch {
		case err != nil:
			return err
		case *asJSON:
			list := map[string]any{"benches": append([]deploy.Worker{}, benches...)}
			return cli.WriteJSON(command.OutOrStdout(), list)
		case len(benches) == 0:
			cli.Sayer(command)("The account has no bench.")
		}
		for _, listed := range benches {
			fmt.Fprintf(command.OutOrStdout(), "%s  deployed %s\n", listed.Name, moment(listed.CreatedAt))
		}
		return nil
	}
	return command
}

func newBenchSweep() *cobra.Command {
	command := &cobra.Command{
		Use:     "sweep",
		Short:   "Delete the benches that have been left behind",
		Args:    cobra.NoArgs,
		Example: "  roomscope bench sweep --older-than 2h",
	}
	age := 24 * time.Hour
	command.Flags().Var(cli.Duration(&age), "older-than",
		"spare the benches that are younger than this, which may be in use")
	command.RunE = func(*cobra.Command, []string) error {
		account, benches, err := benchesOf(command)
		for _, listed := range benches {
			if age == 0 || !listed.CreatedAt.IsZero() && time.Since(listed.CreatedAt) > age {
				err = errors.Join(err, down(command, account, listed.Name))
			}
		}
		return err
	}
	return command
}
