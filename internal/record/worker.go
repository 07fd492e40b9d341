package record

import (
	"fmt"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

// workerOutput is nil unless a user's Worker has said or thrown something.
func (t *Trial) workerOutput(reading meter.Reading) *runs.Worker {
	if t.Site.Console == nil {
		return nil
	}
	worker := &runs.Worker{Exceptions: map[string]int64{}, Console: t.Site.Console.Lines()}
	for message, count := range reading.Exceptions {
		worker.Exceptions[t.Secrets.Text(message)] += int64(count)
	}
	if len(worker.Exceptions)+len(worker.Console) == 0 {
		return nil
	}
	return worker
}

func (t *Trial) judgeExceptions(worker *runs.Worker) {
	if worker != nil && len(worker.Exceptions) > 0 {
		t.Find(runs.Finding{Code: "worker-exceptions", Severity: runs.SeverityWarning, Message: fmt.Sprintf(
			"The Worker threw %s: %s.", format.Plural(total(worker.Exceptions), "uncaught exception"), format.Commonest(worker.Exceptions, 3))})
	}
}
