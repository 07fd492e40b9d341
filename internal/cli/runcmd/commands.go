package runcmd

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/job/fleet"
	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

var flagsOf = map[job.Kind]func() *runFlags{
	job.KindPlay:    playFlags,
	job.KindRates:   ratesFlags,
	job.KindSoak:    soakFlags,
	job.KindLimits:  limitsFlags,
	job.KindMeasure: measureFlags,
}

// Command returns the command that runs a kind of job.
func Command(kind job.Kind) *cobra.Command {
	f := flagsOf[kind]()
	f.command.RunE = func(_ *cobra.Command, args []string) error { return f.run(args) }
	return f.command
}

// SpecOf returns the checked spec that a job's command would play. No argument is taken for a flag.
func SpecOf(kind job.Kind, args, flags []string) (job.Spec, error) {
	f := flagsOf[kind]()
	if err := f.command.ParseFlags(flags); err != nil {
		return f.spec, cli.ExplainFlagError(f.command, err)
	}
	if err := f.complete(args); err != nil {
		return f.spec, err
	}
	return f.spec, f.spec.Check()
}

func playFlags() *runFlags {
	command := &cobra.Command{
		Use:   "play FILE|NAME",
		Short: "Play your game from a scenario file, or a built-in scenario: idle, latency or wire",
		Example: "  roomscope play roomscope.yaml --project .\n" +
			"  roomscope play roomscope.yaml --url wss://game.example\n  roomscope play latency",
		Args: cobra.MaximumNArgs(1),
	}
	f := newRunFlags(command, job.KindPlay)
	f.addCommon("the steady window (default: the scenario's own)")
	f.addSpread()
	f.addProject()
	f.addMatchTime()
	f.complete = func(args []string) error {
		name := job.UsualScenarioFile
		if len(args) > 0 {
			name = args[0]
		}
		if err := f.spec.ChooseScenario(name); err != nil {
			return err
		}
		return f.read()
	}
	return f
}

func ratesFlags() *runFlags {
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
	f.complete = func([]string) error {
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
		return f.read()
	}
	return f
}

func soakFlags() *runFlags {
	command := &cobra.Command{
		Use:   "soak",
		Short: "Leave and restart many rooms in every way, and find any that stays awake or loses data",
		Example: "  roomscope soak --duration 20s\n" +
			"  roomscope soak --duration 20s --fault leak   # see what a failure looks like",
		Args: cobra.NoArgs,
	}
	f := newRunFlags(command, job.KindSoak)
	var slack time.Duration
	command.Flags().Var(cli.Whole(&f.spec.Lanes), "lanes", "rooms at a time")
	command.Flags().Var(cli.Duration(&slack), "slack",
		"how long a room may stay awake after its last player (default: 3s for the bench, 60s deployed, "+
			"and any time that ends for a local game)")
	command.Flags().StringVar(&f.spec.Disturb, "disturb", "",
		"only disturb a local game's matches, with hibernation, restart or eviction")
	f.addCommon("how long to go on starting rooms")
	f.addSpread()
	f.addProject()
	f.addMatchTime()
	f.addScenario()
	f.complete = func([]string) error {
		if f.given("slack") != "" {
			f.spec.Linger = &slack
		}
		return f.read()
	}
	return f
}

func limitsFlags() *runFlags {
	command := &cobra.Command{
		Use:     "limits",
		Short:   "Search for the most players that a room holds",
		Example: "  roomscope limits --units 1000 --sight 100 --rate 10",
		Args:    cobra.NoArgs,
	}
	f := newRunFlags(command, job.KindLimits)
	start := job.UsualFirstPlayers
	f.addShape(&f.spec.Rows[0])
	flags := command.Flags()
	flags.Var(cli.Share(&f.spec.Share), "target", "the share of its ticks and frames that a room must keep")
	flags.Var(cli.Duration(&f.spec.MaxRoundTrip), "max-round-trip",
		"the longest p99 round trip (default: none, or 150ms for a game without ticks)")
	flags.Var(cli.Whole(&start), "start", "the number of players to start from")
	flags.Var(cli.Whole(&f.spec.MaxPlayers), "max-players", "the most players to try")
	flags.Var(cli.Whole(&f.spec.Repeat), "repeat", "rooms at the edge that must all hold")
	f.addCommon("the steady window of each room")
	f.addProject()
	f.addScenario()
	f.complete = func([]string) error {
		if flag := f.given(shapeFlags...); flag != "" && f.scenario != "" {
			return fmt.Errorf("%s describes a bench room, so it does not go with --scenario", flag)
		}
		if f.given("start") != "" {
			f.spec.FirstPlayers = &start
		}
		return f.read()
	}
	return f
}

