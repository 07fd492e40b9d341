// Package runcmd holds the commands that make a run. Each turns its flags into a job.Spec, and prints what comes of it.
package runcmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/cloudflare/deploy"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/job/fleet"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/bench"
	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/scenarios"
)

// runFlags are the flags of a command that plays. Most write straight into the spec, and read adds the rest.
type runFlags struct {
	command *cobra.Command
	spec    job.Spec
	output  output
	// complete finishes the spec once the flags are parsed: it does the command's own part, and calls read.
	complete func(args []string) error

	duration     time.Duration
	crowd        string
	url, worker  string
	cloudflare   bool
	deployment   job.Deployment
	maxFreeShare float64

	scenario      string
	project       project.Options
	vars, defines []string
	trace         bool

	shard, startAt, label string
	coordinator           fleet.Coordinator
}

// newRunFlags adds no flag yet, since help lists them in the order in which they are added.
func newRunFlags(command *cobra.Command, kind job.Kind) *runFlags {
	command.Flags().SortFlags = false
	return &runFlags{command: command, spec: job.New(kind)}
}

// addCommon adds the flags of every command that plays.
func (f *runFlags) addCommon(durationHelp string) {
	if f.spec.Duration != nil {
		f.duration = *f.spec.Duration
	}
	f.deployment.MaxCostUSD = job.UsualMaxCostUSD
	f.maxFreeShare = target.UsualFreeShare
	flags := f.command.Flags()
	flags.Var(cli.Duration(&f.duration), "duration", durationHelp)
	flags.BoolVar(&f.cloudflare, "cloudflare", false,
		"deploy the bench to Cloudflare for this run, and delete it afterwards")
	flags.Var(cli.Number(&f.deployment.MaxCostUSD), "max-cost",
		"with --cloudflare, refuse a run that could cost more dollars than this")
	flags.BoolVar(&f.spec.Allowance.Paid, "paid", false,
		"the Cloudflare account is on Workers Paid, so the Free plan's daily limits do not apply")
	flags.Var(cli.Number(&f.maxFreeShare), "max-free-share",
		"on Cloudflare, refuse a run that could use more than this share of the Free plan's day")
	flags.StringVar(&f.deployment.Name, "bench-name", "",
		"with --cloudflare, the bench's `NAME`, which begins with "+deploy.Prefix)
	flags.StringVar(&f.url, "url", "",
		"play rooms that already run at this `URL`; a bench's key comes from "+target.KeyVariable)
	flags.StringVar(&f.worker, "worker", "",
		"read usage and profiles from the Worker with this `NAME`; a kept bench needs no --url")
	flags.StringVar(&f.spec.Fault, "fault", "",
		"make the bench misbehave in the way with this `NAME`: "+strings.Join(bench.Faults, ", "))
	flags.StringVar(&f.crowd, "crowd", "",
		"give the bench's players groups (bad links, versions, churn) and a joinRate, from a `FILE` or JSON text")
	flags.StringVar(&f.spec.Profile, "profile", "", "take a profile of this `KIND`, cpu or heap, in each steady window")
	flags.StringArrayVar(&f.spec.Budgets, "budget", nil,
		"hold a figure of each result to a `BOUND`, such as 'commandMs.p99 < 150'")
	flags.StringSliceVar(&f.spec.LocalAddresses, "local-addr", nil,
		"connect from each `IP` of this machine in turn, which lifts the limit on ports")
	flags.Uint64Var(&f.spec.Seed, "seed", f.spec.Seed, "the seed `N` of every random choice in the plan")
	f.output.addFlags(f.command)
}

// addSpread adds the flags that share the rooms among machines.
func (f *runFlags) addSpread() {
	f.coordinator.Wait = time.Minute
	server := &f.coordinator.Server
	flags := f.command.Flags()
	flags.StringVar(&f.shard, "shard", "",
		"play only share `I/N` of the rooms, with I from 1; join the runs with merge")
	flags.StringVar(&f.startAt, "start-at", "", "wait until `TIME`, as RFC 3339 or Unix seconds, to line shards up")
	flags.StringVar(&f.label, "label", "",
		"a `NAME` for this shard, such as its region, by which merged results are grouped")
	flags.Var(cli.Whole(&f.coordinator.Agents), "agents", "hand the rooms to this many agents, and play none here")
	flags.Var(cli.Duration(&f.coordinator.Wait), "agent-wait", "how long agents have to turn up")
	flags.StringVar(&server.URL, "nats", "", "use the NATS server at `URL`, in place of an embedded one")
	flags.StringVar(&server.Listen, "nats-listen", "127.0.0.1:4222", "the `ADDRESS` of the embedded NATS server")
	flags.StringVar(&server.CertFile, "nats-cert", "", "its TLS certificate `FILE`")
	flags.StringVar(&server.KeyFile, "nats-key", "", "its TLS key `FILE`")
	flags.BoolVar(&server.NoTLS, "nats-no-tls", false, "waive TLS for a NATS server that is not on loopback")
}

