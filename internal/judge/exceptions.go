package judge

import (
	"maps"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// mostRetries is how often Cloudflare tries an alarm again that throws.
const mostRetries = 6

// exceptions reports what a Worker threw. An alarm that is retried has a finding of its own.
func (j *Judgement) exceptions(worker *runs.Worker) {
	if worker == nil {
		return
	}
	if thrown := apartFromAlarms(worker); len(thrown) > 0 {
		j.raise(finding.WorkerExceptions, "The Worker threw %s: %s.",
			format.Plural(total(thrown), "uncaught exception"), strings.TrimSuffix(format.Commonest(thrown, 3), "."))
	}
	for i, alarm := range worker.FailedAlarms {
		same := func(other runs.FailedAlarm) bool { return other.Class == alarm.Class && other.Place == alarm.Place }
		if slices.IndexFunc(worker.FailedAlarms, same) == i {
			j.failedAlarm(alarm)
		}
	}
}

func apartFromAlarms(worker *runs.Worker) map[string]int64 {
	thrown := maps.Clone(worker.Exceptions)
	for message, count := range worker.AlarmExceptions {
		if thrown[message] > count {
			thrown[message] -= count
		} else {
			delete(thrown, message)
		}
	}
	return thrown
}

func (j *Judgement) failedAlarm(alarm runs.FailedAlarm) {
	when := ""
	cure := "Mend the handler, or catch the error and set the alarm again."
	if alarm.Cold {
		when = " after a cold start"
		cure = "An alarm can wake an object that has lost its memory: keep what it needs in storage, and load it there " +
			"or in the constructor."
	}
	found := j.raise(finding.WorkerExceptions, "The alarm of %s throws%s%s (%s). It is retried, six times at most, "+
		"and then dropped with its work undone, so it is no leak. %s",
		alarm.Class, when, format.Either(alarm.Place == "", "", ", at "+alarm.Place), alarm.Error, cure)
	found.Cause = alarm.Class + ": alarm " + alarm.Place
}
