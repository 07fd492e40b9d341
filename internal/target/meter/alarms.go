package meter

import (
	"fmt"
	"slices"
)

const mostFailedAlarms = 20

// FailedAlarm is how often a class's alarm threw one error without setting another alarm, so that it was retried.
// The JSON is that of wrapper/alarms.js.
type FailedAlarm struct {
	Class, Error string
	// Place is the file and line at which it was thrown, if that is known.
	Place string
	// Cold counts the first tries that had to construct the object, and Warm those that found it in memory.
	Cold, Warm, Retries int
}

type failedAlarmReport struct {
	FailedAlarm
	Positions []Position
}

func (t *totals) addFailedAlarm(worker int, report failedAlarmReport) {
	at := slices.IndexFunc(t.failedAlarms, func(known FailedAlarm) bool {
		return known.Class == report.Class && known.Error == report.Error
	})
	switch {
	case at >= 0:
		t.failedAlarms[at].Cold += report.Cold
		t.failedAlarms[at].Warm += report.Warm
		t.failedAlarms[at].Retries += report.Retries
	case len(t.failedAlarms) < mostFailedAlarms:
		if file, line := t.entries.source.LineOf(worker, report.Positions); file != "" {
			report.Place = fmt.Sprintf("%s:%d", file, line)
		}
		t.failedAlarms = append(t.failedAlarms, report.FailedAlarm)
	}
}
