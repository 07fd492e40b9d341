// Package initcmd is the init command.
package initcmd

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/scenarios"
)

//go:embed roomscope.yaml
var starter []byte

var (
	//go:embed bot/roomscope.yaml
	botScenario []byte
	//go:embed bot/bot.ts
	starterBot []byte
	// BotTypes declares a bot's player.
	//
	//go:embed bot/roomscope.d.ts
	BotTypes []byte
)

// New returns the command.
func New() *cobra.Command {
	command := &cobra.Command{
		Use:     "init [DIR]",
		Short:   "Write a commented scenario file, and its schema for editors",
		Example: "  roomscope init && roomscope play roomscope.yaml --project . --trace",
		Args:    cobra.MaximumNArgs(1),
	}
	withCI := command.Flags().Bool("ci", false,
		"also write three GitHub workflows: for pull requests, for Cloudflare, and for the monthly report")
	action := command.Flags().String("from", "",
		"with --ci, the `OWNER/REPOSITORY@COMMIT` on GitHub from which the workflows take Roomscope")
	withBot := command.Flags().Bool("bot", false,
		"write a commented bot in TypeScript with its type declarations, for a game that steps cannot play")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if command.Flags().Changed("from") {
			if !*withCI {
				return errors.New("--from is for the workflows, so it needs --ci")
			}
			if err := checkAction(*action); err != nil {
				return err
			}
		}
		dir := append(args, ".")[0]
		out := command.OutOrStdout()
		var err error
		if *withBot {
			err = createBot(out, dir)
		} else {
			err = create(out, filepath.Join(dir, "roomscope.yaml"), starter)
		}
		hadScenario := errors.Is(err, errExists)
		if *withCI && (err == nil || hadScenario) {
			err = createWorkflows(out, dir, *action)
		}
		if err != nil {
			return err
		}
		// The schema is ours and not the user's, so a newer one replaces it.
		if err := os.WriteFile(filepath.Join(dir, "roomscope.schema.json"), scenarios.Schema(), 0o644); err != nil {
			return err
		}
		if hadScenario {
			return nil
		}
		_, err = fmt.Fprintf(out, "Set %s path and messages, then run: roomscope play roomscope.yaml --project . --trace\n",
			format.Either(*withBot, "the bot's", "the scenario's"))
		return err
	}
	return command
}

func createBot(out io.Writer, dir string) error {
	botErr := create(out, filepath.Join(dir, "bot.ts"), starterBot)
	// The declarations are ours and not the user's, so newer ones replace them.
	if err := errors.Join(botErr, os.WriteFile(filepath.Join(dir, "roomscope.d.ts"), BotTypes, 0o644)); err != nil {
		return err
	}
	scenario := filepath.Join(dir, "roomscope.yaml")
	err := create(out, scenario, botScenario)
	if errors.Is(err, errExists) {
		_, err = fmt.Fprintln(out, scenario, "was left as it is. Put bot: bot.ts in place of its path, steps and rules.")
	}
	return err
}

var errExists = errors.New("is already there, and was left as it is; move it away to get a new one")

// create never replaces a file.
func create(out io.Writer, path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s %w", path, errExists)
	} else if err != nil {
		return err
	}
	_, err = file.Write(content)
	err = errors.Join(err, file.Close())
	if err == nil {
		fmt.Fprintln(out, "Wrote", path)
	}
	return err
}