// AddGameFlags gives another command the flags that say where a user's game is, and returns what reads them.
func AddGameFlags(command *cobra.Command) func() (job.Where, error) {
	f := &runFlags{command: command}
	f.addProjectOptions()
	command.Flags().StringVar(&f.url, "url", "", "use the game that already runs at this `URL`")
	return func() (job.Where, error) {
		err := cmp.Or(f.readWhere(), f.readProject())
		return f.spec.Where, err
	}
}

// addProject adds the flags for playing a user's game.
func (f *runFlags) addProject() {
	f.addProjectOptions()
	f.command.Flags().BoolVar(&f.trace, "trace", false,
		"print the first player's conversation, and any player's faults, on standard error")
}

func (f *runFlags) addProjectOptions() {
	flags := f.command.Flags()
	flags.StringVar(&f.project.Dir, "project", "", "run the wrangler project in `DIR`, unchanged, on a local workerd")
	flags.Var(configFlag{&f.project}, "config",
		"the project's wrangler `FILE`; repeat it for several Workers, the one that players reach first")
	flags.StringVar(&f.project.Env, "env", "", "the project's wrangler environment `NAME`")
	flags.StringArrayVar(&f.vars, "var", nil, "set a variable of the project, as `NAME=VALUE`")
	flags.StringArrayVar(&f.defines, "define", nil, "replace a name while bundling, as `NAME=CODE`")
	flags.BoolVar(&f.project.AllowOutbound, "allow-outbound", false,
		"let the project's Worker make requests to other hosts")
}

// addMatchTime adds the flag of the commands that play whole matches.
func (f *runFlags) addMatchTime() {
	f.command.Flags().Var(cli.Duration(&f.spec.MatchTime), "match-time",
		"the most real time for the whole matches, which show Cloudflare's limits and price the month; 0 plays none")
}

// configFlag is --config, which may be repeated.
type configFlag struct{ options *project.Options }

func (c configFlag) String() string { return c.options.Config }
func (c configFlag) Type() string   { return "string" }

func (c configFlag) Set(path string) error {
	if c.options.Config == "" {
		c.options.Config = path
	} else {
		c.options.OtherConfigs = append(c.options.OtherConfigs, path)
	}
	return nil
}

// addScenario adds --scenario, for a command that otherwise plays the bench.
func (f *runFlags) addScenario() {
	f.command.Flags().StringVar(&f.scenario, "scenario", "",
		"play your own game, as the scenario `FILE` describes it, in place of the bench")
}

// shapeFlags names the flags that addShape adds.
var shapeFlags = []string{"units", "sight", "rate", "cps", "binary", "deflate"}

// addShape adds the flags that describe a bench room, apart from its players.
func (f *runFlags) addShape(row *scenarios.Row) {
	flags := f.command.Flags()
	flags.Var(cli.Whole(&row.Units), "units", "units that move on every tick")
	flags.Var(cli.Whole(&row.Sight), "sight", "how far a player sees on the 1000×1000 field; 0 is everything")
	flags.Var(cli.Number(&row.Rate), "rate", "ticks a second")
	flags.Var(cli.Number(&row.CPS), "cps", "commands a second, over all players")
	flags.BoolVar(&row.Binary, "binary", false, "ask for binary patches")
	flags.BoolVar(row.Deflate, "deflate", true, "offer permessage-deflate; turn it off with --deflate=false")
}

// given returns the first of the named flags that was given, or "".
func (f *runFlags) given(names ...string) string { return cli.Changed(f.command, names...) }

