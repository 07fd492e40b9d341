package survival

import (
	"errors"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/runs"
)

// Outcome is what came of one kind of disturbance.
type Outcome struct {
	Row runs.Survival
	judge.Judgement
}

// Unchecked is the outcome of a kind that could not be tried.
func Unchecked(kind string, why error) Outcome {
	return Outcome{Row: runs.Survival{Of: kind, Outcome: runs.SurvivalNotChecked, Note: sentence(why.Error())}}
}

// Examine tries one of the Kinds.
func (q *Inquiry) Examine(kind string) Outcome {
	switch kind {
	case Hibernation:
		return q.hibernation()
	case Eviction:
		return q.eviction()
	}
	return q.restart()
}

// tally gathers an outcome, point by point.
type tally struct {
	Outcome
	// gaps says why points were not judged.
	gaps []string
	// stopped is set when there is no use in more points.
	stopped bool
}

func newTally(kind string) *tally {
	return &tally{Outcome: Outcome{Row: runs.Survival{Of: kind, Outcome: runs.SurvivalNotChecked}}}
}

// miss records why a point was not judged.
func (t *tally) miss(at point, err error) {
	var why unjudged
	t.stopped = !errors.As(err, &why)
	reason := strings.TrimSuffix(err.Error(), ".")
	for i, gap := range t.gaps {
		if names, earlier, _ := strings.Cut(gap, ": "); earlier == reason {
			t.gaps[i] = names + ", " + at.name + ": " + reason
			return
		}
	}
	if t.stopped {
		t.gaps = append(t.gaps, "Stopped at "+at.name+": "+reason)
	} else {
		t.gaps = append(t.gaps, "Not judged at "+at.name+": "+reason)
	}
}

// raise records the finding of a pair, in place of any earlier one.
func (t *tally) raise(kind *finding.Kind, severity runs.Severity, p pair, message string) {
	found := judge.New(kind, "%s", message)
	found.Severity = severity
	found.ReplayWith = p.test.Disturbance.Replay()
	t.Findings = []runs.Finding{found}
	t.Row.Outcome = runs.SurvivalPartial
	if severity == runs.SeverityFail {
		t.Row.Outcome = runs.SurvivalFailed
		t.stopped = true
	}
}

// pass records that the game was seen to survive, unless something was found.
func (t *tally) pass(kind *finding.Kind) {
	if len(t.Findings) == 0 {
		t.Row.Outcome = runs.Survived
		t.Checked = []*finding.Kind{kind}
	}
}

// end returns the outcome, with a note that may be empty.
func (t *tally) end(note string) Outcome {
	slices.SortFunc(t.Row.Points, inMatchOrder)
	if len(t.Findings) > 0 {
		t.Row.Note = "See " + t.Findings[0].Code + "."
		return t.Outcome
	}
	notes := []string{sentence(note)}
	for _, gap := range t.gaps {
		notes = append(notes, sentence(gap))
	}
	t.Row.Note = strings.TrimSpace(strings.Join(notes, " "))
	return t.Outcome
}

func inMatchOrder(a, b string) int {
	order := []string{"lobby", "start", "early", "late"}
	return slices.Index(order, a) - slices.Index(order, b)
}

func sentence(clause string) string {
	if clause == "" {
		return ""
	}
	return capital(strings.TrimSuffix(clause, ".")) + "."
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
