package runs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
)

// Shard is one machine's share of a run's rooms.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Of    int `json:"of"`
	// Label, such as a region, groups the merged results.
	Label string `json:"label,omitempty"`
}

// Has reports whether the room with this number, counted from 0, is the shard's. A nil shard has every room.
func (s *Shard) Has(room int) bool { return s == nil || room%s.Of == s.Index-1 }

// Numbers lists the shard's rooms among so many.
func (s *Shard) Numbers(rooms int) (numbers []int) {
	for room := range rooms {
		if s.Has(room) {
			numbers = append(numbers, room)
		}
	}
	return numbers
}

// Merge joins shards into the run that one machine would have made. A shard that is missing,
// repeated, cut short or of another plan gets a finding. It is priced as the shards were, unless
// prices are given. The shards' findings are kept. The caller applies budgets, and then Judge.
func Merge(shards []*Run, prices *estimator.Prices) (*Run, error) {
	if len(shards) == 0 || slices.ContainsFunc(shards, func(run *Run) bool { return run.Shard == nil }) {
		return nil, errors.New("only runs that were made with --shard can be merged")
	}
	shards = slices.Clone(shards)
	slices.SortStableFunc(shards, func(a, b *Run) int { return a.Shard.Index - b.Shard.Index })
	// The plan that most shards share is the run's.
	agreeing := func(run *Run) int {
		return len(slices.DeleteFunc(slices.Clone(shards), func(other *Run) bool { return mismatch(run, other) != "" }))
	}
	model := slices.MaxFunc(shards, func(a, b *Run) int { return agreeing(a) - agreeing(b) })
	merged := *model
	merged.Shard, merged.Results, merged.Findings, merged.Seconds = nil, nil, nil, 0
	shards = merged.admit(shards, model)
	for _, shard := range shards {
		if shard.StartedAt.Before(merged.StartedAt) {
			merged.StartedAt = shard.StartedAt
		}
	}
	merged.warnOfDifferences(shards)
	prices = cmp.Or(prices, new(model.PriceList()))
	merged.PricedAt(*prices)
	merged.addResults(shards)
	return &merged, nil
}

func mismatch(model, run *Run) string {
	var scenarios [2]bytes.Buffer
	_, _ = json.Compact(&scenarios[0], model.Scenario), json.Compact(&scenarios[1], run.Scenario)
	switch {
	case run.Shard.Of != model.Shard.Of:
		return "number of shards"
	case run.Command != model.Command || scenarios[0].String() != scenarios[1].String():
		return "scenario"
	case run.Seed != model.Seed:
		return "seed"
	case run.Target.Kind != model.Target.Kind || run.Target.Name != model.Target.Name || run.Target.Fault != model.Target.Fault:
		return "target"
	case !slices.Equal(run.Budgets, model.Budgets):
		return "set of budgets"
	case !reflect.DeepEqual(run.PriceList(), model.PriceList()):
		return "list of prices"
	}
	return ""
}

// admit returns the shards that belong to the run.
func (r *Run) admit(shards []*Run, model *Run) (admitted []*Run) {
	seen := map[int]bool{}
	for _, run := range shards {
		name := fmt.Sprintf("Shard %d/%d", run.Shard.Index, run.Shard.Of)
		switch difference := mismatch(model, run); {
		case difference != "":
			r.raise(finding.ShardMismatched, "%s has another %s than the rest, and is left out.", name, difference)
		case seen[run.Shard.Index]:
			r.raise(finding.ShardRepeated, "%s was given more than once, and counts once.", name)
		default:
			seen[run.Shard.Index] = true
			admitted = append(admitted, run)
			if run.Verdict == Interrupted {
				r.raise(finding.ShardCutShort, "%s did not finish. What it reported is kept, and it was not played again.", name)
			}
		}
	}
	const mostNamed = 100
	for index := 1; index <= model.Shard.Of && len(r.Findings) < mostNamed; index++ {
		if !seen[index] {
			r.raise(finding.ShardMissing, "Shard %d/%d is missing, so its rooms are not in these figures.", index, model.Shard.Of)
		}
	}
	return admitted
}

