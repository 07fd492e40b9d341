package record

import (
	"context"
	"fmt"
	"strings"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/runs"
)

// prepare takes the steps that come once before the play, and keeps what they use out of every figure.
func (t *Trial) prepare(ctx context.Context) error {
	platform := t.Site.Platform()
	if t.Spec.Prepare != nil {
		if err := t.Spec.Prepare(ctx, t.Site); err != nil {
			return t.explainPreparation(ctx, err)
		}
		if platform != nil {
			platform.AwaitQueues(ctx)
		}
		if err := t.Site.Meter().StartOver(ctx); err != nil {
			return err
		}
	}
	if platform != nil {
		t.storedAtStart = platform.Stored()
	}
	return nil
}

// explainPreparation adds what the Worker threw or lacked, since no report will show it.
func (t *Trial) explainPreparation(ctx context.Context, err error) error {
	ctx, cancel := context.WithTimeout(ctx, usualSilence)
	defer cancel()
	reading, _ := t.Site.Meter().Read(ctx)
	worker := t.workerOutput(reading)
	if worker == nil {
		return err
	}
	var said []string
	if len(worker.Exceptions) > 0 {
		said = append(said, "The Worker threw "+format.ByCount(worker.Exceptions)[0]+".")
	}
	if lacked := judge.Lacked(worker); lacked != "" {
		said = append(said, lacked)
	}
	if len(said) == 0 {
		return err
	}
	return fmt.Errorf("%w. %s", err, format.Text(strings.Join(said, " ")))
}

// awaitQueues lets the consumers finish, so that the work for the last matches' messages is in the usage.
func (t *Trial) awaitQueues(ctx context.Context) {
	if platform := t.Site.Platform(); platform != nil && !t.Spec.Probe {
		t.queuesBehind = !platform.AwaitQueues(ctx)
	}
}

// addStored gives a result's usage what the play has added to D1, KV and R2.
func (t *Trial) addStored(result *runs.Result) {
	platform := t.Site.Platform()
	if platform == nil || result.Usage == nil {
		return
	}
	added := platform.Stored().Minus(t.storedAtStart)
	result.Usage.D1StoredGB = max(0, added.D1StoredGB)
	result.Usage.WorkersKVStoredGB = max(0, added.WorkersKVStoredGB)
	result.Usage.R2StoredGB = max(0, added.R2StoredGB)
}

// addEachMonth gives the model of a match what does not grow with matches: the seed data and the crons.
func (t *Trial) addEachMonth(ctx context.Context, result *runs.Result) {
	if t.Site.Platform() == nil || t.Spec.Probe {
		return
	}
	// The rest of the model of a match that ends by itself is derived from the rooms' rows.
	if result.PerMatch == nil && t.countsMatches() {
		result.PerMatch = &estimator.Measured{}
	}
	if result.PerMatch == nil {
		return
	}
	result.PerMatch.EachMonth = result.PerMatch.EachMonth.Plus(t.storedAtStart)
	if t.queuesBehind {
		result.PerMatch.Doubts = append(result.PerMatch.Doubts,
			"A queue still had messages when the run ended, so part of its consumer's work is not in this bill.")
	}
	if len(result.Crons) > 0 {
		t.priceCrons(ctx, result)
		result.Worker = t.workerOutput(t.Site.Meter().Totals())
	}
}

// missingTables gives each table the step that would make it.
func (t *Trial) missingTables(counts map[string]int) map[string]string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	steps := map[string]string{}
	for table := range counts {
		if t.stepsForTables[table] == "" {
			t.stepsForTables[table] = t.Site.Platform().StepForTable(table)
		}
		steps[t.recorder.Secrets.Text(table)] = t.stepsForTables[table]
	}
	return steps
}
