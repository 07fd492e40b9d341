package judge

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// unanswered is a host or a binding whose calls failed because it does not run here.
type unanswered struct {
	// what completes "Play failed after…".
	what string
	// mock is what to paste, and empty if no mock can answer it.
	mock string
	// step is what to add to setup.run instead, for a table that is missing.
	step string
	// worker names the Worker whose config would answer it instead.
	worker string
}

// unansweredCalls lists the tables, the bindings and then the hosts, each from the most called.
func unansweredCalls(worker *runs.Worker) (all []unanswered) {
	if worker == nil {
		return nil
	}
	for _, table := range slices.Sorted(maps.Keys(worker.MissingTables)) {
		all = append(all, unanswered{
			what: fmt.Sprintf(`D1 answered "no such table: %s"`, table), step: worker.MissingTables[table],
		})
	}
	for _, name := range format.ByCount(worker.Unavailable) {
		if absent := worker.AbsentWorkers[name]; absent != "" {
			what := fmt.Sprintf("the binding %s threw, since its Worker %s is not run", name, absent)
			all = append(all, unanswered{what: what, worker: absent})
			continue
		}
		all = append(all, unanswered{
			what: fmt.Sprintf("the binding %s, which has no local stand-in, threw", name),
			mock: fmt.Sprintf("{binding: %s, delay: 800ms, json: {}}", name),
		})
	}
	for _, origin := range format.ByCount(worker.Blocked) {
		call := unanswered{what: fmt.Sprintf("a request to %s was blocked", origin)}
		if strings.HasPrefix(origin, "http") {
			call.mock = fmt.Sprintf("{fetch: %q, delay: 300ms, status: 200, json: {}}", origin+"/*")
		}
		all = append(all, call)
	}
	return all
}

// cure says how to have the calls answered.
func cure(worker *runs.Worker, calls []unanswered) string {
	var mocks, steps []string
	for _, call := range calls {
		if call.worker != "" {
			return fmt.Sprintf("Give --config for each Worker: first the one that players reach, and then %s.", call.worker)
		}
		if call.step != "" && !slices.Contains(steps, call.step) {
			steps = append(steps, call.step)
		}
		if call.mock != "" {
			mocks = append(mocks, call.mock)
		}
	}
	if len(steps) > 0 {
		return "A local database has only its migrations. Add the rest of its schema to the scenario: " +
			"setup: {run: [" + strings.Join(steps, ", ") + "]}"
	}
	if len(mocks) == 0 {
		return "--allow-outbound lets it through."
	}
	// A second mocks key would be an error.
	if len(worker.Mocked) > 0 {
		return "Add this to the scenario's mocks, with the real delay and answer: " + strings.Join(mocks, ", ")
	}
	return "Add this to the scenario, with the real delay and answer: mocks: [" + strings.Join(mocks, ", ") + "]"
}

// Lacked says what a Worker needed that it does not have here, and how to supply it. It is empty if nothing.
func Lacked(worker *runs.Worker) string {
	calls := unansweredCalls(worker)
	if len(calls) == 0 {
		return ""
	}
	return fmt.Sprintf("Before that, %s. %s", calls[0].what, cure(worker, calls))
}

// Unanswered puts the bill in doubt if a host was blocked or a binding threw, though the game played on.
func Unanswered(worker *runs.Worker) (j Judgement) {
	calls := unansweredCalls(worker)
	if len(calls) == 0 {
		return j
	}
	var happened []string
	for _, call := range calls {
		happened = append(happened, call.what)
	}
	found := j.raise(finding.BillInDoubt,
		"The bill may be too low, because %s. The wait for an answer, and what follows one, are not in it. %s",
		strings.Join(happened, "; "), cure(worker, calls))
	found.Cause = strings.Join(happened, "; ")
	return j
}

// blameWhatIsNotLocal takes a failure off the game if it may have come of something that we could not give it.
func (j *Judgement) blameWhatIsNotLocal(worker *runs.Worker) {
	calls := unansweredCalls(worker)
	if len(calls) == 0 || !j.Unplayed() {
		return
	}
	last := &j.Findings[len(j.Findings)-1]
	effect, _, _ := strings.Cut(last.Message, ". ")
	*last = New(finding.NotLocal, "Play failed after %s. %s. %s",
		calls[0].what, strings.TrimSuffix(effect, "."), cure(worker, calls))
}
