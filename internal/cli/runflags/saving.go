package runflags

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/judge/budget"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/reports"
	"github.com/roomscope/roomscope/runs"
)

// Saving is the flags of every command that makes a run.
type Saving struct {
	command                   *cobra.Command
	out, prices, junit, plots string
	json                      bool
}

// AddSaving gives a command those flags.
func AddSaving(command *cobra.Command) *Saving {
	s, flags := &Saving{command: command}, command.Flags()
	flags.StringVar(&s.out, "out", "", "save the run in `DIR` (default: a new folder in .roomscope/runs)")
	flags.BoolVar(&s.json, "json", false, "print run.json, and nothing else, on standard output")
	flags.StringVar(&s.junit, "junit", "", "write the outcome as JUnit XML to `FILE`")
	flags.StringVar(&s.plots, "plots", "", "also write each chart into `DIR`, as SVG and PNG")
	cli.AddPricesFlag(command, &s.prices)
	return s
}

// Dir is the folder for a merged run.
func (s *Saving) Dir() string {
	if s.out != "" {
		return s.out
	}
	return filepath.Join(record.RunsDir, fmt.Sprintf("%s-merged-%d", time.Now().UTC().Format("20060102-150405"), os.Getpid()))
}

// Merge joins shards, judges them once, saves and prints the run, and returns its exit code as an error.
func (s *Saving) Merge(dir string, shards []*runs.Run, problems []string) error {
	var prices *estimator.Prices
	if s.prices != "" {
		read, err := cli.ReadPrices(s.prices)
		if err != nil {
			return err
		}
		prices = &read
	}
	run, err := record.Merge(shards, prices)
	if err != nil {
		return err
	}
	for _, problem := range problems {
		run.Findings = append(run.Findings, runs.Finding{Code: "agent-failed", Severity: runs.SeverityInconclusive, Message: problem})
	}
	if err := budget.Apply(run); err != nil {
		return err
	}
	if run.Verdict = runs.Judge(run.Findings); s.command.Context().Err() != nil {
		run.Verdict = runs.Interrupted
	}
	if err := runs.Write(dir, run); err != nil {
		return err
	}
	fmt.Fprintln(s.command.ErrOrStderr(), "Saved in", dir)
	if err := s.show(run, dir); err != nil {
		return err
	}
	return cli.ExitFor(run.Verdict)
}

// show writes a finished run everywhere that it was asked for.
func (s *Saving) show(run *runs.Run, dir string) error {
	annotate(s.command.ErrOrStderr(), run.Findings)
	page, report, out := cli.RunPage(dir, run), filepath.Join(dir, "report.html"), s.command.OutOrStdout()
	err := errors.Join(cli.WriteFile(report, page.WriteHTML), cli.WritePlots(s.command, page, s.plots))
	if s.junit != "" {
		err = errors.Join(err, cli.WriteFile(s.junit, func(w io.Writer) error { return reports.JUnit(w, run) }))
	}
	if s.json {
		return errors.Join(err, run.Encode(out))
	}
	err = errors.Join(err, page.WriteText(out))
	if s.command.Name() == "measure" {
		fmt.Fprintln(out, "The report is", report)
	}
	return err
}
