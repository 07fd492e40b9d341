package analytics

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/history"
)

// archive is the history as one account and scope see it: at most one entry for each date.
type archive struct {
	file    *history.File
	scope   scope
	entries map[time.Time]history.Entry
}

// openArchive returns an empty archive where there is no file.
func openArchive(query Query, account string) (*archive, error) {
	a := &archive{scope: scopeOf(query), entries: map[time.Time]history.Entry{}}
	_, err := os.Stat(query.HistoryPath)
	if query.HistoryPath == "" || errors.Is(err, fs.ErrNotExist) {
		return a, nil
	}
	if a.file, err = history.Open(query.HistoryPath); err != nil {
		return nil, err
	}
	entries, err := a.file.Entries(account)
	if err != nil {
		return nil, errors.Join(err, a.file.Close())
	}
	for _, entry := range entries {
		chosen, taken := a.entries[entry.Date]
		if a.scope.isWithin(entry.Scope) && (!taken || entry.Final && !chosen.Final) {
			a.entries[entry.Date] = entry
		}
	}
	return a, nil
}

func (a *archive) holds(day period) bool {
	_, held := a.entries[midnight(day.since)]
	return held
}

// load returns nil for a day that is not held.
func (a *archive) load(date time.Time) (*history.Day, error) {
	entry, held := a.entries[date]
	if !held {
		return nil, nil
	}
	day, err := a.file.Load(entry)
	if err != nil {
		return nil, err
	}
	a.scope.narrow(day)
	return day, nil
}

// loadIfFuller returns the stored day if it has more rooms than the fresh one.
// That happens when a Worker has been deleted, since Cloudflare forgets its rooms.
func (a *archive) loadIfFuller(fresh *history.Day) (*history.Day, error) {
	stored, err := a.load(fresh.Date)
	if stored == nil {
		return fresh, err
	}
	if len(stored.Rooms) > len(fresh.Rooms) {
		return stored, nil
	}
	restoreMeters(fresh, stored)
	return fresh, nil
}

// restoreMeters gives a fresh day the meters that Cloudflare gave before and now does not.
func restoreMeters(fresh, stored *history.Day) {
	isRestored := func(meter estimator.Meter) bool {
		return slices.Contains(fresh.Missing, meter) && !slices.Contains(stored.Missing, meter)
	}
	fresh.Products = stored.Products
	if isRestored(estimator.MeterStored) {
		for id, before := range stored.Namespaces {
			namespace := cmp.Or(fresh.Namespaces[id], before)
			namespace.StoredBytes = before.StoredBytes
			fresh.Namespaces[id] = namespace
		}
	}
	if isRestored(estimator.MeterKVStored) {
		fresh.KVStoredBytes = stored.KVStoredBytes
	}
	if isRestored(estimator.MeterWorkerRequests) {
		fresh.Workers = stored.Workers
	}
	fresh.Missing = slices.DeleteFunc(fresh.Missing, func(meter estimator.Meter) bool { return !slices.Contains(stored.Missing, meter) })
}

func (a *archive) close() error {
	if a.file == nil {
		return nil
	}
	return a.file.Close()
}
