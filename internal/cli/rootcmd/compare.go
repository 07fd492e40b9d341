package rootcmd

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/reports"
	"github.com/roomscope/roomscope/runs"
)

func newCompare() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Show what changed between two runs, in speed and in money",
		Example: "  roomscope compare base head --format markdown --fail-on 20usd --fail-on 25%\n" +
			"  roomscope compare local deployed    # the local meter beside Cloudflare's count",
		Args: cobra.ExactArgs(2),
	}
	output := cli.AddOutputFlags(command)
	failOn := command.Flags().StringArray("fail-on", nil,
		"exit 1 past this `RISE`: 20usd on the monthly bill, or 25% on the list cost, a timing or a share of failures")
	sourceDir := command.Flags().String("source-dir", "",
		"the project's `DIR` within its repository, for the annotations of lines on GitHub")
	command.RunE = func(_ *cobra.Command, args []string) error {
		gates, gatesErr := parseGates(*failOn)
		before, beforeErr := runs.Read(args[0])
		after, afterErr := runs.Read(args[1])
		if err := cmp.Or(gatesErr, beforeErr, afterErr); err != nil {
			return err
		}
		comparison, err := runs.Compare(before, after)
		if err != nil {
			return err
		}
		cli.Annotate(command.ErrOrStderr(), annotationsOf(comparison, *sourceDir))
		verdict, sentence := judge(gates, comparison)
		err = output.Show(reports.Comparison(comparison, sentence), struct {
			Verdict runs.Verdict `json:"verdict"`
			runs.Comparison
		}{verdict, comparison})
		return cmp.Or(err, cli.ExitFor(verdict))
	}
	return command
}

// annotationsOf marks each line that moved, where the new run's source has it.
func annotationsOf(comparison runs.Comparison, sourceDir string) (annotations []cli.Annotation) {
	for _, result := range comparison.Results {
		if result.Money == nil {
			continue
		}
		for _, line := range result.Money.Lines {
			if line.Gone {
				continue
			}
			rose := line.ListChangeUSD > 0
			annotation := cli.Annotation{
				Level: format.Either(rose, "warning", "notice"),
				Title: "Roomscope: " + line.Meter.Label() + format.Either(rose, " rose", " fell"),
				Message: fmt.Sprintf("%s, for %s, went from %s to %s a month. At list price that is %s %s.",
					line.What, line.Cause, format.USD(line.OldMonthlyUSD), format.USD(line.NewMonthlyUSD),
					format.USD(math.Abs(line.ListChangeUSD)), format.Either(rose, "more", "less")),
			}
			if line.File != "" {
				annotation.File = path.Join(filepath.ToSlash(sourceDir), line.File)
				annotation.Line = line.Line
			}
			annotations = append(annotations, annotation)
		}
	}
	return annotations
}

type gate struct {
	limit   float64
	percent bool
}

func parseGates(texts []string) (gates []gate, err error) {
	for _, text := range texts {
		amount, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
		limit, err := quantity.Number(strings.TrimSuffix(strings.ToLower(strings.Trim(amount, "$")), "usd"))
		if err != nil || limit < 0 {
			return nil, fmt.Errorf("--fail-on %s is not a rise; write it like 20usd, '$20' or 25%%",
				quantity.Quote(text))
		}
		gates = append(gates, gate{limit, percent})
	}
	return gates, nil
}

func judge(gates []gate, comparison runs.Comparison) (runs.Verdict, string) {
	var broken, doubts []string
	for _, g := range gates {
		for _, result := range comparison.Results {
			failure, doubt := g.check(result, comparison.Sound)
			if failure != "" {
				broken = append(broken, failure)
			} else if doubt != "" {
				doubts = append(doubts, doubt)
			}
		}
	}
	switch {
	case len(broken) > 0:
		return runs.Fail, "FAIL: " + strings.Join(broken, "; ") + "."
	case len(doubts) > 0:
		return runs.Inconclusive, "INCONCLUSIVE: " + strings.Join(doubts, "; ") + "."
	case len(gates) > 0 && comparison.Deployed:
		return runs.Pass, "PASS: Cloudflare counted no more than the gate allows."
	case len(gates) > 0:
		return runs.Pass, "PASS: no rise is past the gate."
	}
	return runs.Pass, ""
}

func (g gate) check(result runs.ResultChange, sound bool) (failure, doubt string) {
	if result.Beside != nil {
		return g.checkMeters(result.Name, *result.Beside)
	}
	money := result.Money
	switch {
	case !g.percent && (money == nil || money.MonthlyChangeUSD == nil):
		return "", result.Name + " has no monthly bill in both runs, which takes match in the scenario"
	case !g.percent && *money.MonthlyChangeUSD > g.limit:
		return fmt.Sprintf("the month of %s rose by %s, past %s",
			result.Name, format.USD(*money.MonthlyChangeUSD), format.Price(g.limit)), ""
	case !g.percent && money.Doubt != "":
		return "", "in " + result.Name + ", " + money.Doubt
	case !g.percent:
		return "", ""
	case money != nil && (money.Percent > g.limit || money.OldUSD == 0 && money.NewUSD > 0):
		return fmt.Sprintf("the list cost of %s rose from %s to %s, past %g%%", result.Name,
			format.USD(1000*money.OldUSD), format.Thousand(money.NewUSD, format.Nouns(money.Each)), g.limit), ""
	case !sound:
		return "", "the timings of " + result.Name + " cannot be trusted"
	}
	for _, figure := range result.Figures {
		better := (figure.New > figure.Old) == figure.HigherIsBetter
		withinLimit := figure.Percent != nil && math.Abs(*figure.Percent) <= g.limit
		if better || withinLimit {
			continue
		}
		change := fmt.Sprintf("%s of %s went from %s to %s, past %g%%",
			figure.Figure, result.Name, format.Number(figure.Old), format.Number(figure.New), g.limit)
		switch figure.Verdict {
		case "worse":
			return change, ""
		case "too few samples":
			doubt = cmp.Or(doubt, change+", on too few samples to be sure: play for longer")
		}
	}
	return "", doubt
}

// checkMeters is for a local run beside a deployed one, of which only the meters are held to a gate.
func (g gate) checkMeters(name string, beside runs.Beside) (failure, doubt string) {
	switch {
	case beside.Why != "":
		return "", "in " + name + ", " + beside.Why
	case !g.percent:
		return "", "the months of a local and a deployed run are worked out differently; give --fail-on a percentage"
	}
	for _, meter := range beside.Meters {
		if meter.Percent != nil && *meter.Percent <= g.limit {
			continue
		}
		rise := fmt.Sprintf("Cloudflare counted %s %s for each %s of %s, and the local meter %s, past %g%%",
			format.Number(meter.Deployed), meter.Quantity, beside.Each, name, format.Number(meter.Local), g.limit)
		switch meter.Verdict {
		case "more":
			return rise, ""
		case "as the play differs":
			doubt = cmp.Or(doubt, rise+", but the play differs by as much")
		}
	}
	return "", doubt
}
