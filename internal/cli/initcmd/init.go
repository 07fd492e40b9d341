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

	"github.com/roomscope/roomscope/scenarios"
)

//go:embed roomscope.yaml
var starter []byte

// New returns the command.
func New() *cobra.Command {
	command := &cobra.Command{
		Use:     "init [DIR]",
		Short:   "Write a commented scenario file, and its schema for editors",
		Example: "  roomscope init && roomscope play roomscope.yaml --project . --trace",
		Args:    cobra.MaximumNArgs(1),
	}
	command.RunE = func(_ *cobra.Command, args []string) error {
		dir, out := append(args, ".")[0], command.OutOrStdout()
		if err := create(out, filepath.Join(dir, "roomscope.yaml"), starter); err != nil {
			return err
		}
		// The schema is ours and not the user's, so a newer one replaces it.
		if err := os.WriteFile(filepath.Join(dir, "roomscope.schema.json"), scenarios.Schema(), 0o644); err != nil {
			return err
		}
		_, err := fmt.Fprintln(out, "Set its path and messages, then run: roomscope play roomscope.yaml --project . --trace")
		return err
	}
	return command
}

// create never replaces a file.
func create(out io.Writer, path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is already there, and was left as it is; move it away to get a new one", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err == nil {
		fmt.Fprintln(out, "Wrote", path)
	}
	return err
}
