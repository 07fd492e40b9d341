package runs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// Comparison is what changed between two runs.
type Comparison struct {
	Warnings []string `json:"warnings,omitempty"`
	// Sound is false if either run was inconclusive or cut short, or the new one lost its ticks, so that timings prove nothing.
	Sound   bool           `json:"sound"`
	Results []ResultChange `json:"results"`
	// NewFindings are of kinds that the old run did not have.
	NewFindings []Finding `json:"newFindings,omitempty"`
}

// ResultChange is what changed in one result.
type ResultChange struct {
	Name    string         `json:"name"`
	Figures []FigureChange `json:"figures"`
	Money   *MoneyChange   `json:"money,omitempty"`
}

// Compare pairs results by name, or the only two that there are.
func Compare(before, after *Run) (Comparison, error) {
	c := Comparison{Sound: true}
	c.warnOfDifferences(before, after)
	for _, result := range after.Results {
		i := slices.IndexFunc(before.Results, func(old Result) bool { return old.Name == result.Name || len(before.Results)+len(after.Results) == 2 })
		if i < 0 {
			c.Warnings = append(c.Warnings, fmt.Sprintf("Only the new run has the result %q.", result.Name))
			continue
		}
		old := before.Results[i]
		if old.TicksPerSecond != nil && result.TicksPerSecond == nil {
			c.Sound = false
			c.Warnings = append(c.Warnings, fmt.Sprintf("No tick was seen in the new run's %q, so its speed cannot be compared.", result.Name))
		}
		failed, money := compareFailures(old, result), compareMoney(old, result, before.PriceList(), after.PriceList())
		if money != nil {
			money.Doubt = cmp.Or(doubtOfCost(failed), doubtOfCalls(old.Worker, result.Worker))
			money.NotPriced = after.NotPriced(result)
		}
		c.Results = append(c.Results, ResultChange{result.Name, append(compareFigures(old, result), failed...), money})
	}
	if len(c.Results) == 0 {
		return c, errors.New("the runs have no result of the same name, so there is nothing to compare")
	}
	if len(c.Results) < len(before.Results) {
		c.Warnings = append(c.Warnings, "The old run has results that the new one lacks.")
	}
	for _, finding := range after.Findings {
		sameKind := func(other Finding) bool { return other.Code == finding.Code }
		if !slices.ContainsFunc(before.Findings, sameKind) && !slices.ContainsFunc(c.NewFindings, sameKind) {
			c.NewFindings = append(c.NewFindings, finding)
		}
	}
	return c, nil
}

func (c *Comparison) warnOfDifferences(before, after *Run) {
	warn := func(differs bool, warning string) {
		if differs {
			c.Warnings = append(c.Warnings, warning)
		}
	}
	var scenarios [2]any
	_, _ = json.Unmarshal(before.Scenario, &scenarios[0]), json.Unmarshal(after.Scenario, &scenarios[1])
	warn(!reflect.DeepEqual(scenarios[0], scenarios[1]), "The scenarios differ, so a change may be the test's and not the game's.")
	warn(before.Machine != after.Machine, "The machines differ, so timings may not be comparable.")
	warn(before.Target.Kind != after.Target.Kind || before.Versions.Workerd != after.Versions.Workerd, "The rooms ran on different runtimes.")
	warn(before.Versions.Prices != after.Versions.Prices || !reflect.DeepEqual(before.PriceList(), after.PriceList()),
		"The runs were priced differently, so a change in cost may be the prices' and not the game's.")
	whole := func(result Result) bool { return result.TwelfthMonthUSD != nil }
	warn(slices.ContainsFunc(before.Results, whole) != slices.ContainsFunc(after.Results, whole),
		"Only one run was priced from whole matches, so a change in the month may be the method's and not the game's.")
	profiled := func(result Result) bool { return len(result.Profiles) > 0 }
	warn(slices.ContainsFunc(before.Results, profiled) != slices.ContainsFunc(after.Results, profiled), "Only one run was profiled, which slowed it.")
	for i, run := range []*Run{before, after} {
		unsound := run.Verdict == Interrupted || slices.ContainsFunc(run.Findings, func(finding Finding) bool { return finding.kind().SpoilsTiming })
		warn(unsound, fmt.Sprintf("The %s run was cut short or its test was at fault, so its timings prove nothing.", []string{"old", "new"}[i]))
		c.Sound = c.Sound && !unsound
	}
}
