// Package clock waits, off the players' loop and by the same clock.
package clock

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// Seconds converts a length of time that is kept as a number.
func Seconds(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// SleepUntil reports whether the instant came before ctx ended.
func SleepUntil(ctx context.Context, until netloop.Instant) bool {
	timer := time.NewTimer(until.Sub(netloop.Now()))
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}

// Sleep reports whether the time passed before ctx ended.
func Sleep(ctx context.Context, length time.Duration) bool {
	return SleepUntil(ctx, netloop.Now().Add(length))
}
