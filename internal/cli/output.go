package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/input/suggest"
	"github.com/roomscope/roomscope/reports"
)

// Output is the flags that say how and where a command prints.
type Output struct {
	// More holds any formats beyond those that every page has.
	More map[string]func(io.Writer) error

	command            *cobra.Command
	format, out, plots string
	json               bool
}

// AddOutputFlags gives a command --format, --json and --out. more names its further formats.
func AddOutputFlags(command *cobra.Command, more ...string) *Output {
	o := &Output{command: command}
	formats := slices.Concat([]string{"table", "markdown", "html"}, more, []string{"json"})
	command.Flags().StringVar(&o.format, "format", "table", "the `FORMAT`: "+strings.Join(formats, ", "))
	command.Flags().BoolVar(&o.json, "json", false, "the same as --format json")
	command.Flags().StringVar(&o.out, "out", "", "write to `FILE` in place of standard output")
	command.Flags().StringVar(&o.plots, "plots", "", "also write each chart into `DIR`, as SVG and PNG")
	complete := cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc("format", complete)
	return o
}

// Show writes a page, or as JSON the value that it shows.
func (o *Output) Show(page reports.Page, value any) error {
	writers := map[string]func(io.Writer) error{
		"table": page.WriteText, "markdown": page.WriteMarkdown, "html": page.WriteHTML,
		"json": func(w io.Writer) error { return WriteJSON(w, value) },
	}
	maps.Copy(writers, o.More)
	if o.json && Changed(o.command, "format") != "" && o.format != "json" {
		return errors.New("--json and --format ask for different formats; keep one")
	} else if o.json {
		o.format = "json"
	}
	write := writers[o.format]
	if write == nil {
		hint := suggest.Hint(o.format, slices.Sorted(maps.Keys(writers)))
		return fmt.Errorf("--format %q is unknown; %s", o.format, hint)
	}
	if err := WritePlots(o.command, page, o.plots); err != nil {
		return err
	}
	if o.out == "" {
		return write(o.command.OutOrStdout())
	}
	return WriteFile(o.out, write)
}

// Sayer returns a function that prints a line on the command's standard error.
func Sayer(command *cobra.Command) func(message string) {
	return func(message string) { fmt.Fprintln(command.ErrOrStderr(), format.Text(message)) }
}

// WritePlots writes a page's charts into dir, unless that is empty, and says so.
func WritePlots(command *cobra.Command, page reports.Page, dir string) error {
	if dir == "" {
		return nil
	}
	count, err := page.WritePlots(dir)
	if err == nil {
		fmt.Fprintf(command.ErrOrStderr(), "Wrote %s in %s\n", format.Plural(count, "chart"), dir)
	}
	return err
}

// WriteFile makes a file and its folder, and touches neither unless write succeeds.
// It leaves no part of a file that did not fit, which could be taken for the whole.
func WriteFile(path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
	if err != nil {
		return err
	}
	_, err = content.WriteTo(file)
	if err := errors.Join(err, file.Close()); err != nil {
		RemoveFile(path)
		return err
	}
	return nil
}

// RemoveFile removes a plain file if it can, and never a link, a device or a folder.
func RemoveFile(path string) {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		_ = os.Remove(path)
	}
}
