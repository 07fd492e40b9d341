// Package recordcmd is the record command.
package recordcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/cli/runcmd"
	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/recorder/har"
	"github.com/roomscope/roomscope/internal/recorder/infer"
	"github.com/roomscope/roomscope/internal/recorder/tape"
	"github.com/roomscope/roomscope/internal/target/project"
)

const mostPlayers = 16

// recording is the command's flags, and what it has opened.
type recording struct {
	command       *cobra.Command
	say           func(message string)
	readWhere     func() (job.Where, error)
	players, port int
	client, out   string
	hars          []string
	force, bot    bool

	where job.Where
	// theatre is nil if there is no game to play, which only an export can do without.
	theatre *job.Theatre
}

// New returns the command.
func New() *cobra.Command {
	command := &cobra.Command{
		Use:   "record",
		Short: "Play your game once in the browser, and get its scenario",
		Long: "Serves the game on loopback and prints an address for each player. Play in those tabs, then press Enter.\n" +
			"It writes a scenario, and plays that in two fresh rooms to see that it goes as the recording did.",
		Example: "  roomscope record\n  roomscope record --client http://localhost:5173 --players 4\n" +
			"  roomscope record --har host.har --har guest.har",
		Args: cobra.NoArgs,
	}
	r := &recording{command: command, say: cli.Sayer(command), players: 2}
	flags := command.Flags()
	flags.SortFlags = false
	flags.Var(cli.Whole(&r.players), "players", "how many addresses to print")
	flags.StringVar(&r.client, "client", "", "take pages and their assets from the dev server at this `URL`")
	flags.Var(cli.Whole(&r.port), "port", "the port to serve on (default 8787, or any if that is in use)")
	flags.StringArrayVar(&r.hars, "har", nil, "read a browser's export from this `FILE`; repeat it, once for each player")
	flags.StringVar(&r.out, "out", job.UsualScenarioFile, "the scenario `FILE` to write")
	flags.BoolVar(&r.force, "force", false, "replace files that are already there")
	flags.BoolVar(&r.bot, "bot", false, "write a bot that has the way in, for a game whose moves need real logic")
	r.readWhere = runcmd.AddGameFlags(command)
	command.RunE = func(*cobra.Command, []string) error { return r.run(command.Context()) }
	return command
}

func (r *recording) run(ctx context.Context) error {
	client, err := r.check()
	if err != nil {
		return err
	}
	if err := r.openGame(ctx); err != nil {
		return err
	}
	recorded := &tape.Tape{}
	if len(r.hars) > 0 {
		err = r.readExports(recorded)
	} else {
		err = r.serve(ctx, client, recorded)
	}
	if err != nil {
		return err
	}
	// Ctrl-C may have ended the recording, and only another ends the proof.
	if ctx.Err() != nil {
		cli.AwaitEchoes()
	}
	proving, stop := signal.NotifyContext(context.WithoutCancel(ctx), os.Interrupt, syscall.SIGTERM)
	defer stop()
	studied, err := infer.Study(recorded)
	if err == nil {
		err = r.finish(proving, studied)
	}
	if _, isExit := errors.AsType[cli.Exit](err); err == nil || isExit {
		return err
	}
	cli.PrintError(r.command.ErrOrStderr(), r.command.Root().Name(), err)
	return cli.ExitCouldNotRun
}

// check refuses, before anyone has played, whatever would waste the recording. It returns the URL of --client, or nil.
func (r *recording) check() (client *url.URL, err error) {
	if flag := cli.Changed(r.command, "players", "client", "port"); flag != "" && len(r.hars) > 0 {
		return nil, fmt.Errorf("%s is for a recording that is made here, so it does not go with --har", flag)
	}
	err = cmp.Or(cli.RefuseEmpty(r.command, "out", "client"), quantity.Between("players", r.players, 1, mostPlayers),
		quantity.Between("port", r.port, 0, 1<<16-1), r.checkFree(r.out))
	if err == nil && len(r.hars) > mostPlayers {
		err = fmt.Errorf("a recording has at most %d players", mostPlayers)
	}
	if err == nil && r.bot {
		err = r.checkFree(r.botFile())
	}
	if err != nil || r.client == "" {
		return nil, err
	}
	client, err = url.Parse(r.client)
	if err != nil || client.Host == "" || client.Scheme != "http" && client.Scheme != "https" {
		return nil, errors.New("--client takes a dev server's address, such as http://localhost:5173")
	}
	return client, nil
}

func (r *recording) botFile() string { return filepath.Join(filepath.Dir(r.out), "bot.ts") }

// checkFree fails on a file that is there and may not be replaced, or that could not be written.
func (r *recording) checkFree(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; name a file with --out", path)
	}
	if slices.ContainsFunc(r.hars, func(export string) bool { return isSameFile(export, path) }) {
		return fmt.Errorf("%s is the export itself; name another file with --out", path)
	}
	if _, err := os.Lstat(path); err == nil && !r.force {
		return fmt.Errorf("%s is already there; name another with --out, or replace it with --force", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	trial, err := os.CreateTemp(filepath.Dir(path), ".roomscope")
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", path, errors.Unwrap(err))
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (r *recording) openGame(ctx context.Context) (err error) {
	if r.where, err = r.readWhere(); err != nil {
		return err
	}
	if r.where.Project == nil && r.where.URL == nil {
		if _, found := project.FindNear("."); found {
			r.where.Project = &project.Options{Dir: "."}
		} else if len(r.hars) > 0 {
			return nil
		} else {
			return errors.New("there is no wrangler project here; run this in your game's folder, or give --project or --url")
		}
	}
	r.theatre, err = job.OpenTheatre(ctx, r.where, job.Hooks{Watcher: runcmd.Progress(r.command.ErrOrStderr())})
	return err
}

func (r *recording) readExports(onto *tape.Tape) error {
	for player, path := range r.hars {
		warnings, err := har.Read(path, player, onto)
		if err != nil {
			return err
		}
		for _, warning := range warnings {
			r.say(warning)
		}
	}
	return nil
}