func measureFlags() *runFlags {
	command := &cobra.Command{
		Use:   "measure",
		Short: "Find a room's limit, profile it, soak it and price it, in about two minutes",
		Long: "Sweeps the players, profiles the heaviest room, runs a short soak, prices it all " +
			"and writes one report.\n" +
			"In a folder with a wrangler file and a " + job.UsualScenarioFile +
			" it measures that game, and elsewhere the bench.",
		Example: "  roomscope measure\n  roomscope measure --scenario game.yaml --project ../game",
		Args:    cobra.NoArgs,
	}
	f := newRunFlags(command, job.KindMeasure)
	f.output.namesReport = true
	f.addShape(&f.spec.Rows[0])
	command.Flags().Var(cli.Whole(&f.spec.MaxPlayers), "max-players", "the most players to try in a room")
	f.addCommon("the steady window of each room of the sweep; the soak takes five")
	f.addProject()
	f.addMatchTime()
	f.addScenario()
	verbose := command.Flags().Bool("verbose", false, "for a game, print each step and every table, and not only the answers")
	f.complete = func([]string) error {
		f.output.brief = !*verbose
		benchFlag := cmp.Or(f.given(shapeFlags...), f.given("fault", "crowd"))
		if benchFlag != "" && f.scenario != "" {
			return fmt.Errorf("%s is for the bench, so it does not go with --scenario", benchFlag)
		}
		if err := f.read(); err != nil || benchFlag != "" {
			return err
		}
		if err := f.spec.LookForGame(); err != nil {
			return err
		}
		if _, inProject := project.FindConfig("."); inProject && !f.spec.HasScenario() && f.spec.Project == nil {
			cli.Sayer(command)("This project has no " + job.UsualScenarioFile + ", so this measures Roomscope's own " +
				"bench and not your game. To get a scenario, play your game once with: roomscope record")
		}
		return nil
	}
	return f
}

// Merge returns the merge command.
func Merge() *cobra.Command {
	command := &cobra.Command{
		Use:     "merge RUN...",
		Short:   "Join the shards of a run into the run that one machine would have made",
		Example: "  roomscope merge shards/* --out run",
		Args:    cobra.MinimumNArgs(1),
	}
	var output output
	output.addFlags(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		usual := estimator.ListPrices()
		if cli.Changed(command, "log-bytes") != "" {
			usual = pricesOf(args)
		}
		prices, err := output.readPrices(usual)
		if err != nil {
			return err
		}
		outliveReaders()
		hooks := job.Hooks{Watcher: &progress{out: command.ErrOrStderr()}, Files: &output.files}
		merger := job.NewMerger(output.dir, prices, hooks)
		return output.finish(merger.MergeSaved(command.Context(), args))
	}
	return command
}

// pricesOf returns the prices of the first shard that opens. The merge itself reports those that do not.
func pricesOf(shards []string) estimator.Prices {
	for _, name := range shards {
		if shard, err := runs.Read(name); err == nil {
			return shard.PriceList()
		}
	}
	return estimator.ListPrices()
}

// Agent returns the agent command.
func Agent() *cobra.Command {
	command := &cobra.Command{
		Use:   "agent",
		Short: "Lend this machine to runs that are started with --agents",
		Example: "  NATS_TOKEN=… roomscope agent --nats tls://lead.example:4222 " +
			"--label weur --allow-host game.example",
		Args: cobra.NoArgs,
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
	flags.BoolVar(&agent.AllowBots, "allow-bots", false,
		"run a scenario's bots, which lets whoever can start a run execute code on this machine")
	command.RunE = func(*cobra.Command, []string) error { return agent.Serve(command.Context()) }
	return command
}
