package analytics

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/internal/history"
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
	if len(ledger.days) == 0 && slices.ContainsFunc(period{query.Since, query.Until}.days(), archive.holds) {
		return nil, fmt.Errorf("nothing is known of %s to %s: %s", moment(query.Since), moment(query.Until), wholeDaysOnly)
	}
	if len(ledger.days) == 0 {
		return nil, fmt.Errorf("nothing is known of %s to %s: that is past Cloudflare's retention, which reaches back to %s, and not in the history; "+
			"run rooms-report --collect daily to keep such days", moment(query.Since), moment(query.Until), moment(source.kept.since))
	}
	ledger.notePreviews(source)
	report := ledger.report()
	if err := (trends{query, ledger.days, archive}).addTo(report); err != nil {
		return nil, err
	}
	lacks := (*gaps)(&report.Gaps)
	lacks.addPeriod(ledger, archive)
	lacks.addMeters(ledger)
	lacks.addProductStorage(ledger)
	lacks.addRooms(ledger)
	lacks.addSource(source)
	report.keepDearestFindings()
	return report, nil
}

// fill adds each day from either the history or Cloudflare. It prefers a final day in the
// history, which still has the rooms of Workers that have been deleted since.
func (l *ledger) fill(ctx context.Context, source *live, archive *archive) error {
	isArchived := func(day period) bool {
		entry, held := archive.entries[day.since]
		return held && day.isWholeDay() && (entry.Final || day.since.Before(source.kept.since))
	}
	days := period{l.query.Since, l.query.Until}.days()
	// Cloudflare may refuse days that its settings promised, so what it passed over is looked up too.
	addArchived := func(before time.Time) error {
		for ; len(days) > 0 && days[0].since.Before(before); days = days[1:] {
			if _, added := l.days[days[0].since]; added || !isArchived(days[0]) {
				continue
			}
			if err := l.addStored(ctx, source, archive, days[0]); err != nil {
				return err
			}
		}
		return nil
	}
	addLive := func(day *liveDay) error {
		if err := addArchived(day.Date); err != nil {
			return err
		}
		return l.addFresh(ctx, source, archive, day)
	}
	for len(days) > 0 && ctx.Err() == nil {
		next := days[0]
		for count := 0; count < len(days) && !isArchived(days[count]); count++ {
			next.until = days[count].until
		}
		if !isArchived(days[0]) {
			if err := source.read(ctx, next, addLive); err != nil {
				return err
			}
		}
		if err := addArchived(next.until); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (l *ledger) addStored(ctx context.Context, source *live, archive *archive, covered period) error {
	day, err := archive.load(covered.since)
	if err != nil {
		return err
	}
	return l.addWithProducts(ctx, source, day, covered)
}

func (l *ledger) addFresh(ctx context.Context, source *live, archive *archive, day *liveDay) (err error) {
	if day.covered.isWholeDay() {
		if day.Day, err = archive.loadIfFuller(day.Day); err != nil {
			return err
		}
	}
	return l.addWithProducts(ctx, source, day.Day, day.covered)
}

func (l *ledger) addWithProducts(ctx context.Context, source *live, day *history.Day, covered period) error {
	if _, err := source.products.fill(ctx, day, covered); err != nil {
		return err
	}
	l.add(day, covered)
	return nil
}
