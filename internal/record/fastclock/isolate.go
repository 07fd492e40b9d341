package fastclock

import (
	"context"
	"fmt"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// isolate is the clock of one Worker or simulator. The other end is workerd/clock/steps.js.
type isolate struct {
	address string
	conn    *websocket.Conn
	// skipped is what it was last told, and state what it last answered to a step that fired.
	skipped time.Duration
	state   isolateState
}

type order struct {
	SkippedMs int64 `json:"skipped"`
	Fire      bool  `json:"fire"`
}

// isolateState has times in Unix milliseconds.
type isolateState struct {
	// Stirred is set if any code has run since the last step, and Unsettled if it still was running.
	Stirred, Unsettled bool
	// NextTimer is 0 if there is none.
	NextTimer int64

	// The rest are a Worker's, from meter/wrapper/pace.js.
	Objects []objectState
	// Busy is set while it waits for something that takes real time.
	Busy bool
	// Serving counts the players' requests that it has yet to answer.
	Serving int
	// Deliveries counts the batches that its queue handler is dealing with.
	Deliveries      int
	SimulatorCalls  int
	SQLReadsClock   bool
	DeadlinesPassed int
}

func dial(ctx context.Context, address string) (*isolate, error) {
	//nolint:bodyclose // The library closes it.
	conn, _, err := websocket.Dial(ctx, address, nil)
	if err != nil {
		return nil, fmt.Errorf("the runtime's clock did not answer: %w", err)
	}
	conn.SetReadLimit(-1)
	return &isolate{address: address, conn: conn}, nil
}

// ask sends an order to every isolate before it waits for any.
func ask(ctx context.Context, isolates []*isolate, skipped time.Duration, fire bool) error {
	for _, i := range isolates {
		i.skipped = skipped
		if err := wsjson.Write(ctx, i.conn, order{skipped.Milliseconds(), fire}); err != nil {
			return fmt.Errorf("the runtime's clock did not answer: %w", err)
		}
	}
	for _, i := range isolates {
		var state isolateState
		if err := wsjson.Read(ctx, i.conn, &state); err != nil {
			return fmt.Errorf("the runtime's clock did not answer: %w", err)
		}
		if fire {
			i.state = state
		}
	}
	return nil
}

// fromMillis keeps 0, which means never, as the zero time.
func fromMillis(ms int64) time.Time {
	if ms <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms)
}

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
