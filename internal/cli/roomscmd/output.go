package roomscmd

import (
	"io"
	"os"
	"strings"

	"github.com/roomscope/roomscope/analytics"
	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/reports"
)

func (o *options) write(report *analytics.Report) error {
	render := func(w io.Writer) error { return o.render(w, report) }
	if o.out == "" {
		return render(o.command.OutOrStdout())
	}
	return o.save(o.out, render)
}

func (o *options) save(path string, render func(io.Writer) error) error {
	if err := cli.WriteFile(path, render); err != nil {
		return err
	}
	o.say("Wrote " + path)
	return nil
}

func (o *options) render(w io.Writer, report *analytics.Report) error {
	switch o.format {
	case "json":
		return cli.WriteJSON(w, asJSON(report, o.top))
	case "markdown":
		return reports.Rooms(report, o.top).WriteMarkdown(w)
	case "html":
		return reports.Rooms(report, o.top).WriteHTML(w)
	case "table":
		return reports.Rooms(report, o.top).WriteText(w)
	}
	// A CSV has no place for a warning.
	for _, gap := range report.Gaps {
		o.say(gap)
	}
	if len(report.NotPriced) > 0 {
		o.say("Not priced: " + strings.Join(report.NotPriced, "; ") + ".")
	}
	if other := report.OtherProducts; other != nil && other.CostUSD > 0 && o.format == "csv" {
		o.say("The account's D1, Workers KV, R2 and Queues cost " + format.USD(other.CostUSD) +
			" at list price, and belong to no room; --format focus lists them.")
	}
	switch {
	case o.format == "csv":
		return reports.WriteRoomsCSV(w, report)
	case o.run != "":
		return reports.WriteRoomsFOCUS(w, report, "local")
	}
	return reports.WriteRoomsFOCUS(w, report, strings.TrimSpace(os.Getenv("CLOUDFLARE_ACCOUNT_ID")))
}

type jsonReport struct {
	*analytics.Report
	Top []jsonRoom `json:"top"`
}

// jsonRoom has its flags as one text, as tickflare-rooms does.
type jsonRoom struct {
	analytics.Room
	Flags string `json:"flags"`
}

func asJSON(report *analytics.Report, top int) jsonReport {
	rooms := make([]jsonRoom, min(top, len(report.Rooms)))
	for i := range rooms {
		rooms[i] = jsonRoom{report.Rooms[i], strings.Join(report.Rooms[i].Flags, "; ")}
	}
	return jsonReport{report, rooms}
}
