package e2e

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

const (
	daysInMonth    = 730.0 / 24
	secondsInMonth = 730.0 * 3600
	// wakeSeconds is what a bill assumes for each event that finds its object asleep.
	wakeSeconds = 0.02
)

// month is what a test works out that a month uses. It has its own list prices, so as to owe the estimator nothing.
type month struct {
	joins, messages, otherRequests float64
	rowsRead, rowsWritten          float64
	storedGB, logs                 float64
	// heldSeconds is the time for which timers, sockets and waits keep objects awake. It is 0 where they hibernate.
	heldSeconds float64
}

func (m month) requests() float64 { return m.joins + m.otherRequests + m.messages/20 }

func (m month) usd() float64 {
	over := func(used, included float64) float64 { return max(0, used-included) }
	logGB := m.logs * 1000 / 1e9
	return 5 +
		over(m.requests(), 1e6)*0.15/1e6 +
		over(m.joins, 10e6)*0.30/1e6 +
		over(m.heldSeconds*0.128, 400e3)*12.50/1e6 +
		over(m.rowsRead, 25e9)*0.001/1e6 +
		over(m.rowsWritten, 50e6)*1/1e6 +
		over(m.storedGB, 5)*0.20 +
		over(logGB, 50)*0.25 + over(logGB*7/30, 10)*0.10
}

// near allows 4%, since a stretched match may be 3% off its length.
func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	between(t, what, got, 0.96*want, 1.04*want)
}

// priced is a run with a bill from whole matches.
type priced struct {
	runs.Result
	t       *testing.T
	run     *runs.Run
	project string
}

// playPriced plays one room of a Worker in testdata for a second, and then its whole matches.
func playPriced(u *user, worker, scenario string, flags ...string) priced {
	u.t.Helper()
	project, _ := filepath.Abs(filepath.Join("testdata", worker))
	file := u.write("s.yaml", "rooms: 1\nduration: 1s\n"+scenario)
	flags = append([]string{file, "--project", project}, flags...)
	run := u.run("roomscope play --json --match-time 45s", flags...).saved()
	if run.Results[0].TwelfthMonthUSD == nil {
		u.t.Fatalf("no bill from whole matches: %+v", run.Findings)
	}
	return priced{run.Results[0], u.t, run, project}
}

// costs checks the first month against arithmetic, and that its lines are sorted and add up.
func (p priced) costs(want month) {
	p.t.Helper()
	used := p.Estimate.Usage
	near(p.t, "requests", used.Requests+used.MessagesIn/20, want.requests())
	if want.heldSeconds == 0 {
		// A handler takes as long as this machine does, so that time is only bounded.
		events := want.joins + want.messages + want.otherRequests
		between(p.t, "seconds awake for each event", used.AwakeSeconds/events, wakeSeconds/4, 10*wakeSeconds)
		want.heldSeconds = used.AwakeSeconds
	}
	near(p.t, "seconds awake", used.AwakeSeconds, want.heldSeconds)
	near(p.t, "monthlyUsd", *p.MonthlyUSD, want.usd())

	var sum float64
	for _, line := range p.CostLines {
		sum += line.MonthlyUSD
	}
	between(p.t, "the month, less the plan and the lines", math.Abs(*p.MonthlyUSD-5-sum), 0, 0.01)
	equal(p.t, "dearest first", slices.IsSortedFunc(p.CostLines, func(a, b estimator.CostLine) int {
		return cmp.Compare(b.MonthlyUSD, a.MonthlyUSD)
	}), true)
}

// finds fails unless the run has these findings, and no others but the machine's.
func (p priced) finds(codes ...string) {
	p.t.Helper()
	hasOnly(p.t, p.run, codes)
}

// lineOf returns the number of the one line of the Worker that has some code.
func (p priced) lineOf(code string) int {
	p.t.Helper()
	source, err := os.ReadFile(filepath.Join(p.project, "worker.js"))
	if err != nil || strings.Count(string(source), code) != 1 {
		p.t.Fatalf("%q is not in the Worker once: %v", code, err)
	}
	before, _, _ := strings.Cut(string(source), code)
	return strings.Count(before, "\n") + 1
}

// line returns what some code costs on a meter, for a cause.
func (p priced) line(meter estimator.Meter, code, cause string) estimator.CostLine {
	p.t.Helper()
	number := p.lineOf(code)
	i := slices.IndexFunc(p.CostLines, func(line estimator.CostLine) bool {
		return line.Meter == meter && line.File == "worker.js" && line.Line == number && line.Cause == cause
	})
	if i < 0 {
		p.t.Fatalf("no %s at worker.js:%d for %s among %+v", meter, number, cause, p.CostLines)
	}
	return p.CostLines[i]
}

// secondsAwake is how long some code keeps objects awake in the month.
func (p priced) secondsAwake(code, cause string) float64 {
	p.t.Helper()
	return p.line(estimator.MeterDuration, code, cause).Quantity / 0.128
}

// saves returns what the advice with these words saves in a month, or 0 if none is given.
func (p priced) saves(words string) float64 {
	for _, lever := range p.Estimate.Levers {
		if strings.Contains(lever.Change, words) {
			return lever.SavesUSD
		}
	}
	return 0
}

// firstAdvice is what saves the most.
func (p priced) firstAdvice() string {
	if len(p.Estimate.Levers) == 0 {
		return ""
	}
	return p.Estimate.Levers[0].Change
}
