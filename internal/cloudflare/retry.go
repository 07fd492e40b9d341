package cloudflare

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/roomscope/roomscope/internal/format"
)

// Policy says whether to try again after a failure, and how long to wait first. The first try is 1.
type Policy func(try int, err error) (wait time.Duration, again bool)

// Retry calls call until it succeeds, the policy gives up or ctx ends. It returns the last call's own error.
func (c *Client) Retry(ctx context.Context, policy Policy, call func() error) error {
	for try := 1; ; try++ {
		err := call()
		if err == nil || ctx.Err() != nil {
			return err
		}
		wait, again := policy(try, err)
		if !again || c.Pause(ctx, wait) != nil {
			return err
		}
	}
}

const (
	budgetPeriod = 5 * time.Minute
	// passingTries is for failures that soon pass, with waits that double from a second.
	passingTries = 5
	// rateLimitedTries is enough for the waits to outlast the rate limit's period.
	rateLimitedTries = 8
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
		wait = max(0, b.recent[0].Add(budgetPeriod).Sub(now))
		b.recent = b.recent[1:]
	}
	b.recent = append(b.recent, now.Add(wait))
	return wait
}

// persist makes a call that is safe to repeat. It keeps within a budget, and tries
// again after a rate limit or a passing failure.
func (c *Client) persist(ctx context.Context, within *budget, call func() error) error {
	tries := 0
	err := c.Retry(ctx, c.afterFailure, func() error {
		tries++
		if wait := within.take(c.Now()); wait > 0 {
			c.announce(wait, "to keep within Cloudflare's rate limit")
			if err := c.Pause(ctx, wait); err != nil {
				return err
			}
		}
		return call()
	})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errRateLimited), errors.Is(err, errPassing):
		return fmt.Errorf("%w, after %d tries; try again later", err, tries)
	}
	return err
}

// afterFailure is the Policy for every request to the API.
func (c *Client) afterFailure(try int, err error) (wait time.Duration, again bool) {
	failed, ok := errors.AsType[*failure](err)
	if !ok {
		return 0, false
	}
	wait = time.Second << (try - 1)
	switch {
	case errors.Is(err, errRateLimited) && try < rateLimitedTries:
		wait = min(5*wait, 2*time.Minute)
	case errors.Is(err, errPassing) && try < passingTries:
	default:
		return 0, false
	}
	if failed.retryAfter > 0 {
		wait = failed.retryAfter
	}
	c.announce(wait, "to try again: "+failed.text)
	return wait, true
}

// announce tells the user of a wait that is long enough to notice.
func (c *Client) announce(wait time.Duration, why string) {
	if wait >= time.Second {
		c.Notify("Waiting " + format.Seconds(wait.Seconds()) + " " + why)
	}
}

// Pause waits at the client's Pace, and fails if ctx ends first.
func (c *Client) Pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(c.Pace(length)):
	case <-ctx.Done():
	}
	return ctx.Err()
}
