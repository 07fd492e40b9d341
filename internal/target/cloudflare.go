package target

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare/deploy"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/runs"
)

// Forecast is what a plan expects of the bench. It errs on the high side.
type Forecast struct {
	Usage  estimator.Usage
	Length time.Duration
	Rooms  int
	// Unknown is set if any part of the plan cannot tell all that it would use. Usage is then the part that it can.
	Unknown bool
}

// Plus returns the forecast for one plan after another.
func (f Forecast) Plus(next Forecast) Forecast {
	return Forecast{f.Usage.Plus(next.Usage), f.Length + next.Length, f.Rooms + next.Rooms, f.Unknown || next.Unknown}
}

// Times returns the forecast for a plan that is repeated.
func (f Forecast) Times(n int) Forecast {
	return Forecast{f.Usage.Times(float64(n)), f.Length * time.Duration(n), f.Rooms * n, f.Unknown}
}

// CloudflareOptions describe a bench to deploy. A name or key that is empty is made up.
type CloudflareOptions struct {
	deploy.Settings
	MaxCostUSD float64
	Allowance  Allowance
	Hidden     *redact.List
	Say        func(message string)
}

// Cloudflare is the bench, deployed once for a whole run.
type Cloudflare struct {
	deployed
	options CloudflareOptions
	bench   *deploy.Bench
}

// NewCloudflare makes no request.
func NewCloudflare(options CloudflareOptions) (*Cloudflare, error) {
	options.Name = cmp.Or(options.Name, deploy.NewName())
	options.Key = cmp.Or(options.Key, rand.Text())
	if err := deploy.CheckName(options.Name); err != nil {
		return nil, err
	}
	options.Hidden.Add(options.Key)
	account, err := deploy.Open(func(message string) { options.Say(options.Hidden.Text(message)) })
	if err != nil {
		return nil, err
	}
	return &Cloudflare{deployed{account: account, worker: options.Name}, options, account.Bench(options.Settings)}, nil
}

// Describe implements Target.
func (c *Cloudflare) Describe() runs.Target {
	return runs.Target{Kind: "cloudflare", Name: c.worker, Fault: c.options.Fault}
}

// Approve implements Target.
func (c *Cloudflare) Approve(forecast Forecast, prices estimator.Prices) error {
	if forecast.Unknown {
		return errors.New("this run does not go with --cloudflare: what a scenario file will use is not known beforehand")
	}
	if c.options.Fault == "leak" {
		// Every room ticks on, saving as it goes, until the bench is deleted.
		seconds := float64(forecast.Rooms) * (forecast.Length/2 + deploy.LongestSettling).Seconds()
		forecast.Usage = forecast.Usage.Plus(estimator.Usage{AwakeSeconds: seconds, RowsWritten: seconds / 4})
	}
	cost := prices.ListCost(forecast.Usage)
	if cost > c.options.MaxCostUSD {
		return fmt.Errorf("this run could cost %s at list price, and --max-cost is %s; play less, or raise it",
			format.USD(cost), format.Price(c.options.MaxCostUSD))
	}
	c.options.Say(fmt.Sprintf("This run should cost no more than %s at list price; --max-cost is %s.",
		format.USD(math.Ceil(100*cost)/100), format.Price(c.options.MaxCostUSD)))
	if err := c.options.Allowance.approve(forecast, prices, c.options.Say); err != nil {
		return err
	}
	// A bench that stopped before its analytics were read would hide a leak.
	const spare = 30 * time.Minute
	c.bench.Deadline = time.Now().Add(2*forecast.Length + deploy.LongestSettling + spare)
	return nil
}

// Open implements Target.
func (c *Cloudflare) Open(ctx context.Context, needs Needs) (Site, error) {
	if c.benchSite == nil {
		if err := c.account.CheckAnalytics(ctx); err != nil {
			return nil, err
		}
		if err := c.Deploy(ctx); err != nil {
			return nil, err
		}
	}
	return redeployedSite{deployedSite{c.benchSite, &c.deployed, needs.Class}, c.bench}, nil
}

// redeployedSite is a bench of this run's own, which is restarted by deploying it again.
type redeployedSite struct {
	Site
	bench *deploy.Bench
}

func (redeployedSite) RestartKind() string                 { return "deploy" }
func (s redeployedSite) Restart(ctx context.Context) error { return s.bench.Upload(ctx) }

// Deploy returns once the bench answers. After a failure, the caller must Release.
func (c *Cloudflare) Deploy(ctx context.Context) error {
	address, err := benchAddress(ctx, c.account, c.worker, c.options.Key, c.options.Hidden)
	if err != nil {
		return err
	}
	if err := c.bench.Up(ctx); err != nil {
		return err
	}
	site := remoteAt(address)
	if err := c.awaitAnswers(ctx, site); err != nil {
		return err
	}
	c.benchSite = site
	return nil
}

// awaitAnswers wants several in a row, each on a new connection: a new Worker reaches Cloudflare's machines one by one.
func (c *Cloudflare) awaitAnswers(ctx context.Context, site Site) error {
	const wanted, pause = 3, 2 * time.Second
	err := c.account.Poll(ctx, deploy.Polling{Every: pause, Tries: 90}, func() error {
		for range wanted {
			if err := checkHealth(ctx, site); err != nil {
				return err
			}
			if err := c.account.Pause(ctx, pause); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("the bench did not come to answer: %w", err)
	}
	return nil
}

// Release implements Target.
func (c *Cloudflare) Release() error { return c.bench.Delete() }

// ReleaseSoonAfter does not let a slow room hold up the delete: a cancelled CI job has only a few seconds.
func (c *Cloudflare) ReleaseSoonAfter(interrupted context.Context) {
	const playersLeave = 2 * time.Second
	context.AfterFunc(interrupted, func() { time.AfterFunc(playersLeave, func() { _ = c.Release() }) })
}
