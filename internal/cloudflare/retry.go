package cloudflare

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/roomscope/roomscope/internal/format"
)

const (
	budgetPeriod = 5 * time.Minute
	// Waits double from a second, so four passing failures are borne. Waits for the rate limit outlast its period.
	passingTries, rateLimitedTries = 5, 8
)

// budget allows so many calls in any five minutes. A token bucket would either
// allow twice that, or slow down a report that fits.
type budget struct {
	calls  int
	recent []time.Time
}

// take books a call, and returns how long it must wait.
func (b *budget) take(now time.Time) time.Duration {
	var wait time.Duration
	if len(b.recent) == b.calls {
		wait, b.recent = max(0, b.recent[0].Add(budgetPeriod).Sub(now)), b.recent[1:]
	}
	b.recent = append(b.recent, now.Add(wait))
	return wait
}

// persist makes a call that is safe to repeat, within a budget, until it gives an answer that will not change.
func (c *Client) persist(ctx context.Context, within *budget, call func() error) error {
	for try := 1; ; try++ {
		if err := c.wait(ctx, within.take(c.Now()), "to keep within Cloudflare's rate limit"); err != nil {
			return err
		}
		err := call()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		var failed *failure
		if !errors.As(err, &failed) {
			return err
		}
		wait, tries := time.Second<<(try-1), passingTries
		if errors.Is(err, errRateLimited) {
			wait, tries = min(5*wait, 2*time.Minute), rateLimitedTries
		} else if !errors.Is(err, errPassing) {
			return err
		}
		if try >= tries {
			return fmt.Errorf("%w, after %d tries; try again later", err, try)
		}
		if failed.retryAfter > 0 {
			wait = failed.retryAfter
		}
		if err := c.wait(ctx, wait, "to try again: "+failed.text); err != nil {
			return err
		}
	}
}

func (c *Client) wait(ctx context.Context, length time.Duration, why string) error {
	if length <= 0 {
		return nil
	}
	if length >= time.Second {
		c.Notify("Waiting " + format.Seconds(length.Seconds()) + " " + why)
	}
	return c.Sleep(ctx, length)
}
