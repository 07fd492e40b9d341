package runcmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/reports"
	"github.com/roomscope/roomscope/runs"
)

// output is the flags that say how a run is priced, saved and printed.
type output struct {
	command *cobra.Command
	dir     string
	prices  cli.PriceFlags
	files   files
	json    bool
	// namesReport ends the printed run with the path of its HTML report.
	namesReport bool
	// brief prints only the card of a run that has one.
	brief bool
}

func (o *output) addFlags(command *cobra.Command) {
	o.command = command
	flags := command.Flags()
	flags.StringVar(&o.dir, "out", "", "save the run in `DIR` (default: a new folder in .roomscope/runs)")
	flags.BoolVar(&o.json, "json", false, "print run.json, and nothing else, on standard output")
	flags.StringVar(&o.files.junit, "junit", "", "write the outcome as JUnit XML to `FILE`")
	flags.StringVar(&o.files.plots, "plots", "", "also write each chart into `DIR`, as SVG and PNG")
	o.prices.Add(command)
}

// readPrices returns nil unless a flag changes the usual prices.
func (o *output) readPrices(usual estimator.Prices) (*estimator.Prices, error) {
	if !o.prices.Given() {
		return nil, nil
	}
	prices, err := o.prices.Or(usual)
	return &prices, err
}

// finish prints the run, if there is one, and any error that came with it. The verdict then gives the exit code,
// except that a pass with an error is never 0.
func (o *output) finish(saved *job.Saved, err error) error {
	if saved == nil {
		return err
	}
	exit := cli.ExitFor(saved.Run.Verdict)
	err = errors.Join(err, o.print(saved, err == nil))
	if err == nil {
		return exit
	}
	cli.PrintError(o.command.ErrOrStderr(), o.command.Root().Name(), err)
	if exit == nil {
		return cli.ExitCouldNotRun
	}
	return exit
}

// print shows a finished run. It names the files only if they are sure to have been written.
func (o *output) print(saved *job.Saved, written bool) error {
	annotate(o.command.ErrOrStderr(), saved.Run.Findings)
	if written && o.files.plots != "" {
		cli.Sayer(o.command)(fmt.Sprintf("Wrote %s in %s", format.Plural(o.files.charts, "chart"), o.files.plots))
	}
	out := o.command.OutOrStdout()
	page := reports.Run(saved.Run)
	isBrief := o.brief && page.HasCard()
	write := page.WriteText
	if isBrief {
		write = page.WriteCard
	}
	if o.json {
		write = saved.Run.Encode
	}
	// A reader such as head has what it wanted.
	if err := write(out); err != nil && !errors.Is(err, syscall.EPIPE) {
		return fmt.Errorf("cannot print the run: %w; see it with: roomscope report %s", err, saved.Dir)
	}
	if written && o.namesReport && !o.json {
		fmt.Fprintln(out, "The report is", cli.ReportFile(saved.Dir))
		if isBrief {
			fmt.Fprintln(out, "For all of it here: roomscope report", shellescape.Quote(saved.Dir))
		}
	}
	return nil
}

// outliveReaders makes a write to a closed pipe, as after "| head", an error in place of the program's death.
// The signal is caught and not ignored, since child processes would inherit that.
func outliveReaders() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// annotate shows findings on a GitHub Actions job's page.
func annotate(w io.Writer, findings []runs.Finding) {
	var annotations []cli.Annotation
	for _, finding := range findings {
		level := format.Either(finding.Severity == runs.SeverityWarning, "warning", "error")
		title := "Roomscope " + finding.Code
		annotations = append(annotations, cli.Annotation{Level: level, Title: title, Message: finding.Message})
	}
	cli.Annotate(w, annotations)
}
