package analytics

import (
	"context"
	"errors"
	"fmt"

	"github.com/roomscope/roomscope/internal/cloudflare"
)

// Read reports on every room of the query's period, from Cloudflare and from the history.
// It fails if nothing at all is known of the period, and may wait minutes for Cloudflare's rate limit.
func Read(ctx context.Context, query Query) (*Report, error) {
	client, err := cloudflare.FromEnv()
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return read(ctx, client, query)
}

func read(ctx context.Context, client *cloudflare.Client, query Query) (_ *Report, err error) {
	if query.Since.IsZero() {
		return nil, errors.New("the period has no start; set Since")
	}
	if query, err = query.complete(); err != nil {
		return nil, err
	}
	archive, err := openArchive(query, client.Fingerprint())
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, archive.close()) }()
	source, err := connect(ctx, client, query)
	if err != nil {
		return nil, err
	}
	if source.unknownWorker != nil {
		// A deleted Worker lives on only in the history.
		source.kept.since = source.kept.until
	}
	ledger := newLedger(query)
	if err := ledger.fill(ctx, source, archive); err != nil {
		return nil, err
	}
	if source.unknownWorker != nil && len(ledger.rooms) == 0 {
		return nil, source.unknownWorker
	}
	if len(ledger.days) == 0 {
		return nil, fmt.Errorf("nothing is known of %s to %s: that is past Cloudflare's retention, which reaches back to %s, and not in the history; "+
			"run rooms-report --collect daily to keep such days", moment(query.Since), moment(query.Until), moment(source.kept.since))
	}
	report := ledger.report()
	if err := (trends{query, ledger.days, archive}).addTo(report); err != nil {
		return nil, err
	}
	lacks := (*gaps)(&report.Gaps)
	lacks.addPeriod(ledger)
	lacks.addMeters(ledger)
	lacks.addRooms(ledger)
	lacks.addSource(source)
	report.keepDearestFindings()
	return report, nil
}

// fill takes each day from one place. A final day in the history comes first, since it also has the Workers deleted since.
func (l *ledger) fill(ctx context.Context, source *live, archive *archive) error {
	isArchived := func(day period) bool {
		entry, held := archive.entries[day.since]
		return held && day.isWholeDay() && (entry.Final || day.since.Before(source.kept.since))
	}
	for days := (period{l.query.Since, l.query.Until}).days(); len(days) > 0 && ctx.Err() == nil; {
		if isArchived(days[0]) {
			day, err := archive.load(days[0].since)
			if err != nil {
				return err
			}
			l.add(day, days[0])
			days = days[1:]
			continue
		}
		count := 1
		for count < len(days) && !isArchived(days[count]) {
			count++
		}
		if err := source.read(ctx, period{days[0].since, days[count-1].until}, func(day *liveDay) (err error) {
			if day.covered.isWholeDay() {
				if day.Day, err = archive.loadIfFuller(day.Day); err != nil {
					return err
				}
			}
			l.add(day.Day, day.covered)
			return nil
		}); err != nil {
			return err
		}
		days = days[count:]
	}
	return ctx.Err()
}
