package analytics

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/history"
)

const (
	// batchDays are read together: more would save few queries, and hold more rows at once.
	batchDays = 11
	// retentionMargin keeps the oldest rows from expiring while they are being read.
	retentionMargin = 10 * time.Minute
)

// live reads days from Cloudflare.
type live struct {
	client *cloudflare.Client
	query  Query
	scope  scope
	// namespaces are those in scope that are listed or named.
	namespaces map[string]history.Namespace
	// unlisted is why the namespaces could not be listed, and unknownWorker that the Worker has none.
	unlisted, unknownWorker error
	// kept is the time for which Cloudflare has rooms' usage.
	kept     period
	nameless bool
	products *productReader
}

// liveDay is a day, or the part of one that was read.
type liveDay struct {
	*history.Day
	covered period
	rooms   map[roomKey]*history.RoomDay
}

type roomKey struct{ namespaceID, objectID string }

func connect(ctx context.Context, client *cloudflare.Client, query Query) (*live, error) {
	client.Notify = query.Progress
	l := &live{client: client, query: query, scope: scopeOf(query), kept: period{until: query.Now}}
	l.products = &productReader{source: l, readings: map[cloudflare.Dataset]*productReading{}}
	for _, dataset := range []cloudflare.Dataset{cloudflare.Periodic, cloudflare.Invocations} {
		kept, err := l.keptOf(ctx, dataset)
		if err != nil {
			return nil, err
		}
		l.kept = l.kept.within(kept)
	}
	listed, err := client.Namespaces(ctx)
	if err != nil && (query.Worker != "" || !errors.Is(err, cloudflare.ErrDenied)) {
		return nil, err
	}
	l.unlisted, l.namespaces = err, map[string]history.Namespace{}
	for _, id := range query.Namespaces {
		l.namespaces[id] = history.Namespace{}
	}
	workers := map[string]bool{}
	for _, each := range listed {
		workers[each.Worker] = true
		namespace := history.Namespace{
			Worker: each.Worker, Class: each.Class, KeyValue: !each.SQLite, Preview: &each.Preview,
		}
		if l.scope.has(each.ID, namespace) {
			l.namespaces[each.ID] = namespace
		}
	}
	delete(workers, "")
	if query.Worker != "" && !workers[query.Worker] {
		l.unknownWorker = fmt.Errorf("the account has no Worker named %q with Durable Objects; it has: %.400s",
			query.Worker, cmp.Or(format.Text(strings.Join(slices.Sorted(maps.Keys(workers)), ", ")), "none"))
	}
	return l, nil
}

func (l *live) keptOf(ctx context.Context, dataset cloudflare.Dataset) (period, error) {
	limits, err := l.client.Limits(ctx, dataset)
	return period{l.query.Now.Add(retentionMargin - limits.Retention).Truncate(spanLength), l.query.Now}, err
}

// read visits the days of a period in order, leaving out what is past retention.
func (l *live) read(ctx context.Context, wanted period, visit func(*liveDay) error) error {
	for wanted = wanted.within(l.kept); !wanted.isEmpty(); {
		batch := wanted.within(period{wanted.since, midnight(wanted.since).AddDate(0, 0, batchDays)})
		days, err := l.readBatch(ctx, batch)
		if errors.Is(err, cloudflare.ErrTooOld) {
			// The settings promised more than there is.
			l.kept.since = dayOf(wanted.since).until
			wanted.since = l.kept.since
			continue
		}
		if err != nil {
			return err
		}
		for _, date := range slices.Sorted(maps.Keys(days)) {
			if err := visit(days[date]); err != nil {
				return err
			}
		}
		wanted.since = batch.until
	}
	return nil
}

// batch has days by their date.
type batch map[string]*liveDay

func (l *live) readBatch(ctx context.Context, window period) (batch, error) {
	days := batch{}
	for _, covered := range window.days() {
		shared := history.Shared{Namespaces: maps.Clone(l.namespaces), Workers: map[string]history.Worker{}}
		days[covered.since.Format(time.DateOnly)] = &liveDay{
			&history.Day{Date: midnight(covered.since), Shared: shared}, covered, map[roomKey]*history.RoomDay{},
		}
	}
	if err := l.readRooms(ctx, window, days); err != nil {
		return nil, err
	}
	for _, date := range slices.Sorted(maps.Keys(days)) {
		if err := l.readAlone(ctx, days[date]); err != nil {
			return nil, err
		}
	}
	return days, l.readShared(ctx, window, days)
}

// inScope is the filter for the scope's namespaces. The whole account has none, so that unlisted namespaces count too.
func (l *live) inScope() map[string][]string {
	if l.scope.isAccount() {
		return nil
	}
	return map[string][]string{"namespaceId_in": slices.Sorted(maps.Keys(l.namespaces))}
}

// byDay returns a visitor that gives each row to add, with its day.
func (l *live) byDay(days batch, add func(*liveDay, *cloudflare.Row)) func(*cloudflare.Row) error {
	rows := 0
	return func(row *cloudflare.Row) error {
		day := days[row.Dimensions.Date]
		if day == nil {
			return fmt.Errorf("a row is dated %q, which was not asked for", row.Dimensions.Date)
		}
		rows++
		if rows%20_000 == 0 {
			l.query.Progress(format.Count(rows) + " rows so far")
		}
		add(day, row)
		return nil
	}
}

// readRooms reads what each room used on each day.
func (l *live) readRooms(ctx context.Context, window period, days batch) error {
	l.query.Progress(fmt.Sprintf("Reading rooms from %s to %s", moment(window.since), moment(window.until)))
	selection := cloudflare.Selection{
		Since: window.since, Until: window.until, Where: l.inScope(),
		Dimensions: []string{"objectId", "namespaceId", "date"},
	}
	named, err := l.client.ScanObjects(ctx, selection, l.byDay(days, func(day *liveDay, row *cloudflare.Row) {
		day.roomOf(row).Add(row)
		day.FromSample = day.FromSample || row.Avg.SampleInterval > 1
	}))
	if err != nil {
		return err
	}
	l.nameless = !named
	return nil
}

func (d *liveDay) roomOf(row *cloudflare.Row) *history.RoomDay {
	key := roomKey{row.Dimensions.NamespaceID, row.Dimensions.ObjectID}
	room := d.rooms[key]
	if room == nil {
		room = &history.RoomDay{NamespaceID: key.namespaceID, ObjectID: key.objectID}
		d.rooms[key] = room
		d.Rooms = append(d.Rooms, room)
	}
	if room.Name == "" {
		room.Name = row.Dimensions.Name
	}
	return room
}
