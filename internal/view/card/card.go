// Package card gives a game's run as its answers: what a room holds, whether it survives, what it costs, and what
// to fix first. The terminal, the reports and the TUI all open on it.
package card

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/runs"
)

// Card is the answers of one run. Its texts may hold a room's own, and must be made safe before they are shown.
type Card struct {
	Name    string
	Verdict runs.Verdict
	Answers []Answer
	// Advice is what to do, the most pressing first, under a Heading. Rest names the findings that it leaves out.
	Heading string
	Advice  []string
	Rest    string
}

// Answer is one question's.
type Answer struct {
	Label, Text string
	// Bad is set if it holds a failure.
	Bad bool
}

// Title is such as "arena: FAIL".
func (c Card) Title() string { return c.Name + ": " + strings.ToUpper(string(c.Verdict)) }

// Of returns nil for a run of the bench's own players, and for a shard, whose verdict is not yet known.
func Of(run *runs.Run) *Card {
	name, isGame := gameOf(run)
	if !isGame || run.Shard != nil {
		return nil
	}
	c := &Card{Name: name, Verdict: run.Verdict}
	for _, answer := range []Answer{holds(run), played(run), survives(run), costs(run)} {
		if answer.Text != "" {
			c.Answers = append(c.Answers, answer)
		}
	}
	c.advise(run)
	return c
}

// gameOf reads the scenario's name from the plan that was saved.
func gameOf(run *runs.Run) (name string, isGame bool) {
	type scenario struct{ Name, Protocol string }
	var plan struct {
		scenario
		Game, Room scenario
	}
	// A plan of another form is not a game's.
	_ = json.Unmarshal(run.Scenario, &plan)
	for _, s := range []scenario{plan.scenario, plan.Game, plan.Room} {
		if s.Protocol == "" {
			continue
		}
		if s.Name == "roomscope" && run.Target.Kind == "project" {
			// That is only the name of its file.
			return cmp.Or(run.Target.Name, s.Name), true
		}
		return s.Name, true
	}
	return "", false
}

// asWritten is the result of the scenario as it was written, or nil.
func asWritten(run *runs.Run) *runs.Result {
	if len(run.Results) == 0 || run.Command != "play" && run.Command != "measure" {
		return nil
	}
	return &run.Results[0]
}

// isStep reports whether a result is one size of a search, in which the room may have been meant to give way.
func isStep(run *runs.Run, name string) bool {
	first := asWritten(run)
	return run.Limit != nil && name != "" && name != "soak" && (first == nil || name != first.Name)
}

// findingsOf returns those with one of some codes, apart from the warnings of a search's steps.
func findingsOf(run *runs.Run, codes ...string) []runs.Finding {
	return slices.DeleteFunc(slices.Clone(run.Findings), func(found runs.Finding) bool {
		isOfStep := isStep(run, found.Result) && found.Severity == runs.SeverityWarning
		return isOfStep || len(codes) > 0 && !slices.Contains(codes, found.Code)
	})
}

func sentences(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, strings.TrimSuffix(part, "."))
		}
	}
	return strings.Join(kept, ". ")
}
