package judge

import (
	"testing"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/target/meter"
)

func TestAnObjectIsJudgedByWhatItDidAlone(t *testing.T) {
	now := time.Now()
	ticking := meter.Object{Class: "Room", Awake: true, AwakeBecause: meter.BecauseTimer}
	for name, test := range map[string]struct {
		object meter.Object
		alone  estimator.Usage
		want   string
	}{
		"an alarm woke it for good":  {ticking, estimator.Usage{AwakeSeconds: 4}, "A timer is still pending"},
		"awake within its allowance": {ticking, estimator.Usage{AwakeSeconds: 2}, ""},
	} {
		stay := Stay{Object: test.object, Alone: test.alone, Watched: 5 * time.Second, Ended: now, Linger: 3 * time.Second}
		expect(t, name, AfterSleeping(stay, prices), finding.AwakeAlone, test.want)
	}
}

func TestARoomIsNotBlamedForAResetThatItWasNotToldOf(t *testing.T) {
	before := meter.Object{Events: 44, Usage: estimator.Usage{MessagesIn: 40, Requests: 4}}
	// A room with no close handler hears of none, and that is its own doing.
	for closes, missed := range map[float64]bool{0: false, 3: true, 4: false} {
		after := meter.Object{Events: 46 + closes, Usage: estimator.Usage{MessagesIn: 42, Requests: 4}}
		if got := MissedAReset([]meter.Object{before}, []Stay{{Object: after}}, 4); got != missed {
			t.Errorf("with %v of 4 closes, missed is %v", closes, got)
		}
	}
}

func TestOnlyABusyRuntimeIsTakenToHaveMissedEveryReset(t *testing.T) {
	for name, c := range map[string]struct {
		earlierCloses float64
		delay         time.Duration
		missed        bool
	}{
		"busy":                   {1, 300 * time.Millisecond, true},
		"calm":                   {1, 5 * time.Millisecond, false},
		"a room with no handler": {0, 300 * time.Millisecond, false},
	} {
		room := meter.Object{Events: c.earlierCloses}
		if got := MissedAReset([]meter.Object{room}, []Stay{{Object: room, Delay: c.delay}}, 4); got != c.missed {
			t.Errorf("%s: missed is %v", name, got)
		}
	}
}
