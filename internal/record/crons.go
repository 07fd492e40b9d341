package record

import (
	"context"
	"sync"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
	"github.com/roomscope/roomscope/runs"
)

// cronTimeout is how long a cron's handler is given when it is fired for its price.
const cronTimeout = 30 * time.Second

// crons returns the site's crons, in the order of the result's.
func (t *Trial) crons() []workerd.Cron {
	if platform := t.Site.Platform(); platform != nil {
		return platform.Crons
	}
	return nil
}

func (t *Trial) cronRows() (rows []runs.Cron) {
	for _, cron := range t.crons() {
		perMonth := cron.PerDay() * estimator.DaysInMonth
		rows = append(rows, runs.Cron{Worker: cron.Worker, Schedule: cron.Schedule, PerMonth: perMonth})
	}
	return rows
}

// keepCrons fires each cron when it is due by the real clock, until ctx ends.
func (t *Trial) keepCrons(ctx context.Context) {
	var all sync.WaitGroup
	for i, cron := range t.crons() {
		all.Go(func() {
			due, ok := cron.Next(time.Now())
			for ok && clock.Sleep(ctx, time.Until(due)) {
				// A handler that is slow does not hold back the next firing.
				scheduled := due
				all.Go(func() { t.fireCron(ctx, i, scheduled) })
				due, ok = cron.Next(due)
			}
		})
	}
	all.Wait()
}

// fireCron fires one of the site's crons as part of the play. What its handler throws is counted by the meter.
func (t *Trial) fireCron(ctx context.Context, index int, due time.Time) {
	t.Update(func(result *runs.Result) { result.Crons[index].Fired++ })
	_ = t.Site.Platform().FireCron(ctx, t.crons()[index], due)
}

// priceCrons fires each cron once more, after the play and outside its usage, and puts a month of them in the model.
// Most crons are never due within a run, and only now can all that one causes be told from what the players do.
func (t *Trial) priceCrons(ctx context.Context, result *runs.Result) {
	for i, cron := range t.crons() {
		row := &result.Crons[i]
		row.Each, row.NotPriced = t.tryCron(ctx, cron)
		if row.Each == nil {
			continue
		}
		result.PerMatch.EachMonth = result.PerMatch.EachMonth.Plus(row.Each.Times(row.PerMonth))
		if row.Fired > 0 && row.Each.Requests > 0 {
			result.PerMatch.Doubts = append(result.PerMatch.Doubts, "A cron fired during the run and calls objects. "+
				"What they did for it then is also priced as part of the matches.")
		}
	}
}

// tryCron returns what one firing uses, or else why that is not known.
func (t *Trial) tryCron(ctx context.Context, cron workerd.Cron) (each *estimator.Usage, whyNot string) {
	platform := t.Site.Platform()
	due, ok := cron.Next(time.Now())
	switch {
	case !ok:
		return nil, "its schedule names no time"
	case platform.ReachesOut:
		return nil, "with --allow-outbound it is not fired out of turn"
	}
	ctx, cancel := context.WithTimeout(ctx, cronTimeout)
	defer cancel()
	before, err := t.Site.Meter().Read(ctx)
	if err == nil {
		err = platform.FireCron(ctx, cron, due)
	}
	if ctx.Err() != nil {
		return nil, "its handler did not end in time"
	}
	platform.AwaitQueues(ctx)
	after, readErr := t.Site.Meter().Read(ctx)
	if err != nil || readErr != nil {
		return nil, "its handler failed"
	}
	return new(causedBetween(before, after)), ""
}

// causedBetween is what was used between two readings, less what objects that nothing called did by themselves.
func causedBetween(before, after meter.Reading) estimator.Usage {
	caused := after.OutsideObjects.Minus(before.OutsideObjects)
	earlier := usageByObject(before)
	for _, object := range requested(before, after) {
		caused = caused.Plus(object.Usage.Minus(earlier[object.ID]))
	}
	return caused
}
