package record

import (
	"slices"

	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

// alarmExceptions counts, by message, the exceptions that had an alarm retried.
func alarmExceptions(reading meter.Reading) map[string]int {
	counts := map[string]int{}
	for _, alarm := range reading.FailedAlarms {
		counts[alarm.Error] += alarm.Cold + alarm.Warm + alarm.Retries
	}
	return counts
}

func (t *Trial) failedAlarms(reading meter.Reading) (alarms []runs.FailedAlarm) {
	for _, alarm := range reading.FailedAlarms {
		alarms = append(alarms, runs.FailedAlarm{
			Class: alarm.Class, Error: t.recorder.Secrets.Text(alarm.Error), Place: alarm.Place,
			Cold: alarm.Cold > 0 && alarm.Warm == 0,
		})
	}
	return alarms
}

// addFailedAlarms gives a result the alarms that failed after its window, on a fast clock. later may be nil.
func addFailedAlarms(result *runs.Result, later *runs.Worker) {
	if later == nil || len(later.FailedAlarms) == 0 {
		return
	}
	if result.Worker == nil {
		result.Worker = &runs.Worker{}
	}
	for _, alarm := range later.FailedAlarms {
		if !slices.Contains(result.Worker.FailedAlarms, alarm) {
			result.Worker.FailedAlarms = append(result.Worker.FailedAlarms, alarm)
		}
	}
}
