package runcmd

import (
	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/job/fleet"
)

// Agent returns the agent command.
func Agent() *cobra.Command {
	command := &cobra.Command{
		Use:     "agent",
		Short:   "Lend this machine to runs that are started with --agents",
		Example: "  NATS_TOKEN=… roomscope agent --nats tls://lead.example:4222 --label weur --allow-host game.example",
		Args:    cobra.NoArgs,
	}
	agent := fleet.Agent{Say: cli.Sayer(command)}
	flags := command.Flags()
	flags.StringVar(&agent.Server.URL, "nats", "nats://127.0.0.1:4222", "the `URL` of the NATS server")
	flags.BoolVar(&agent.Server.NoTLS, "nats-no-tls", false, "waive TLS for a server that is not on loopback")
	flags.StringVar(&agent.Label, "label", "",
		"a `NAME`, such as this machine's region, by which results are grouped")
	flags.StringSliceVar(&agent.Hosts, "allow-host", nil,
		"send load only to this `HOST`, or to a bench on this machine")
	flags.StringSliceVar(&agent.Variables, "allow-env", nil,
		"let scenarios read the environment variable with this `NAME`")
	command.RunE = func(*cobra.Command, []string) error { return agent.Serve(command.Context()) }
	return command
}
