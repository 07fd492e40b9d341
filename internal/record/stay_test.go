package record

import (
	"testing"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target/meter"
)

func TestALoopOfAlarmsIsToldFromACleanUpInStages(t *testing.T) {
	now := time.Now()
	for name, test := range map[string]struct {
		alarms float64
		next   time.Duration
		loops  bool
	}{
		"every 5 s":                  {2, 4 * time.Second, true},
		"a grace period":             {1, 4 * time.Second, false},
		"a grace period, then a day": {2, 24 * time.Hour, false},
	} {
		object := meter.Object{AlarmAt: now.Add(test.next), LastAwake: now.Add(-time.Second)}
		stay := stay{object, estimator.Usage{Alarms: test.alarms}, 7 * time.Second, now}
		if stay.tooLong(time.Second) != test.loops || test.loops && stay.seconds() != 10 {
			t.Errorf("%s: too long is %t, over %g s", name, stay.tooLong(time.Second), stay.seconds())
		}
	}
}
