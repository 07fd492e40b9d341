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

// Collected is what Collect did.
type Collected struct {
	// Added has the dates, as YYYY-MM-DD, that were written, and Kept those that the history had already.
	Added []string `json:"added"`
	Kept  []string `json:"kept"`
	// Gaps says what could not be collected.
	Gaps []string `json:"gaps,omitempty"`
}

// Collect adds the period's whole UTC days to the history. A zero Since means all that Cloudflare has.
// It is safe to repeat, and a failure keeps the days that were finished.
func Collect(ctx context.Context, query Query) (*Collected, error) {
	client, err := cloudflare.FromEnv()
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return collect(ctx, client, query)
}

func collect(ctx context.Context, client *cloudflare.Client, query Query) (_ *Collected, err error) {
	if query.HistoryPath == "" {
		return nil, errors.New("there is no history file to collect into; name one")
	}
	if query, err = query.complete(); err != nil {
		return nil, err
	}
	file, err := history.Open(query.HistoryPath)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	source, err := connect(ctx, client, query)
	if err != nil {
		return nil, err
	}
	// Days stored without their Workers could never be told apart by Worker.
	if err := errors.Join(source.unlisted, source.unknownWorker); err != nil {
		return nil, err
	}
	entries, err := file.Entries(client.Fingerprint())
	if err != nil {
		return nil, err
	}
	c := &collector{file: file, source: source, held: map[time.Time]history.Entry{}, done: Collected{Added: []string{}, Kept: []string{}}}
	for _, entry := range entries {
		if entry.Scope == source.scope.key() {
			c.held[entry.Date] = entry
		}
	}
	if err := c.run(ctx, period{query.Since, query.Until}.within(period{until: query.Now.Add(-lag)})); err != nil {
		return nil, err
	}
	(*gaps)(&c.done.Gaps).addSource(source)
	return &c.done, nil
}

type collector struct {
	file   *history.File
	source *live
	held   map[time.Time]history.Entry
	done   Collected
}

func (c *collector) run(ctx context.Context, asked period) error {
	if asked.since.IsZero() {
		asked.since = c.source.kept.since
	}
	days := slices.DeleteFunc(asked.days(), func(day period) bool { return !day.isWholeDay() })
	if len(days) == 0 {
		c.done.Gaps = []string{"The period holds no whole UTC day that has ended, so nothing was collected."}
	}
	if err := c.addProducts(ctx, days); err != nil {
		return err
	}
	store := func(day *liveDay) error { return c.store(ctx, day) }
	isWanted := func(day period) bool { return !c.held[day.since].Final && !day.since.Before(c.source.kept.since) }
	for first, end := 0, 0; first < len(days); first = end + 1 {
		for end = first; end < len(days) && isWanted(days[end]); {
			end++
		}
		if end > first {
			if err := c.source.read(ctx, period{days[first].since, days[end-1].until}, store); err != nil {
				return err
			}
		}
	}
	slices.Sort(c.done.Added)
	var lost []time.Time
	for _, day := range days {
		date := day.since.Format(time.DateOnly)
		switch _, held := c.held[day.since]; {
		case slices.Contains(c.done.Added, date):
		case held:
			c.done.Kept = append(c.done.Kept, date)
		default:
			lost = append(lost, day.since)
		}
	}
	if len(lost) > 0 {
		c.done.Gaps = append(c.done.Gaps, fmt.Sprintf("Not collected: %s, which is past Cloudflare's retention.", listDates(lost)))
	}
	return nil
}

// addProducts gives final days the other products that they lack, while Cloudflare still has them.
// Those are days that the first release collected, and days on which a dataset was refused.
func (c *collector) addProducts(ctx context.Context, days []period) error {
	for _, covered := range days {
		entry := c.held[covered.since]
		if !entry.Final {
			continue
		}
		day, err := c.file.LoadShared(entry)
		if err != nil {
			return err
		}
		filled, err := c.source.products.fill(ctx, day, covered)
		if err != nil {
			return err
		}
		if !filled {
			continue
		}
		if err := c.file.StoreShared(entry, day.Shared); err != nil {
			return err
		}
		c.done.Added = append(c.done.Added, day.Date.Format(time.DateOnly))
	}
	return nil
}

func (c *collector) store(ctx context.Context, day *liveDay) error {
	date := day.Date.Format(time.DateOnly)
	if entry, held := c.held[day.Date]; held {
		stored, err := c.file.Load(entry)
		if err != nil {
			return err
		}
		// Rooms vanish from the analytics with their Worker, and the earlier reading is then the truer.
		if len(day.Rooms) < entry.Rooms {
			if _, err := c.source.products.fill(ctx, stored, day.covered); err != nil {
				return err
			}
			stored.Final = true
			return c.file.Store(c.source.client.Fingerprint(), c.source.scope.key(), stored)
		}
		restoreMeters(day.Day, stored)
	}
	if _, err := c.source.products.fill(ctx, day.Day, day.covered); err != nil {
		return err
	}
	// A product that is refused does not keep a day from being final, or its rooms would be read for a month.
	day.Final = len(day.Missing) == 0 && c.source.query.Now.Sub(day.covered.until) >= dayLength
	if len(day.Missing) > 0 {
		c.done.Gaps = append(c.done.Gaps, fmt.Sprintf("%s lacks the meters %v, which Cloudflare did not give.", date, day.Missing))
	}
	c.done.Added = append(c.done.Added, date)
	return c.file.Store(c.source.client.Fingerprint(), c.source.scope.key(), day.Day)
}