// read puts into the spec the flags that do not write there themselves, and the files that they name.
func (f *runFlags) read() error {
	if f.given("duration") != "" {
		f.spec.Duration = &f.duration
	}
	f.spec.Out = f.output.dir
	var err error
	f.spec.Prices, err = f.output.readPrices(estimator.ListPrices())
	return cmp.Or(f.readPlayers(), f.readWhere(), f.readProject(), f.readSpread(), err)
}

func (f *runFlags) readPlayers() error {
	if f.crowd != "" {
		crowd, err := scenarios.ReadCrowd(f.crowd)
		if err != nil {
			return err
		}
		f.spec.SetCrowd(crowd)
	}
	if f.scenario == "" {
		return nil
	}
	return f.spec.ReadScenario(f.scenario)
}

func (f *runFlags) readWhere() error {
	if f.given("url") != "" {
		f.spec.URL = &f.url
	}
	if f.given("worker") != "" {
		f.spec.Worker = &f.worker
	}
	if f.cloudflare {
		f.spec.Cloudflare = &f.deployment
	} else if flag := f.given("max-cost", "bench-name"); flag != "" {
		return fmt.Errorf("%s needs --cloudflare", flag)
	}
	return f.readAllowance()
}

func (f *runFlags) readAllowance() error {
	flag := f.given("max-free-share", "paid")
	switch {
	case flag != "" && !f.cloudflare && f.given("url", "worker") == "":
		return fmt.Errorf("%s needs --cloudflare, --worker or --url", flag)
	case f.given("max-free-share") == "":
		return nil
	case !(f.maxFreeShare > 0):
		return errors.New("--max-free-share must be over 0; 0.8 is 80% of the Free plan's day")
	}
	f.spec.Allowance.MaxFreeShare = f.maxFreeShare
	return nil
}

func (f *runFlags) readProject() error {
	if f.given("project", "config", "env", "var", "define", "allow-outbound") == "" {
		return nil
	}
	var varsErr, definesErr error
	f.project.Vars, varsErr = pairs("--var", f.vars)
	f.project.Defines, definesErr = pairs("--define", f.defines)
	f.spec.Project = &f.project
	return cmp.Or(varsErr, definesErr)
}

// pairs reads NAME=VALUE, and also wrangler's NAME:VALUE.
func pairs(flag string, texts []string) (map[string]string, error) {
	values := map[string]string{}
	for _, text := range texts {
		at := strings.IndexAny(text, "=:")
		if at < 1 {
			return nil, fmt.Errorf("%s takes NAME=VALUE", flag)
		}
		values[text[:at]] = text[at+1:]
	}
	return values, nil
}

// readSpread refuses flags that would be ignored, which would have this machine play all of the load.
func (f *runFlags) readSpread() error {
	coordinating := f.given("nats", "nats-listen", "nats-cert", "nats-key", "nats-no-tls", "agent-wait")
	switch {
	case f.given("shard") != "" && f.shard == "":
		return errors.New("--shard is empty; write I/N, such as 2/4")
	case f.given("start-at") != "" && f.startAt == "":
		return errors.New("--start-at is empty; write a time like 2026-12-25T12:00:00Z")
	case coordinating != "" && f.given("agents") == "":
		return fmt.Errorf("%s needs --agents", coordinating)
	case f.given("label") != "" && f.given("shard", "agents") == "":
		return errors.New("--label names a shard, so it needs --shard")
	case f.given("agents") != "" && f.given("label", "trace") != "":
		return fleet.NotForAgents(f.given("label", "trace"))
	}
	var shardErr, startErr error
	if f.shard != "" {
		f.spec.Shard, shardErr = job.ParseShard(f.shard, f.label)
	}
	if f.startAt != "" {
		f.spec.StartAt, startErr = job.ParseStart(f.startAt)
	}
	return cmp.Or(shardErr, startErr)
}

// run plays the spec, here or on agents, prints the run, and returns its exit code as an error.
func (f *runFlags) run(args []string) error {
	if err := f.complete(args); err != nil {
		return err
	}
	if f.trace && !f.spec.HasScenario() {
		return job.NeedsScenario(cmp.Or(f.spec.ProjectFlag(), "--trace"))
	}
	console := Console{Out: f.command.ErrOrStderr(), trace: f.trace, files: &f.output.files}
	console.brief = f.output.brief && f.spec.HasScenario() && !f.trace
	if f.given("agents") != "" {
		console.coordinator = &f.coordinator
	}
	saved, err := console.Run(f.command.Context(), f.spec)
	return f.output.finish(saved, err)
}
