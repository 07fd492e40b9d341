package target

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// Platform is what a user's local Workers have around them: databases, queues and crons.
type Platform struct {
	// Crons do not fire by themselves. Each says with Next when it is due, and FireCron fires it.
	Crons []workerd.Cron
	// ReachesOut is set if the Workers may make requests to other hosts.
	ReachesOut bool
	// CPULimit is the most that Cloudflare allows one event, in any of the Workers.
	CPULimit time.Duration
	// Absent has, by binding, the Workers that were not given.
	Absent map[string]string

	project *project.Project
	runtime *workerd.Runtime
	meter   *meter.Meter
	seeds   map[int][]workerd.SQL
	// longestBatch is the most that a queue holds a message back to fill a batch.
	longestBatch time.Duration
}

func (p Project) platformOn(site *localSite, config workerd.Config) *Platform {
	platform := &Platform{
		Crons: config.Platform.Crons, ReachesOut: config.AllowOutbound, Absent: p.Absent, CPULimit: p.CPULimit,
		project: p.Project, runtime: site.runtime, meter: site.meter, seeds: p.Seeds,
	}
	for _, consumer := range config.Platform.Consumers {
		platform.longestBatch = max(platform.longestBatch, time.Duration(consumer.BatchSeconds*float64(time.Second)))
	}
	return platform
}

// FireCron runs a cron's handler as if it was due at a time, and returns when the handler has ended.
func (p *Platform) FireCron(ctx context.Context, cron workerd.Cron, due time.Time) error {
	return p.runtime.FireCron(ctx, cron, due)
}

// Seed runs the SQL of the step of setup.run with an index.
func (p *Platform) Seed(ctx context.Context, step int) error {
	for _, file := range p.seeds[step] {
		if err := p.runtime.RunSQL(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

// LeavesClosesToRooms reports whether the compatibility date and flags leave it to a room to answer a close frame.
func (p *Platform) LeavesClosesToRooms() bool { return p.project.LeavesClosesToRooms() }

// StepForTable returns the step of setup.run that would make a table that is missing.
func (p *Platform) StepForTable(table string) string { return p.project.StepForTable(table) }

// Stored is what D1, KV and R2 hold now, in the fields for what they store.
func (p *Platform) Stored() estimator.Usage {
	const gb = 1e9
	return estimator.Usage{
		D1StoredGB:        float64(p.runtime.HeldBytes(workerd.D1)) / gb,
		WorkersKVStoredGB: float64(p.runtime.HeldBytes(workerd.KV)) / gb,
		R2StoredGB:        float64(p.runtime.HeldBytes(workerd.R2)) / gb,
	}
}

// AwaitQueues waits until the consumers have dealt with every message that is ready for them, and reports whether
// they did. It gives up ten seconds after the slowest batch was due. A message that is delayed is not waited for.
func (p *Platform) AwaitQueues(ctx context.Context) bool {
	if !p.runtime.HasConsumers() {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, p.longestBatch+10*time.Second)
	defer cancel()
	looks := time.NewTicker(100 * time.Millisecond)
	defer looks.Stop()
	// A batch that is on its way shows in neither count, so it takes two looks in a row.
	for quiet := 0; quiet < 2; <-looks.C {
		waiting, err := p.runtime.Backlog(ctx)
		if err != nil || p.meter.Drain(ctx) != nil {
			return false
		}
		quiet++
		if waiting+p.meter.Totals().Deliveries > 0 {
			quiet = 0
		}
	}
	return true
}
