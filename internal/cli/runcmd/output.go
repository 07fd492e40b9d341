package runcmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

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
	command                   *cobra.Command
	dir, prices, junit, plots string
	json                      bool
	// namesReport ends the printed run with the path of its HTML report.
	namesReport bool
}

func (o *output) addFlags(command *cobra.Command) {
	o.command = command
	flags := command.Flags()
	flags.StringVar(&o.dir, "out", "", "save the run in `DIR` (default: a new folder in .roomscope/runs)")
	flags.BoolVar(&o.json, "json", false, "print run.json, and nothing else, on standard output")
	flags.StringVar(&o.junit, "junit", "", "write the outcome as JUnit XML to `FILE`")
	flags.StringVar(&o.plots, "plots", "", "also write each chart into `DIR`, as SVG and PNG")
	cli.AddPricesFlag(command, &o.prices)
}

// readPrices returns nil unless --prices names a file.
func (o *output) readPrices() (*estimator.Prices, error) {
	if o.prices == "" {
		return nil, nil
	}
	prices, err := cli.ReadPrices(o.prices)
	return &prices, err
}

// finish shows the run, if there is one. It returns the error that came with it, or else its exit code.
func (o *output) finish(saved *job.Saved, err error) error {
	if saved == nil {
		return err
	}
	if err := errors.Join(err, o.show(saved)); err != nil {
		return err
	}
	return cli.ExitFor(saved.Run.Verdict)
}

// show writes a finished run everywhere that it was asked for.
func (o *output) show(saved *job.Saved) error {
	annotate(o.command.ErrOrStderr(), saved.Run.Findings)
	page := cli.RunPage(saved.Dir, saved.Run)
	report := cli.ReportFile(saved.Dir)
	err := errors.Join(cli.WriteFile(report, page.WriteHTML), cli.WritePlots(o.command, page, o.plots))
	if o.junit != "" {
		junit := func(w io.Writer) error { return reports.JUnit(w, saved.Run) }
		err = errors.Join(err, cli.WriteFile(o.junit, junit))
	}
	out := o.command.OutOrStdout()
	if o.json {
		return errors.Join(err, saved.Run.Encode(out))
	}
	err = errors.Join(err, page.WriteText(out))
	if o.namesReport {
		fmt.Fprintln(out, "The report is", report)
	}
	return err
}

// annotate shows findings on a GitHub Actions job's page, which takes ten of each level.
func annotate(w io.Writer, findings []runs.Finding) {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return
	}
	for _, finding := range findings[:min(len(findings), 20)] {
		level := format.Either(finding.Severity == runs.SeverityWarning, "warning", "error")
		message := strings.ReplaceAll(format.Text(finding.Message), "%", "%25")
		fmt.Fprintf(w, "::%s title=Roomscope %s::%s\n", level, finding.Code, message)
	}
}
