package roomscmd

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/analytics"
	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/input/suggest"
)

type options struct {
	command *cobra.Command
	query   analytics.Query
	top     int
	prices  cli.PriceFlags

	since, until, month, run, format, out string
	mailTo                                []string
	mailFrom, eml                         string
	json, collect, resend                 bool
}

var (
	formats           = []string{"table", "json", "csv", "focus", "markdown", "html"}
	formatOfExtension = map[string]string{".json": "json", ".csv": "csv", ".md": "markdown", ".html": "html"}
)

func (o *options) addFlags() {
	flags := o.command.Flags()
	q := &o.query
	flags.SortFlags = false
	flags.StringVar(&q.Worker, "worker", "", "report on the Worker of this `NAME` (default: the whole account)")
	flags.StringSliceVar(&q.Namespaces, "namespace", nil, "report on the namespace with this `ID`; may be repeated")
	flags.StringVar(&o.since, "since", "", "start at this `TIME`: 30m, 6h or 7d ago, or a date (default 24h)")
	flags.StringVar(&o.until, "until", "", "end just before this `TIME` (default: now)")
	flags.StringVar(&o.month, "month", "", "report on a `MONTH`: YYYY-MM or last")
	flags.StringVar(&o.run, "run", "", "report on a saved `RUN`, which needs no account")
	flags.StringArrayVar(&q.Expected, "expected", nil,
		"the `NAME` of a class or room, or an object id, that has no connections by design; may be repeated")
	o.prices.Add(o.command)
	flags.Var(cli.Whole(&o.top), "top", "how many rooms to list; CSV always has them all")
	flags.StringVar(&o.format, "format", "",
		"the `FORMAT`: "+strings.Join(formats, ", ")+" (default: table, or as --out ends)")
	flags.BoolVar(&o.json, "json", false, "the same as --format json")
	flags.StringVar(&o.out, "out", "", "write the report to a `FILE`")
	flags.BoolVar(&o.collect, "collect", false, "add whole days to the history, and print no report")
	flags.StringVar(&q.HistoryPath, "db", filepath.Join(".roomscope", "history.db"),
		"the `FILE` that holds the history and the record of sends")
	flags.StringArrayVar(&o.mailTo, "mail-to", nil, "mail the report to an `ADDRESS` through SMTP_URL; may be repeated")
	flags.StringVar(&o.mailFrom, "mail-from", "",
		"the sender's `ADDRESS` (default: the SMTP user, or else the first recipient)")
	flags.StringVar(&o.eml, "eml", "", "write the mail to a `FILE` and send nothing")
	flags.BoolVar(&o.resend, "resend", false, "mail even those who have had this period's report")
}

// settle checks the flags, and fills in what follows from them.
func (o *options) settle(now time.Time) (err error) {
	if err := cmp.Or(o.checkNotEmpty(), o.checkCombination(), o.settleFormat(), o.settlePeriod(now)); err != nil {
		return err
	}
	if o.top < 0 {
		return fmt.Errorf("--top is %d; it must be 0 or more", o.top)
	}
	o.query.Progress = o.say
	o.query.Prices, err = o.prices.Or(estimator.ListPrices())
	return err
}

// checkNotEmpty keeps a script's unset variable from quietly widening the report.
func (o *options) checkNotEmpty() error {
	for _, name := range []string{"worker", "namespace", "since", "until", "month", "run", "db", "out", "eml"} {
		if flag := o.command.Flag(name); flag.Changed && strings.Trim(flag.Value.String(), "[] ") == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
}

func (o *options) checkCombination() error {
	for _, rule := range []struct {
		flag     string
		excludes []string
	}{
		{"run", []string{"worker", "namespace", "since", "until", "month", "expected", "collect"}},
		{"month", []string{"since", "until"}},
		{"collect", []string{
			"top", "format", "out", "expected", "prices", "log-bytes", "mail-to", "mail-from", "eml", "resend",
		}},
		{"eml", []string{"resend"}},
	} {
		if other := cli.Changed(o.command, rule.excludes...); other != "" && o.command.Flags().Changed(rule.flag) {
			return fmt.Errorf("%s does not go with --%s", other, rule.flag)
		}
	}
	switch {
	case o.resend && len(o.mailTo) == 0:
		return errors.New("--resend needs --mail-to")
	case o.mailFrom != "" && len(o.mailTo) == 0 && o.eml == "":
		return errors.New("--mail-from needs --mail-to or --eml")
	}
	return nil
}

func (o *options) settleFormat() error {
	if o.json {
		if o.format != "" && o.format != "json" {
			return fmt.Errorf("--json does not go with --format %s", o.format)
		}
		o.format = "json"
	}
	o.format = cmp.Or(o.format, formatOfExtension[strings.ToLower(filepath.Ext(o.out))], "table")
	if !slices.Contains(formats, o.format) {
		return fmt.Errorf("--format %q is unknown; %s", o.format, suggest.Hint(o.format, formats))
	}
	return nil
}
