package analytics

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare"
)

// sharedSource is a dataset with meters that belong to no room.
type sharedSource struct {
	cloudflare.Selection
	meters []estimator.Meter
	add    func(*liveDay, *cloudflare.Row)
}

// readShared reads storage and the Worker in front.
func (l *live) readShared(ctx context.Context, window period, days batch) error {
	l.query.Progress("Reading storage and the Worker in front")
	// Storage is read by the hour.
	hour := window.since.Truncate(time.Hour)
	sources := []sharedSource{{
		cloudflare.Selection{
			Dataset: cloudflare.SQLStorage, Since: hour, Where: l.inScope(),
			Dimensions: []string{"namespaceId", "date"}, Figures: "max { storedBytes }",
		},
		[]estimator.Meter{estimator.MeterStored}, addSQLStorage,
	}}
	front := sharedSource{
		cloudflare.Selection{
			Dataset: cloudflare.Workers, Since: window.since,
			Dimensions: []string{"scriptName", "date"}, Figures: "sum { requests cpuTimeUs }",
		},
		[]estimator.Meter{estimator.MeterWorkerRequests, estimator.MeterWorkerCPU}, addWorker,
	}
	if l.scope.isAccount() {
		sources = append(sources, front, sharedSource{
			cloudflare.Selection{Dataset: cloudflare.KVStorage, Since: hour, Dimensions: []string{"date"}, Figures: "max { storedBytes }"},
			[]estimator.Meter{estimator.MeterKVStored},
			func(day *liveDay, row *cloudflare.Row) {
				day.KVStoredBytes = max(day.KVStoredBytes, row.Max.StoredBytes)
			},
		})
	} else if workers := l.scope.workers(l.namespaces); len(workers) > 0 {
		front.Where = map[string][]string{"scriptName_in": workers}
		sources = append(sources, front)
	} else {
		days.markMissing(front.meters, window.until)
	}
	for _, source := range sources {
		source.Until = window.until
		if err := l.readSource(ctx, source, window, days); err != nil {
			return err
		}
	}
	return nil
}

// readSource reads one dataset. If Cloudflare refuses it, its meters are marked as missing:
// the rooms are worth a report without them.
func (l *live) readSource(ctx context.Context, source sharedSource, window period, days batch) error {
	kept, err := l.keptOf(ctx, source.Dataset)
	if err != nil {
		return err
	}
	if kept.since.After(window.since) {
		days.markMissing(source.meters, kept.since)
	}
	if kept.since.After(source.Since) {
		source.Since = kept.since
	}
	err = l.client.Scan(ctx, source.Selection, l.byDay(days, source.add))
	if errors.Is(err, cloudflare.ErrDenied) || errors.Is(err, cloudflare.ErrTooOld) || errors.Is(err, cloudflare.ErrUnknownField) {
		l.query.Progress(err.Error())
		days.markMissing(source.meters, window.until)
		return nil
	}
	return err
}

func (b batch) markMissing(meters []estimator.Meter, before time.Time) {
	for _, day := range b {
		if day.covered.since.Before(before) && !slices.Contains(day.Missing, meters[0]) {
			day.Missing = append(day.Missing, meters...)
		}
	}
}

func addSQLStorage(day *liveDay, row *cloudflare.Row) {
	namespace := day.Namespaces[row.Dimensions.NamespaceID]
	if namespace.StoredBytes == nil || *namespace.StoredBytes < row.Max.StoredBytes {
		namespace.StoredBytes = new(row.Max.StoredBytes)
	}
	day.Namespaces[row.Dimensions.NamespaceID] = namespace
}

func addWorker(day *liveDay, row *cloudflare.Row) {
	worker := day.Workers[row.Dimensions.ScriptName]
	worker.Requests += row.Sum.Requests
	worker.CPUMs += row.Sum.CPUTimeUs / 1000
	day.Workers[row.Dimensions.ScriptName] = worker
}
