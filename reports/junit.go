package reports

import (
	"cmp"
	"encoding/xml"
	"io"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Seconds  float64     `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Body    string `xml:",chardata"`
}

// add counts a case: a failure for what fails, and an error for what makes a run inconclusive.
func (s *junitSuite) add(class, name string, severity runs.Severity, message string) {
	message = format.Text(message)
	c := junitCase{Class: format.Text(class), Name: format.Text(name)}
	switch note := (&junitNote{Message: message}); severity {
	case runs.SeverityFail:
		c.Failure, s.Failures = note, s.Failures+1
	case runs.SeverityInconclusive:
		c.Error, s.Errors = note, s.Errors+1
	case junitSkipped:
		c.Skipped, s.Skipped = note, s.Skipped+1
	default:
		c.Output = message
	}
	s.Cases, s.Tests = append(s.Cases, c), s.Tests+1
}

// addReplay gives the last case the command that shows it again, as the body that CI shows under its message.
func (s *junitSuite) addReplay(command string) {
	last := &s.Cases[len(s.Cases)-1]
	if note := cmp.Or(last.Failure, last.Error); note != nil {
		note.Body = format.Text(command)
	} else if command != "" {
		last.Output += "\n" + format.Text(command)
	}
}

const junitSkipped runs.Severity = "skipped"

// JUnit writes a run's budgets, checks and findings as test cases for CI.
func JUnit(w io.Writer, run *runs.Run) error {
	suite := &junitSuite{Name: "roomscope " + format.Text(run.Command), Seconds: run.Seconds}
	if run.Verdict == runs.Interrupted {
		suite.add("run", "finished", runs.SeverityInconclusive, "The run was interrupted.")
	} else {
		suite.add("run", "finished", "", "")
	}
	for _, budget := range run.BudgetOutcomes {
		var severity runs.Severity
		switch budget.Outcome {
		case runs.BudgetBroken:
			severity = runs.SeverityFail
		case runs.BudgetNotApplied:
			severity = junitSkipped
		case runs.BudgetNotMeasured:
			severity = runs.SeverityInconclusive
		}
		message := string(budget.Outcome) + ": " + cmp.Or(budget.Reason, optional(budget.Value, format.Precise))
		suite.add(cmp.Or(budget.Result, "run"), budget.Figure+" "+budget.Bound, severity, message)
	}
	for _, result := range run.Results {
		for _, code := range sortedKeys(result.Checks) {
			switch outcome := result.Checks[code]; outcome {
			case runs.Found: // Its finding is added below.
			case runs.NotChecked:
				suite.add(result.Name, code, junitSkipped, string(outcome))
			default:
				suite.add(result.Name, code, "", string(outcome))
			}
		}
	}
	for _, finding := range run.Findings {
		if !strings.HasPrefix(finding.Code, "budget") {
			suite.add(cmp.Or(finding.Result, "run"), strings.TrimSpace(finding.Code+" "+finding.Room), finding.Severity, finding.Message)
			suite.addReplay(finding.Replay)
		}
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   *junitSuite
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}

func addBudgets(p *Page, budgets []runs.Budget) {
	t := newTable(words("Result"), words("Figure"), figures("", "Measured", "Budget"), words("Outcome"))
	for _, budget := range budgets {
		outcome := string(budget.Outcome)
		if budget.Reason != "" {
			outcome += ": " + budget.Reason
		}
		t.add(cells(budget.Result, budget.Figure, optional(budget.Value, format.Precise), budget.Bound, outcome))
	}
	p.addTable("Budgets", t)
}
