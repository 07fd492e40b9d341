// Package roomscmd is the rooms-report command.
package roomscmd

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/analytics"
	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// New returns the command.
func New() *cobra.Command {
	command := &cobra.Command{
		Use:   "rooms-report",
		Short: "List which rooms cost what, and why; mail the monthly report",
		Long: "List which rooms cost what, and why; mail the monthly report.\n\n" +
			"Reads Cloudflare's analytics with CLOUDFLARE_API_TOKEN and CLOUDFLARE_ACCOUNT_ID, and sends mail\n" +
			"through SMTP_URL. All times are in UTC.",
		Example: "  rooms-report --worker my-game --since 7d\n  rooms-report --run RUN --out rooms.html\n" +
			"  rooms-report --collect\n  rooms-report --month last --mail-to a@example.com",
		Args: cobra.NoArgs,
	}
	o := &options{command: command, top: 30}
	o.addFlags()
	command.RunE = func(*cobra.Command, []string) error {
		if err := o.settle(time.Now().UTC().Truncate(time.Second)); err != nil {
			return err
		}
		if o.collect {
			return o.collectDays(command.Context())
		}
		return o.report(command.Context())
	}
	return command
}

func (o *options) say(line string) { cli.Sayer(o.command)(line) }

func (o *options) report(ctx context.Context) error {
	// A mistake in the mail's settings is found before minutes of queries.
	post, err := o.preparePost()
	if err != nil {
		return err
	}
	report, err := o.read(ctx)
	if err != nil {
		return err
	}
	if post == nil || cli.Changed(o.command, "format", "json", "out") != "" {
		if err := o.write(report); err != nil {
			return err
		}
	}
	if post == nil {
		return nil
	}
	return post.deliver(ctx, report)
}

func (o *options) read(ctx context.Context) (*analytics.Report, error) {
	if o.run == "" {
		return analytics.Read(ctx, o.query)
	}
	run, err := runs.Read(o.run)
	if err != nil {
		return nil, err
	}
	if o.query.Prices, err = o.prices.Or(run.PriceList()); err != nil {
		return nil, err
	}
	return analytics.FromRun(run, o.query.Prices)
}

func (o *options) collectDays(ctx context.Context) error {
	collected, err := analytics.Collect(ctx, o.query)
	if err != nil {
		return err
	}
	out := o.command.OutOrStdout()
	if o.json {
		return cli.WriteJSON(out, collected)
	}
	lines := []string{fmt.Sprintf("Added %s to %s, which had %s of this period already.",
		format.Plural(len(collected.Added), "day"), o.query.HistoryPath, format.Plural(len(collected.Kept), "day"))}
	for _, gap := range collected.Gaps {
		lines = append(lines, format.Text(gap))
	}
	_, err = fmt.Fprintln(out, strings.Join(lines, "\n"))
	return err
}
