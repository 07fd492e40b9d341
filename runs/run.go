// Package runs holds the saved run: its types, and reading, writing and merging.
//
// A run is recorded first and shown afterwards, so every figure that a view
// shows is a field here. What was not measured is nil or absent, never zero.
package runs

import (
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
)

// Format is the version of run.json that this package writes.
const Format = 1

// Run is everything that one command measured.
type Run struct {
	Format  int     `json:"format"`
	Verdict Verdict `json:"verdict"`
	// Command is the subcommand that made the run, such as "rates".
	Command   string    `json:"command"`
	StartedAt time.Time `json:"startedAt"`
	Seconds   float64   `json:"seconds"`
	// Shard is set for one machine's share of a run, whose budgets are judged only once it is merged.
	Shard  *Shard `json:"shard,omitempty"`
	Seed   uint64 `json:"seed"`
	Target Target `json:"target"`
	// Scenario is what was asked for, with placeholders unfilled and any secret that was written into it hidden.
	Scenario json.RawMessage `json:"scenario,omitempty"`
	Versions Versions        `json:"versions"`
	// Prices is set where they were not the built-in ones.
	Prices   *estimator.Prices `json:"prices,omitempty"`
	Machine  Machine           `json:"machine"`
	Results  []Result          `json:"results"`
	Findings []Finding         `json:"findings"`
	// Budgets are the bounds as they were written, and BudgetOutcomes how each result fared.
	Budgets        []string `json:"budgets,omitempty"`
	BudgetOutcomes []Budget `json:"budgetOutcomes,omitempty"`
	// BudgetsOn names the one result that is held to them, where the others are only steps towards it.
	BudgetsOn string `json:"budgetsOn,omitempty"`
	// Accept lists the codes of the findings that the scenario says are intended.
	Accept []string `json:"accept,omitempty"`
	// Limit is the answer of a search. It is nil if the game could not be played.
	Limit *Limit `json:"limit,omitempty"`
}

// Target is where the rooms ran.
type Target struct {
	// Kind is "bench", "project", "url" or "cloudflare".
	Kind string `json:"kind"`
	// Name is the project's name, or the address without its query.
	Name string `json:"name,omitempty"`
	// StandIns and Unavailable list a project's bindings that are imitated locally, and that throw when used.
	StandIns    []string `json:"standIns,omitempty"`
	Unavailable []string `json:"unavailable,omitempty"`
	// Unmetered names what a project's config switches on that has a price and no meter, such as "traces".
	Unmetered []string `json:"unmetered,omitempty"`
	// Fault is how the bench was made to misbehave.
	Fault string `json:"fault,omitempty"`
}

// Versions says what made the figures.
type Versions struct {
	Roomscope string `json:"roomscope"`
	Go        string `json:"go"`
	Workerd   string `json:"workerd,omitempty"`
	Prices    string `json:"prices"`
}

// Machine is where the players ran.
type Machine struct {
	OS    string `json:"os"`
	Arch  string `json:"arch"`
	CPU   string `json:"cpu,omitempty"`
	Cores int    `json:"cores"`
}

// Verdict is the outcome of a run.
type Verdict string

// The outcomes of a run.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
	Interrupted  Verdict = "interrupted"
)

// Severity is what a finding does to the verdict.
type Severity string

// The severities of findings.
const (
	SeverityFail         Severity = "fail"
	SeverityInconclusive Severity = "inconclusive"
	SeverityWarning      Severity = "warning"
)

// Finding is something wrong with the rooms, or with the test.
type Finding struct {
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	Result   string   `json:"result,omitempty"`
	Room     string   `json:"room,omitempty"`
	CostUSD  float64  `json:"costUsd,omitempty"`
	// MonthlyUSD is what the fault costs in a month if it goes on.
	MonthlyUSD float64 `json:"monthlyUsd,omitempty"`
	// Message says what happened, what it costs and what to try.
	Message string `json:"message"`
	// Cause tells apart the findings of one code. Those that share it are joined, when the run ends, into one that
	// has their Count and their summed costs, and names the Others beside Room.
	Cause  string  `json:"cause,omitempty"`
	Count  int     `json:"count,omitempty"`
	Others *Others `json:"others,omitempty"`
	// Accepted marks a finding that the scenario says is intended. It is then only a warning.
	Accepted bool `json:"accepted,omitempty"`
	// Seed is the run's, and Replay a shell command that plays the fault again with --trace. They are set for the
	// faults of a scenario's game.
	Seed   uint64 `json:"seed,omitempty"`
	Replay string `json:"replay,omitempty"`
	// ReplayWith is flags that a detector wants in Replay, as they are typed. With --disturb, the command is a soak.
	ReplayWith string `json:"-"`
}

// Others is where else a finding's cause was found. A Finding points to it, and so can still be compared with ==.
type Others struct {
	Rooms []string `json:"rooms"`
}

// Rooms lists every room that the finding is about.
func (f Finding) Rooms() (rooms []string) {
	if f.Room != "" {
		rooms = append(rooms, f.Room)
	}
	if f.Others != nil {
		rooms = append(rooms, f.Others.Rooms...)
	}
	return rooms
}

// kind is the finding's entry in the catalogue.
func (f Finding) kind() finding.Kind {
	kind, _ := finding.Of(f.Code)
	return kind
}

// raise adds a finding about the whole run.
func (r *Run) raise(kind *finding.Kind, message string, args ...any) {
	r.Findings = append(r.Findings, Finding{
		Code: kind.Code, Severity: Severity(kind.Severity), Message: fmt.Sprintf(message, args...),
	})
}

// Judge gives the verdict of a run that was not interrupted. A failure that
// depends on timing does not stand when the test was at fault in the same result.
func Judge(findings []Finding) Verdict {
	verdict := Pass
	spoilt := map[string]bool{}
	for _, found := range findings {
		if found.Severity == SeverityInconclusive {
			verdict = Inconclusive
			spoilt[found.Result] = spoilt[found.Result] || found.kind().SpoilsTiming
		}
	}
	for _, found := range findings {
		excused := found.kind().Timed && (spoilt[found.Result] || spoilt[""])
		if found.Severity == SeverityFail && !excused {
			return Fail
		}
	}
	return verdict
}

// PricedAt records the prices that the run's figures come from.
func (r *Run) PricedAt(prices estimator.Prices) {
	r.Versions.Prices = prices.AsOf
	r.Prices = nil
	if !reflect.DeepEqual(prices.Completed(), estimator.ListPrices()) {
		r.Prices = &prices
	}
}

// PriceList is the run's own prices, or else today's built-in ones. A meter that is newer than the run has today's.
func (r *Run) PriceList() estimator.Prices {
	if r.Prices == nil {
		return estimator.ListPrices()
	}
	return r.Prices.Completed()
}

// Derive works out the figures of every result at the run's prices, and names what each bill leaves out.
func (r *Run) Derive() {
	for i := range r.Results {
		r.derive(&r.Results[i])
	}
}

func (r *Run) derive(result *Result) {
	result.Derive(r.PriceList())
	if result.Estimate != nil {
		result.Estimate.NotPriced = r.NotPriced(*result)
	}
}
