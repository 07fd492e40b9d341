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
	// Deployed is set for a local run and a deployed one. The local run is then the old one, whichever came first.
	Deployed bool `json:"deployed,omitempty"`
	// NewFindings are of kinds that the old run did not have.
	NewFindings []Finding `json:"newFindings,omitempty"`
}

// ResultChange is what changed in one result.
type ResultChange struct {
	Name    string         `json:"name"`
	Figures []FigureChange `json:"figures"`
	Money   *MoneyChange   `json:"money,omitempty"`
	// Beside takes the place of Money for a local run and a deployed one.
	Beside *Beside `json:"beside,omitempty"`
}

// Compare pairs results by name, or the only two that there are.
func Compare(before, after *Run) (Comparison, error) {
	if before.isDeployed() && after.isLocal() {
		before, after = after, before
	}
	c := Comparison{Sound: true, Deployed: before.isLocal() && after.isDeployed()}
	c.warnOfDifferences(before, after)
	for _, result := range after.Results {
		i := slices.IndexFunc(before.Results, func(old Result) bool { return old.Name == result.Name || len(before.Results)+len(after.Results) == 2 })
		if i < 0 {
			c.Warnings = append(c.Warnings, fmt.Sprintf("Only the %s run has the result %q.", c.sides()[1], result.Name))
			continue
		}
		old := before.Results[i]
		if c.Deployed {
			c.Results = append(c.Results, compareDeployed(old, result))
			continue
		}
		if old.TicksPerSecond != nil && result.TicksPerSecond == nil {
			c.Sound = false
			c.Warnings = append(c.Warnings, fmt.Sprintf("No tick was seen in the new run's %q, so its speed cannot be compared.", result.Name))
		}
		failed, money := compareFailures(old, result), compareMoney(old, result, before.PriceList(), after.PriceList())
		if money != nil {
			money.Doubt = cmp.Or(doubtOfCost(failed), doubtOfCalls(old.Worker, result.Worker))
			money.NotPriced = after.NotPriced(result)
		}
		c.Results = append(c.Results, ResultChange{
			Name: result.Name, Figures: append(compareFigures(old, result), failed...), Money: money,
		})
	}
	if len(c.Results) == 0 {
		return c, errors.New("the runs have no result of the same name, so there is nothing to compare")
	}
	if len(c.Results) < len(before.Results) {
		c.Warnings = append(c.Warnings, fmt.Sprintf("The %s run has results that the %s one lacks.", c.sides()[0], c.sides()[1]))
	}
	for _, finding := range after.Findings {
		sameKind := func(other Finding) bool { return other.Code == finding.Code }
		if !slices.ContainsFunc(before.Findings, sameKind) && !slices.ContainsFunc(c.NewFindings, sameKind) {
			c.NewFindings = append(c.NewFindings, finding)
		}
	}
	return c, nil
}

// sides names the two runs.
func (c *Comparison) sides() [2]string {
	if c.Deployed {
		return [2]string{"local", "deployed"}
	}
	return [2]string{"old", "new"}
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
	for i, run := range []*Run{before, after} {
		unsound := run.Verdict == Interrupted || slices.ContainsFunc(run.Findings, func(finding Finding) bool { return finding.kind().SpoilsTiming })
		warn(unsound, fmt.Sprintf("The %s run was cut short or its test was at fault, so its timings prove nothing.", c.sides()[i]))
		c.Sound = c.Sound && !unsound
	}
	// The rest would be true of every such pair, or is about figures that are not compared.
	if c.Deployed {
		return
	}
	warn(before.Machine != after.Machine, "The machines differ, so timings may not be comparable.")
	warn(before.Target.Kind != after.Target.Kind || before.Versions.Workerd != after.Versions.Workerd, "The rooms ran on different runtimes.")
	warn(before.Versions.Prices != after.Versions.Prices || !reflect.DeepEqual(before.PriceList(), after.PriceList()),
		"The runs were priced differently, so a change in cost may be the prices' and not the game's.")
	whole := func(result Result) bool { return result.TwelfthMonthUSD != nil }
	warn(slices.ContainsFunc(before.Results, whole) != slices.ContainsFunc(after.Results, whole),
		"Only one run was priced from whole matches, so a change in the month may be the method's and not the game's.")
	profiled := func(result Result) bool { return len(result.Profiles) > 0 }
	warn(slices.ContainsFunc(before.Results, profiled) != slices.ContainsFunc(after.Results, profiled), "Only one run was profiled, which slowed it.")
}
