package meter

import (
	"time"

	"github.com/roomscope/roomscope/estimator"
)

// The values of Object.AwakeBecause. Where several apply, the first is given.
const (
	BecauseTimer           = "timer"
	BecauseAcceptedSocket  = "accepted socket"
	BecauseStub            = "RPC stub"
	BecauseOutboundRequest = "outbound request"
	BecauseHandler         = "handler"
)

// EvictAfter is the dearer end of the 70 to 140 s for which Cloudflare lets an object be held without an event.
const EvictAfter = 140 * time.Second

// Reading is all that has been used since the runtime first started. It is the
// caller's own copy.
type Reading struct {
	// At is the runtime's clock at the drain, and zero before the first.
	At time.Time
	// Total covers every object, forgotten ones included, and the Worker.
	Total estimator.Usage
	// OutsideObjects is the part of Total that Workers used themselves, and Crons the part of that in cron handlers.
	OutsideObjects, Crons estimator.Usage
	// Deliveries counts the batches that queue consumers were handling at the drain.
	Deliveries int
	Wakes      float64
	// Events counts every handler that was run: the events of all objects, forgotten ones included, their timers'
	// callbacks, and the Worker's own requests.
	Events float64
	// ByClass covers forgotten objects too.
	ByClass map[string]estimator.Usage
	// Objects is sorted by class, name and ID.
	Objects []Object
	// Exceptions counts what handlers threw and did not catch, and unhandled rejections, by message.
	// Past 100 different messages, the rest share the key "(other exceptions)".
	Exceptions map[string]int
	// CloseExceptions is the part of them that was thrown on hearing that a socket had closed or failed.
	CloseExceptions int
	// FailedAlarms is the part of them that had an alarm retried.
	FailedAlarms []FailedAlarm
	// AnalyticsPoints counts what was written to Analytics Engine, which Cloudflare does not bill yet.
	AnalyticsPoints float64
	Outside         Outside
}

// Object is what one Durable Object has used, over all its incarnations.
type Object struct {
	Class, ID string
	// Name is empty for an object that was never reached by name.
	Name  string
	Usage estimator.Usage
	// Events counts handlers run for requests, alarms, messages and closes.
	Events float64
	// Wakes counts the events that found it asleep.
	Wakes float64
	// Starts counts incarnations: the times that its constructor ran.
	Starts int
	Awake  bool
	// AwakeBecause is empty unless Awake.
	AwakeBecause string
	// LastAwake equals Reading.At while it is awake.
	LastAwake time.Time
	// AlarmAt is when its pending alarm is due, and zero if it has none.
	AlarmAt    time.Time
	Exceptions int
}
