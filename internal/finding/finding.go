// Package finding is the catalogue of findings. Each kind is declared here once, and the verdict,
// "roomscope explain" and docs/findings.md all come from these entries.
package finding

import (
	"cmp"
	"slices"
)

// Severity is what a finding does to the verdict.
type Severity string

// The severities, as run.json spells them.
const (
	Fail         Severity = "fail"
	Inconclusive Severity = "inconclusive"
	Warning      Severity = "warning"
)

// Party is whom a finding blames.
type Party string

// The parties. Only a fault of the game can fail a run.
const (
	Game     Party = "the game"
	Scenario Party = "the scenario"
	Machine  Party = "this machine"
)

// Kind is one entry of the catalogue.
type Kind struct {
	Code     string
	Severity Severity
	Blames   Party
	// Explanation says when it is raised and what to do, in Markdown that also reads as plain text.
	Explanation string
	// Timed marks what a struggling test can cause by itself.
	// Beside a finding that SpoilsTiming it says so, and a failure does not stand.
	Timed bool
	// SpoilsTiming marks a fault of the test, after which its timings prove nothing.
	SpoilsTiming bool
	// Symptom marks what follows from play that did not happen. It is left out where the cause has a finding.
	Symptom bool
}

var catalogue = map[string]*Kind{}

func declare(code string, severity Severity, blames Party, explanation string) *Kind {
	if catalogue[code] != nil {
		panic("the finding " + code + " is declared twice")
	}
	catalogue[code] = &Kind{Code: code, Severity: severity, Blames: blames, Explanation: explanation}
	return catalogue[code]
}

func (k *Kind) symptom() *Kind {
	k.Symptom = true
	return k
}

func (k *Kind) timed() *Kind {
	k.Timed = true
	return k
}

func (k *Kind) spoilsTiming() *Kind {
	k.SpoilsTiming = true
	return k
}

// Of returns the entry for a code. A code from a later release has none, and gets the zero Kind.
func Of(code string) (kind Kind, known bool) {
	if entry := catalogue[code]; entry != nil {
		return *entry, true
	}
	return Kind{}, false
}

// All lists the catalogue by code.
func All() (kinds []Kind) {
	for _, kind := range catalogue {
		kinds = append(kinds, *kind)
	}
	slices.SortFunc(kinds, func(a, b Kind) int { return cmp.Compare(a.Code, b.Code) })
	return kinds
}
