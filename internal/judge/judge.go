// Package judge turns evidence into findings.
//
// Each detector is a function of plain values: it reads no clock, asks no runtime and keeps nothing. Package record
// gathers those values, and saves what comes back.
package judge

import (
	"fmt"
	"slices"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/runs"
)

// Judgement is what detectors made of some evidence.
type Judgement struct {
	Findings []runs.Finding
	// Checked lists the kinds for which there was enough to look at, whether or not they were found.
	Checked []*finding.Kind
}

// New returns a finding with the severity that the catalogue gives it.
func New(kind *finding.Kind, message string, args ...any) runs.Finding {
	return runs.Finding{Code: kind.Code, Severity: runs.Severity(kind.Severity), Message: fmt.Sprintf(message, args...)}
}

// Has reports whether any of the findings is of one of the kinds.
func Has(findings []runs.Finding, kinds ...*finding.Kind) bool {
	return slices.ContainsFunc(findings, func(found runs.Finding) bool { return isOf(found, kinds...) })
}

func isOf(found runs.Finding, kinds ...*finding.Kind) bool {
	return slices.ContainsFunc(kinds, func(kind *finding.Kind) bool { return kind.Code == found.Code })
}

// raise adds a finding, and returns it so that the caller can add its room and its cost before the next.
func (j *Judgement) raise(kind *finding.Kind, message string, args ...any) *runs.Finding {
	j.Findings = append(j.Findings, New(kind, message, args...))
	return &j.Findings[len(j.Findings)-1]
}

func (j *Judgement) checked(kinds ...*finding.Kind) { j.Checked = append(j.Checked, kinds...) }

func awakeCost(prices estimator.Prices, seconds float64) float64 {
	return prices.ListCost(estimator.Usage{AwakeSeconds: seconds})
}

func total(counts map[string]int64) (sum int64) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

// Accept makes warnings of the findings whose codes the scenario says are intended.
func (j Judgement) Accept(codes []string) {
	for i, found := range j.Findings {
		if slices.Contains(codes, found.Code) {
			j.Findings[i].Accepted = true
			j.Findings[i].Severity = runs.SeverityWarning
		}
	}
}