// warnOfDifferences names what leaves each shard true, but the whole less like one machine's run.
func (r *Run) warnOfDifferences(shards []*Run) {
	const mostSecondsApart = 5
	if i := slices.IndexFunc(shards, func(run *Run) bool { return run.Versions.Roomscope != r.Versions.Roomscope }); i >= 0 {
		r.raise(finding.ShardVersions, "Shard %d/%d was played by Roomscope %s, and others by %s.",
			shards[i].Shard.Index, shards[i].Shard.Of, shards[i].Versions.Roomscope, r.Versions.Roomscope)
	}
	last := slices.MaxFunc(shards, func(a, b *Run) int { return a.StartedAt.Compare(b.StartedAt) })
	// Local rooms share nothing with another shard's, whenever they are played.
	if apart := last.StartedAt.Sub(r.StartedAt).Seconds(); apart > mostSecondsApart && r.Target.Kind == "url" {
		r.raise(finding.ShardsApart, "Shard %d/%d began %.0f s after the first, so for that long the target lacked part of the load. Give each the same --start-at.",
			last.Shard.Index, last.Shard.Of, apart)
	}
}

func (r *Run) addResults(shards []*Run) {
	awakeAlone := finding.AwakeAlone.Code
	longest := map[string]float64{}
	unwatched := map[string]bool{}
	refusedRooms := map[string]int{}
	// In turns, which is the order in which the plan dealt them out.
	for turn, more := 0, true; more; turn++ {
		more = false
		for _, shard := range shards {
			if turn >= len(shard.Results) {
				continue
			}
			more = true
			result := shard.Results[turn].moved(shard.StartedAt.Sub(r.StartedAt).Seconds())
			if label := shard.Shard.Label; label != "" {
				result.Regions = map[string]Play{label: result.Play}
			}
			longest[result.Name] = max(longest[result.Name], result.Steady.Seconds)
			unwatched[result.Name] = unwatched[result.Name] || result.Checks[awakeAlone] == NotChecked
			if result.Refused {
				refusedRooms[result.Name] += result.Rooms
			}
			r.Results = With(r.Results, result)
		}
	}
	for _, shard := range shards {
		r.Findings = append(r.Findings, shard.Findings...)
		r.Seconds = max(r.Seconds, thousandths(shard.StartedAt.Sub(r.StartedAt).Seconds()+shard.Seconds))
	}
	for i := range r.Results {
		result := &r.Results[i]
		// Shards play side by side, so their windows do not add up.
		result.Steady.Seconds = longest[result.Name]
		result.Refused = 2*refusedRooms[result.Name] > result.Rooms
		r.derive(result)
		// Any one room may be the one that stays awake, so one shard does not clear another's.
		if unwatched[result.Name] && result.Checks[awakeAlone] == Clear {
			result.Checks[awakeAlone] = NotChecked
		}
	}
}

// With returns the results with one more, which is added to any of the same name.
func With(results []Result, result Result) []Result {
	results = slices.Clone(results)
	i := slices.IndexFunc(results, func(earlier Result) bool { return earlier.Name == result.Name })
	if i < 0 {
		return append(results, result)
	}
	results[i] = results[i].Plus(result)
	return results
}

// moved returns the result with its times counted from so many seconds earlier.
func (r Result) moved(seconds float64) Result {
	r.Series, r.Stalls, r.RoomRows = slices.Clone(r.Series), slices.Clone(r.Stalls), slices.Clone(r.RoomRows)
	for i := range r.Series {
		r.Series[i].AtSeconds += seconds
	}
	for i := range r.Stalls {
		r.Stalls[i].AtSeconds += seconds
	}
	for i := range r.RoomRows {
		room := &r.RoomRows[i]
		room.AtSeconds, room.Restarts = room.AtSeconds+seconds, slices.Clone(room.Restarts)
		for j := range room.Restarts {
			room.Restarts[j].AtSeconds += seconds
		}
	}
	return r
}
