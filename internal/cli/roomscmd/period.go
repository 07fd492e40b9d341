package roomscmd

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/roomscope/roomscope/analytics"
	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/internal/input/quantity"
)

const day = 24 * time.Hour

func (o *options) settlePeriod(now time.Time) (err error) {
	q := &o.query
	q.Now = now
	q.Until = now
	if o.month != "" {
		q.Since, err = parseMonth(o.month, now)
		q.Until = q.Since.AddDate(0, 1, 0)
		return err
	}
	if o.until != "" {
		if q.Until, err = parseMoment("--until", o.until, now); err != nil {
			return err
		}
	}
	end := slices.MinFunc([]time.Time{q.Until, now}, time.Time.Compare)
	if o.since == "" {
		// Collecting starts as early as Cloudflare allows.
		if !o.collect {
			q.Since = end.Add(-day)
		}
		return nil
	}
	if q.Since, err = parseMoment("--since", o.since, now); err != nil {
		return err
	}
	if !q.Since.Before(end) {
		return fmt.Errorf("--since %s is not before --until, which is %s", o.since, end.Format(time.RFC3339))
	}
	return nil
}

func parseMonth(text string, now time.Time) (time.Time, error) {
	if text == "last" {
		return time.Date(now.Year(), now.Month()-1, 1, 0, 0, 0, 0, time.UTC), nil
	}
	start, err := time.Parse("2006-01", text)
	if err != nil {
		return start, fmt.Errorf("--month %s is not a month; write YYYY-MM or last", quantity.Quote(text))
	}
	if start.After(now) {
		return start, fmt.Errorf("--month %s has not begun", text)
	}
	return start, nil
}

func parseDate(text string) (time.Time, bool) {
	layouts := []string{
		time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly,
	}
	for _, layout := range layouts {
		if moment, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return moment.UTC(), true
		}
	}
	return time.Time{}, false
}

func parseMoment(flag, text string, now time.Time) (time.Time, error) {
	if moment, ok := parseDate(text); ok {
		return moment, nil
	}
	// A bare 7 would be seconds, which nobody means.
	_, notBare := strconv.ParseFloat(text, 64)
	if ago, err := quantity.Duration(text); err == nil && notBare != nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	return time.Time{}, fmt.Errorf("%s %s is not a time; write 30m, 6h, 7d, 2026-11-01 or 2026-11-01T12:00:00Z",
		flag, quantity.Quote(text))
}

// sendKey names a report in the record of sends.
// It comes from the flags, so that it holds however much data has arrived,
// and a period that moves with the clock counts by the day, or by the minute if it is shorter than one.
func (o *options) sendKey(report *analytics.Report) string {
	q := o.query
	if o.run != "" {
		return "run " + report.Since.Format(time.RFC3339Nano)
	}
	grain := day
	if q.Until.Sub(q.Since) < day {
		grain = time.Minute
	}
	bound := func(moment time.Time, fixed bool) string {
		if fixed && !moment.After(q.Now) {
			return moment.Format(time.RFC3339)
		}
		return "~" + slices.MinFunc([]time.Time{moment, q.Now}, time.Time.Compare).Truncate(grain).Format(time.RFC3339)
	}
	_, sinceFixed := parseDate(cmp.Or(o.since, o.until))
	_, untilFixed := parseDate(o.until)
	period := bound(q.Since, sinceFixed || o.month != "") + "/" + bound(q.Until, untilFixed || o.month != "")
	// Accounts may share a file.
	if client, err := cloudflare.FromEnv(); err == nil {
		period = client.Fingerprint() + " " + period
	}
	parts := slices.Concat([]string{period, q.Worker}, slices.Sorted(slices.Values(q.Namespaces)))
	return strings.TrimSpace(strings.Join(parts, " "))
}
